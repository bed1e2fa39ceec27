// The serial oracle: each result is made alone, from every weight in turn.
#include "patterns/filter/borders.hpp"
#include "patterns/filter/problem.hpp"
#include "patterns/filter/weights.hpp"
#include "patterns/pixels.hpp"

namespace lanewise::patterns::filter {
namespace {

/// `in` is the first item of one channel of one image.
template <class Sum, class In>
Sum sum_at(const problem& job, const In* in, std::int64_t z, std::int64_t y, std::int64_t x) {
  Sum sum = 0;
  for (int tap_z = 0; tap_z < job.z.count; ++tap_z) {
    const std::int64_t from_z = source_index(z - job.z.before + tap_z, job.depth, job.mode);
    for (int tap_y = 0; tap_y < job.y.count; ++tap_y) {
      const std::int64_t from_y = source_index(y - job.y.before + tap_y, job.height, job.mode);
      for (int tap_x = 0; tap_x < job.x.count; ++tap_x) {
        const std::int64_t from_x = source_index(x - job.x.before + tap_x, job.width, job.mode);
        const Sum weight = weight_as<Sum>(job, tap_z, tap_y, tap_x);
        if (weight == 0) continue;
        const std::int64_t offset = from_z * job.in.z_stride + from_y * job.in.y_stride + from_x * job.in.x_stride;
        const bool outside = from_z < 0 || from_y < 0 || from_x < 0;
        sum += weight * (outside ? static_cast<Sum>(job.fill) : static_cast<Sum>(in[offset]));
      }
    }
  }
  return sum;
}

template <class Sum, class In>
void filter_channel(const problem& job, std::int64_t batch, std::int64_t channel, unsigned long long& clipped) {
  const In* in = static_cast<const In*>(job.in.data) + batch * job.in.batch_stride + channel * job.in.channel_stride;
  const std::int64_t first = batch * job.out.batch_stride + channel * job.out.channel_stride;
  for (std::int64_t z = 0; z < job.depth; ++z) {
    for (std::int64_t y = 0; y < job.height; ++y) {
      for (std::int64_t x = 0; x < job.width; ++x) {
        const Sum sum = sum_at<Sum>(job, in, z, y, x);
        const std::int64_t offset = first + z * job.out.z_stride + y * job.out.y_stride + x * job.out.x_stride;
        with_pixel_type(job.out.type,
                        [&]<class Out>(Out) { static_cast<Out*>(job.out.data)[offset] = to_pixel<Out>(sum, clipped); });
      }
    }
  }
}

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  unsigned long long clipped = 0;
  with_sum_type(job.in.type, job.out.type, [&]<class Sum>(Sum) {
    with_pixel_type(job.in.type, [&]<class In>(In) {
      for (std::int64_t batch = 0; batch < job.batches; ++batch) {
        for (std::int64_t channel = 0; channel < job.channels; ++channel) {
          filter_channel<Sum, In>(job, batch, channel, clipped);
        }
      }
    });
  });
  if (job.clipped != nullptr) *job.clipped += clipped;
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread makes one weighted sum after another.", .run = solve};

}  // namespace lanewise::patterns::filter
