// One trip through memory, as the shipped kernels see it. Interleaved channels are not taken apart: a row is just more
// items long, and its weights stand that many items apart, with zeros between them.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "patterns/filter/problem.hpp"

namespace lanewise::patterns::filter {

struct axis {
  std::int64_t size = 1, in_stride = 0, out_stride = 0;
  int count = 1, before = 0;  ///< As in `taps`.
  std::int64_t weight_stride = 0;

  void drop_taps() { count = 1, before = 0; }
};

struct pass {
  const void* in;
  void* out;
  dtype in_type, out_type;
  axis batch, layer, z, y, x;  ///< Layers are channels that are filtered as separate images.
  int channels;                ///< Those that are interleaved. The strides of `x` go from one to the next.
  border mode;
  double fill;
  unsigned long long* clipped;

  LANEWISE_HOST_DEVICE std::int64_t row_items() const { return x.size * channels; }
};

/// Whether rows are dense, and each starts on a whole pack of `count` items.
inline bool is_packed(const pass& job, const void* data, dtype type, std::int64_t axis::* stride, int count) {
  bool packed = job.x.*stride == 1 && reinterpret_cast<std::uintptr_t>(data) / size_of(type) % count == 0;
  for (const axis& along : {job.batch, job.layer, job.z, job.y}) {
    packed &= along.size == 1 || along.*stride % count == 0;
  }
  return packed;
}

inline bool packed_in(const pass& job, int count) {
  return is_packed(job, job.in, job.in_type, &axis::in_stride, count);
}
inline bool packed_out(const pass& job, int count) {
  return is_packed(job, job.out, job.out_type, &axis::out_stride, count);
}

inline pass pass_of(const problem& job) {
  constexpr int most_interleaved = 16;  // With more, the zeros between the weights cost too much.
  const grid<const void>& in = job.in;
  const grid<void>& out = job.out;
  pass whole{in.data,
             out.data,
             in.type,
             out.type,
             {job.batches, in.batch_stride, out.batch_stride},
             {job.channels, in.channel_stride, out.channel_stride},
             {job.depth, in.z_stride, out.z_stride, job.z.count, job.z.before, std::int64_t{job.y.count} * job.x.count},
             {job.height, in.y_stride, out.y_stride, job.y.count, job.y.before, job.x.count},
             {job.width, in.x_stride, out.x_stride, job.x.count, job.x.before, 1},
             1,
             job.mode,
             job.fill,
             job.clipped};
  if (job.channels > 1 && job.channels <= most_interleaved && in.x_stride == job.channels * in.channel_stride &&
      out.x_stride == job.channels * out.channel_stride) {
    whole.channels = static_cast<int>(job.channels);
    whole.x.in_stride = in.channel_stride;
    whole.x.out_stride = out.channel_stride;
    whole.layer = {};
  }
  return whole;
}

}  // namespace lanewise::patterns::filter
