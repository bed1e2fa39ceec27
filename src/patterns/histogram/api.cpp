#include <lanewise/buffer.hpp>
#include <lanewise/error.hpp>
#include <lanewise/histogram.hpp>

#include <cmath>

#include "patterns/checked_source.hpp"
#include "patterns/histogram/problem.hpp"
#include "patterns/reduce/api.hpp"
#include "runtime/backend.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::histogram {

ladder<problem> rungs();

namespace {

constexpr const char* operation = "histogram";

int checked_bins(std::int64_t bins) {
  if (bins >= 1 && bins <= max_bins) return static_cast<int>(bins);
  throw value_error(message(operation, ": there are ", bins, " bins; use 1 to ", max_bins));
}

template <class Real>
spacing space_in(Real low, Real high, int bins) {
  if (low == high) {
    low -= Real{0.5};
    high += Real{0.5};
  }
  return {low, high, (high - low) / static_cast<Real>(bins), std::is_same_v<Real, float>};
}

spacing checked_spacing(dtype type, const bin_range& range, int bins) {
  if (!std::isfinite(range.high - range.low) || range.low > range.high) {
    throw value_error(message(operation, ": range is ", range.low, " to ", range.high,
                              "; give the low end first, and keep both ends and the width finite"));
  }
  if (type == dtype::f32 && range.f32_arithmetic) {
    const spacing narrow = space_in(static_cast<float>(range.low), static_cast<float>(range.high), bins);
    if (std::isfinite(narrow.step)) return narrow;
  }
  return space_in(range.low, range.high, bins);
}

void describe_weights(const context& ctx, const any_const_view& values, const any_view& counts,
                      const any_const_view& weights, problem& job) {
  if (!is_float(weights.type())) {
    throw type_error(message(operation, ": weights are ", weights.type(), "; convert them to f32 or f64"));
  }
  check_same_shape(operation, {"weights", weights}, {"values", values});
  check_disjoint(operation, {"weights", weights}, {"counts", counts});
  job.weights = checked_source(ctx, operation, "weights", weights);
}

void describe_edges(const context& ctx, const any_view& counts, const histogram_options& options, problem& job) {
  const any_const_view& edges = options.edges;
  if (options.range) throw value_error(message(operation, ": both range and edges are given; give one"));
  if (edges.type() != dtype::f64 && edges.type() != job.values.type) {
    throw type_error(message(operation, ": edges are ", edges.type(), " and values are ", job.values.type,
                             "; convert the edges to f64 or to the type of the values"));
  }
  check_size(operation, {"edges", edges}, job.bins + 1, "one more than counts");
  check_disjoint(operation, {"edges", edges}, {"counts", counts});
  job.edges = checked_source(ctx, operation, "edges", edges);
}

/// An automatic range is left at 0 to 1 unless `find_range`: scratch does not depend on it.
plan<problem> prepare(const context& ctx, const any_const_view& values, const any_view& counts,
                      const histogram_options& options, bool find_range) {
  problem job{};
  job.size = values.size();
  job.bins = checked_bins(counts.size());
  job.values = checked_source(ctx, operation, "values", values);
  job.weighted = options.weights.given();
  job.even = !options.edges.given();
  job.counts = counts.data();
  job.rung = {options.block_size, options.tile};

  if (size_of(counts.type()) != 8 || is_float(counts.type()) != job.weighted) {
    throw type_error(message(operation, ": counts are ", counts.type(), "; they must be ",
                             job.weighted ? "f64 with weights" : "i64 or u64 without weights"));
  }
  check_output(ctx, operation, {"counts", counts});
  check_dense(operation, {"counts", counts});
  check_disjoint(operation, {"values", values}, {"counts", counts});
  check_workspace(operation, options.workspace,
                  {{"values", values}, {"counts", counts}, {"weights", options.weights}, {"edges", options.edges}});
  if (job.weighted) describe_weights(ctx, values, counts, options.weights, job);
  if (job.even) {
    const bin_range range = options.range ? *options.range
                            : find_range  ? histogram_range(ctx, values)
                                          : bin_range{0, 1};
    job.even_edges = checked_spacing(values.type(), range, job.bins);
  } else {
    describe_edges(ctx, counts, options, job);
  }
  return {ctx, operation, rungs(), options.variant, job};
}

}  // namespace
}  // namespace lanewise::patterns::histogram

namespace lanewise {

void histogram(const context& ctx, const any_const_view& values, const any_view& counts,
               const histogram_options& options) {
  patterns::histogram::prepare(ctx, values, counts, options, true).execute(options.workspace);
}

std::size_t histogram_workspace_bytes(const context& ctx, const any_const_view& values, const any_view& counts,
                                      const histogram_options& options) {
  return patterns::histogram::prepare(ctx, values, counts, options, false).workspace_bytes();
}

bin_range histogram_range(const context& ctx, const any_const_view& values) {
  if (values.size() == 0) return {0, 1};
  const double low = patterns::reduce::extreme_to_host(ctx, "histogram_range", values, op::min);
  const double high = patterns::reduce::extreme_to_host(ctx, "histogram_range", values, op::max);
  if (low > high) return {0, 1};  // Nothing but NaN.
  if (!std::isfinite(high - low)) {
    throw value_error(detail::message("histogram: the values run from ", low, " to ", high,
                                      ", which even bins cannot cover; give a finite range"));
  }
  return {low, high, values.type() == dtype::f32};
}

std::vector<double> histogram_edges(dtype type, const bin_range& range, std::int64_t bins) {
  using namespace patterns::histogram;
  if (detail::is_special(type)) detail::throw_special_type("histogram_edges: type", type);
  const int count = checked_bins(bins);
  const spacing edges = checked_spacing(type, range, count);
  const auto list = [&](const auto& even) {
    std::vector<double> result(count + 1, even.high);
    for (int index = 0; index < count; ++index) result[index] = detail::smaller(even.edge(index), even.high);
    return result;
  };
  return type == dtype::f32 ? list(even_bins<float>::make(edges, count)) : list(even_bins<double>::make(edges, count));
}

void validate_edges(const context& ctx, const any_const_view& edges) {
  constexpr const char* operation = "validate_edges";
  const patterns::source on_device = patterns::checked_source(ctx, operation, "edges", edges);
  if (edges.size() < 2) {
    throw value_error(detail::message(operation, ": there are ", edges.size(), " edges; one bin needs 2"));
  }
  ctx.backend().refuse_capture(operation);
  detail::with_type(edges.type(), [&]<class T>(T) {
    std::vector<T> items(edges.size());
    detail::execute(ctx, operation, {},
                    [&](detail::call& run) { run.copy(on_device.dense(run), items.data(), items.size() * sizeof(T)); });
    ctx.synchronize();
    for (std::size_t index = 0; index < items.size(); ++index) {
      if (std::isnan(items[index])) {
        throw value_error(detail::message(operation, ": edge ", index, " is NaN; remove it"));
      }
      if (index > 0 && items[index] < items[index - 1]) {
        throw value_error(detail::message(operation, ": edge ", index, " is ", +items[index], ", after ",
                                          +items[index - 1], "; sort the edges in rising order"));
      }
    }
  });
}

}  // namespace lanewise
