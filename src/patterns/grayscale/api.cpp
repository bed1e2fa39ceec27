#include <lanewise/detail/map_checks.hpp>
#include <lanewise/grayscale.hpp>

#include <algorithm>
#include <cmath>

#include "patterns/clip_counter.hpp"
#include "patterns/grayscale/problem.hpp"
#include "runtime/ladder.hpp"

namespace lanewise::patterns::grayscale {

ladder<problem> rungs();

namespace {

constexpr const char* operation = "grayscale";

void check_type(const char* name, dtype type) {
  if (!is_pixel_type(type))
    throw type_error(message(operation, ": ", name, " is ", type, "; it must be u8, u16, f32 or f64"));
}

/// Returns whether `out` has an axis for grey and alpha.
bool check_shapes(std::span<const std::int64_t> in, std::span<const std::int64_t> out) {
  if (in.empty() || (in.back() != 3 && in.back() != 4)) {
    throw value_error(
        message(operation, ": in has shape ", in, "; its last axis must hold red, green, blue and perhaps alpha"));
  }
  const std::span<const std::int64_t> pixels = in.first(in.size() - 1);
  const bool has_alpha = in.back() == 4;
  const bool keeps_alpha = has_alpha && out.size() == in.size() && out.back() == 2;
  if (std::ranges::equal(pixels, out.first(out.size() - (keeps_alpha ? 1 : 0)))) return keeps_alpha;
  throw value_error(message(operation, ": in has shape ", in, " and out has shape ", out, "; give out the shape ",
                            pixels, has_alpha ? ", or that and a last axis of 2 to keep alpha" : ""));
}

void check_weights(const std::array<double, 3>& weights, dtype in, dtype out) {
  with_sum_type(in, out, [&]<class Sum>(Sum) {
    for (const double weight : weights) {
      if (std::isfinite(static_cast<Sum>(weight))) continue;
      throw value_error(message(operation, ": a weight is ", weight, "; each must be finite in ", dtype_of<Sum>,
                                ", the type of the sums"));
    }
  });
}

/// The first channel of each pixel.
argument plane_of(argument array, std::size_t rank) {
  array.extents = array.extents.first(rank);
  array.strides = array.strides.first(rank);
  return array;
}

problem checked(const context& ctx, const any_const_view& in, const any_view& out, const grayscale_options& options) {
  check_type("in", in.type());
  check_type("out", out.type());
  const bool keeps_alpha = check_shapes(in.extents(), out.extents());
  check_weights(options.weights, in.type(), out.type());
  const argument source("in", in), result("out", out);
  check_output(ctx, operation, result);
  check_disjoint(operation, source, result);
  check_workspace(operation, options.workspace, {source, result});
  check_clip_counter(ctx, operation, options.clipped, source, result, options.workspace);

  const argument planes[] = {plane_of(result, in.rank() - 1), plane_of(source, in.rank() - 1)};
  placed<void> places[2] = {};
  const map_shape common = check_map(ctx, operation, planes, places);
  problem job{.in_type = in.type(),
              .out_type = out.type(),
              .in = places[1],
              .out = places[0],
              .channel_stride = in.strides().back(),
              .alpha_stride = keeps_alpha && common.size > 0 ? out.strides().back() : 0,
              .size = common.size,
              .columns = common.columns,
              .weights = {options.weights[0], options.weights[1], options.weights[2]},
              .clipped = static_cast<unsigned long long*>(options.clipped.data()),
              .rung = {options.block_size, options.tile}};
  if (job.channel_stride < 0 && !keeps_alpha && job.size > 0) {
    job.in.first = static_cast<std::byte*>(job.in.first) + 2 * job.channel_stride * size_of(in.type());
    job.channel_stride = -job.channel_stride;
    std::swap(job.weights.red, job.weights.blue);
  }
  return job;
}

/// Checks the call, and returns the code that runs it.
auto body_of(const context& ctx, const any_const_view& in, const any_view& out, const grayscale_options& options) {
  const problem job = checked(ctx, in, out, options);
  return [job, chosen = plan(ctx, operation, rungs(), options.variant, job)](call& run) {
    if (job.clipped != nullptr) run.zero(job.clipped, sizeof(*job.clipped));
    if (job.size > 0) chosen.run(run, job);
  };
}

}  // namespace
}  // namespace lanewise::patterns::grayscale

namespace lanewise {

void grayscale(const context& ctx, const any_const_view& in, const any_view& out, const grayscale_options& options) {
  detail::execute(ctx, "grayscale", options.workspace, patterns::grayscale::body_of(ctx, in, out, options));
}

std::size_t grayscale_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                      const grayscale_options& options) {
  return detail::workspace_bytes(ctx, patterns::grayscale::body_of(ctx, in, out, options));
}

}  // namespace lanewise
