// Colour to grey, as the variants get it.
#pragma once

#include <lanewise/detail/bits.hpp>
#include <lanewise/detail/map_layout.hpp>

#include "patterns/pixels.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::grayscale {

/// Every variant on every device sums in this way, and so gives the same bits. Red and blue may change places.
template <class Sum>
struct mixer {
  Sum red, green, blue;

  LANEWISE_HOST_DEVICE Sum operator()(Sum r, Sum g, Sum b) const {
    return multiply_then_add(green, g, multiply_then_add(blue, b, red * r));
  }
};

/// What `to_pixel` gives for sums that fit, as most do: one addition leaves that in the low bits of the float.
template <class Out>
class quick_rounding {
 public:
  /// The result is in the low bits.
  LANEWISE_HOST_DEVICE std::uint32_t operator()(float sum) {
    const float no_fraction = 0x1.8p23F;
    const auto bits = bit_copy<std::uint32_t>(sum + no_fraction);
    changed_ |= bits ^ bit_copy<std::uint32_t>(no_fraction);
    return bits;
  }

  /// If not, some result so far was wrong.
  LANEWISE_HOST_DEVICE bool all_fitted() const { return changed_ >> 8 * sizeof(Out) == 0; }

 private:
  std::uint32_t changed_ = 0;
};

template <class In, class Out>
using sum_of = std::conditional_t<sizeof(In) == 8 || sizeof(Out) == 8, double, float>;

/// Pixels are numbered in the order of the output's memory. BGR has been made RGB, by swapping two weights.
struct problem {
  dtype in_type;
  dtype out_type;
  placed<void> in;   ///< Each pixel's red.
  placed<void> out;  ///< Each pixel's grey.
  std::int64_t channel_stride;
  std::int64_t alpha_stride;  ///< From grey to alpha in `out`; 0 if alpha is not kept.
  std::int64_t size;          ///< In pixels.
  std::int64_t columns;       ///< In both arrays, the pixels of each row of this many are evenly spaced.
  mixer<double> weights;
  unsigned long long* clipped;  ///< Null, or zero at the start.
  rung_options rung;

  LANEWISE_HOST_DEVICE bool keeps_alpha() const { return alpha_stride != 0; }

  template <class Sum>
  LANEWISE_HOST_DEVICE mixer<Sum> weights_as() const {
    return {static_cast<Sum>(weights.red), static_cast<Sum>(weights.green), static_cast<Sum>(weights.blue)};
  }

  /// Whether each row of the output is side by side in memory.
  bool has_dense_results() const {
    return keeps_alpha() ? alpha_stride == 1 && out.place.inner_stride() == 2 : out.place.inner_stride() == 1;
  }

  /// Calls `function(In{}, Out{})`.
  template <class Function>
  void with_types(const Function& function) const {
    with_pixel_type(in_type, [&](auto from) { with_pixel_type(out_type, [&](auto to) { function(from, to); }); });
  }

  /// Converts one pixel. Returns how many of its results were clipped.
  template <class In, class Out>
  LANEWISE_HOST_DEVICE unsigned convert(const In* red, Out* grey) const {
    using sum = sum_of<In, Out>;
    unsigned count = 0;
    *grey = to_pixel<Out>(weights_as<sum>()(red[0], red[channel_stride], red[2 * channel_stride]), count);
    if (keeps_alpha()) grey[alpha_stride] = to_pixel<Out>(static_cast<sum>(red[3 * channel_stride]), count);
    return count;
  }
};

/// The usual layouts of a row, for which the tuned variants have loops with constant strides.
template <int Step, bool KeepsAlpha = false>
struct row_layout {
  static constexpr int step = Step;  ///< From pixel to pixel: 3 for RGB, 4 for RGBA, and 1 if each colour is a plane.
  static constexpr bool keeps_alpha = KeepsAlpha;
  static constexpr int results = KeepsAlpha ? 2 : 1;
};

/// Calls `function(row_layout<...>{})` and returns true, if the rows have one.
template <class Function>
bool with_row_layout(const problem& job, const Function& function) {
  const std::int64_t step = job.in.place.inner_stride();
  const bool interleaved = job.channel_stride == 1;
  if (!job.has_dense_results()) return false;
  if (interleaved && step == 4) {
    job.keeps_alpha() ? function(row_layout<4, true>{}) : function(row_layout<4>{});
    return true;
  }
  if (job.keeps_alpha() || !(step == 1 || (interleaved && step == 3))) return false;
  step == 1 ? function(row_layout<1>{}) : function(row_layout<3>{});
  return true;
}

}  // namespace lanewise::patterns::grayscale
