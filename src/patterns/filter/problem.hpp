// A batch of correlations, as the variants get it. Every problem has three axes and channels; those that the call lacks
// have one item. A convolution arrives with its weights flipped.
#pragma once

#include <lanewise/border.hpp>
#include <lanewise/dtype.hpp>

#include <cstdint>

#include "runtime/variant.hpp"

namespace lanewise::patterns::filter {

template <class Void>
struct grid {
  Void* data;
  dtype type;
  std::int64_t batch_stride, z_stride, y_stride, x_stride, channel_stride;  ///< In items.
};

/// The weights along one axis. Result i is made of items `i - before` to `i - before + count - 1`.
struct taps {
  int count = 1;
  int before = 0;
  const double* factors = nullptr;  ///< Only for a blur, and then on all three axes. In host memory; they add up to 1.
};

/// No extent is zero: an empty call reaches no variant.
struct problem {
  grid<const void> in;
  grid<void> out;
  std::int64_t batches, depth, height, width, channels;
  taps z, y, x;
  const double* weights;  ///< In host memory, dense, x fastest. Null for a blur, whose weights are products of factors.
  border mode;
  double fill;
  unsigned long long* clipped;  ///< On the device, or null. Variants add to it.
  rung_options rung;

  bool separable() const { return weights == nullptr; }

  double weight(int in_z, int in_y, int in_x) const {
    if (separable()) return z.factors[in_z] * y.factors[in_y] * x.factors[in_x];
    return weights[(std::int64_t{in_z} * y.count + in_y) * x.count + in_x];
  }
};

}  // namespace lanewise::patterns::filter
