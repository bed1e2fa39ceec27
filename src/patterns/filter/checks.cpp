#include "patterns/filter/checks.hpp"

#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "patterns/clip_counter.hpp"
#include "patterns/pixels.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns::filter {
namespace {

/// A batch of this many lines or more is solved as an image, whose tiles then fill up however short the lines are.
constexpr std::int64_t lines_for_an_image = 32;

void check_pixels(const char* operation, const char* name, dtype type) {
  if (is_pixel_type(type)) return;
  throw type_error(message(operation, ": ", name, " is ", type, "; it must be u8, u16, f32 or f64"));
}

/// One axis of both arrays.
struct axis {
  std::int64_t extent = 1;
  std::int64_t in_stride = 0;
  std::int64_t out_stride = 0;
};

/// Batch axes, merged where they can be.
class batch_axes {
 public:
  /// Inner axes come first.
  void add(const axis& outer) {
    if (outer.extent == 1) return;
    axis& inner = axes_[std::max(rank_ - 1, 0)];
    if (rank_ > 0 && outer.in_stride == inner.extent * inner.in_stride &&
        outer.out_stride == inner.extent * inner.out_stride) {
      inner.extent *= outer.extent;
    } else {
      axes_[rank_++] = outer;
    }
  }

  axis& longest() { return *std::ranges::max_element(axes_, {}, &axis::extent); }
  std::span<const axis> all() const { return std::span(axes_).first(rank_); }

 private:
  std::array<axis, max_rank> axes_{};
  int rank_ = 0;
};

}  // namespace

kernel_use check_call(const context& ctx, const char* operation, const any_const_view& in, const any_view& out,
                      const filter_options& options) {
  check_pixels(operation, "in", in.type());
  check_pixels(operation, "out", out.type());
  const argument source("in", in);
  const argument result("out", out);
  if (in.rank() <= static_cast<int>(options.channels)) {
    throw value_error(message(operation, ": in has shape ", in.extents(), "; it needs an axis to filter along",
                              options.channels ? ", before that of the channels" : ""));
  }
  check_same_shape(operation, result, source);
  check_input(ctx, operation, source);
  check_output(ctx, operation, result);
  check_disjoint(operation, source, result);
  check_workspace(operation, options.workspace, {source, result});
  check_clip_counter(ctx, operation, options.clipped, source, result, options.workspace);

  if (options.border > border::constant) {
    throw value_error(message(operation, ": border is ", static_cast<int>(options.border),
                              "; give reflect, mirror, nearest, wrap or constant"));
  }
  const dtype sum_type = with_sum_type(in.type(), out.type(), []<class Sum>(Sum) { return dtype_of<Sum>; });
  if (options.border == border::constant && sum_type == dtype::f32 && std::isfinite(options.fill) &&
      std::isinf(static_cast<float>(options.fill))) {
    throw value_error(message(operation, ": fill is ", options.fill,
                              ", which is too large for f32, the type of the sums; make out f64"));
  }
  return {ctx, operation, in, options.channels, options.border, sum_type};
}

problems::problems(const any_const_view& in, const kernel& weights, const any_view& out,
                   const filter_options& options) {
  int unused = in.rank();
  const auto next_axis = [&]() -> axis {
    --unused;
    if (in.extents()[unused] <= 1) return {};
    return {in.extents()[unused], in.strides()[unused], out.strides()[unused]};
  };
  axis channel = options.channels ? next_axis() : axis{};
  axis x = next_axis();
  if (x.extent == 1) x = {1, channel.extent, channel.extent};  // As in a dense array.
  axis y = weights.rank >= 2 ? next_axis() : axis{};
  const axis z = weights.counts[0] > 1 ? next_axis() : axis{};

  batch_axes batches;
  // Channels that lie in planes of their own are a batch of grey images.
  if (x.in_stride == 1 && x.out_stride == 1) batches.add(std::exchange(channel, {}));
  while (unused > 0) batches.add(next_axis());
  if (weights.rank == 1 && batches.longest().extent >= lines_for_an_image) y = std::exchange(batches.longest(), {});
  // The longest goes to the variant, which makes the fewest calls.
  const axis batch = std::exchange(batches.longest(), {});

  const auto taps_along = [&](int own) {
    return taps{weights.counts[own], weights.before[own],
                weights.weights.empty() ? weights.factors[own].data() : nullptr};
  };
  first_ = {
      .in = {in.data(), in.type(), batch.in_stride, z.in_stride, y.in_stride, x.in_stride, channel.in_stride},
      .out = {out.data(), out.type(), batch.out_stride, z.out_stride, y.out_stride, x.out_stride, channel.out_stride},
      .batches = batch.extent,
      .depth = z.extent,
      .height = y.extent,
      .width = x.extent,
      .channels = channel.extent,
      .z = taps_along(0),
      .y = taps_along(1),
      .x = taps_along(2),
      .weights = weights.weights.empty() ? nullptr : weights.weights.data(),
      .mode = options.border,
      .fill = options.border == border::constant ? options.fill : 0,
      .clipped = static_cast<unsigned long long*>(options.clipped.data()),
      .rung = {options.block_size, options.tile}};

  int rank = 0;
  for (const axis& looped : batches.all()) {
    count_ *= looped.extent;
    in_starts_.extents[rank] = out_starts_.extents[rank] = looped.extent;
    in_starts_.strides[rank] = looped.in_stride;
    out_starts_.strides[rank] = looped.out_stride;
    in_starts_.rank = out_starts_.rank = ++rank;
  }
  if (in.size() == 0) count_ = 0;
}

problem problems::at(std::int64_t index) const {
  problem job = first_;
  job.in.data = static_cast<const std::byte*>(job.in.data) + in_starts_(index) * size_of(job.in.type);
  job.out.data = static_cast<std::byte*>(job.out.data) + out_starts_(index) * size_of(job.out.type);
  return job;
}

}  // namespace lanewise::patterns::filter
