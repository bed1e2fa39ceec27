// One binding for each function of the C++ API. The package has already put every array on the device that runs the
// call, and holds NumPy's rules for types and shapes.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <lanewise/lanewise.hpp>
#include <lanewise/merge.hpp>
#include <lanewise/merge_sort.hpp>
#include <lanewise/select.hpp>

#include "running.hpp"

namespace lanewise::python {
namespace {

void bind_folds(nb::module_& module) {
  nb::enum_<op>(module, "Operation")
      .value("sum", op::sum)
      .value("min", op::min)
      .value("max", op::max)
      .value("argmin", op::argmin)
      .value("argmax", op::argmax);

  module.def("reduce", [](const lender& lend, const rung& chosen, const operand& in, const operand& out, op operation,
                          std::optional<int> axis) {
    const auto options = with_rung(reduce_options{.op = operation, .axis = axis}, chosen);
    run_beside(in, lend, [&](const context& ctx) { reduce(ctx, in.items, out.items, options); });
  });

  module.def("reduce_segments", [](const lender& lend, const rung& chosen, const operand& in, const operand& out,
                                   op operation, const operand& segments) {
    const auto options = with_rung(reduce_options{.op = operation, .segments = segments.items}, chosen);
    run_beside(in, lend, [&](const context& ctx) { reduce(ctx, in.items, out.items, options); });
  });

  module.def("scan", [](const lender& lend, const rung& chosen, const operand& in, const operand& out, op operation,
                        std::optional<int> axis, bool exclusive, std::optional<const operand*> segments) {
    const auto options = with_rung(
        scan_options{.op = operation, .axis = axis, .segments = items_of(segments.value_or(nullptr))}, chosen);
    const auto scan = exclusive ? exclusive_scan : inclusive_scan;
    run_beside(in, lend, [&](const context& ctx) { scan(ctx, in.items, out.items, options); });
  });
}

void bind_histogram(nb::module_& module) {
  using namespace nb::literals;
  module.attr("MAX_BINS") = max_bins;
  nb::class_<bin_range>(module, "BinRange").def(nb::init<double, double, bool>());

  module.def(
      "histogram",
      [](const lender& lend, const rung& chosen, const operand& values, const operand& counts,
         std::optional<bin_range> range, const operand* edges, const operand* weights) {
        const auto options = with_rung(
            histogram_options{.range = range, .edges = items_of(edges), .weights = items_of(weights)}, chosen);
        run_beside(values, lend, [&](const context& ctx) { histogram(ctx, values.items, counts.items, options); });
      },
      "lend"_a, "rung"_a, "values"_a, "counts"_a, "range"_a.none(), "edges"_a.none(), "weights"_a.none());

  module.def("histogram_range", [](const lender& lend, const operand& values) {
    const auto range = run_beside(values, lend, [&](const context& ctx) { return histogram_range(ctx, values.items); });
    return std::pair(range.low, range.high);
  });

  // Whether the range's even bins lie on exactly these edges.
  module.def("has_edges", [](const operand& values, const bin_range& range,
                             const nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>& edges) {
    const auto bins = static_cast<std::int64_t>(edges.size()) - 1;
    return std::ranges::equal(histogram_edges(values.items.type(), range, bins), std::span(edges.data(), edges.size()));
  });

  module.def(
      "validate_edges", [](const operand& edges) { validate_edges(*lease(edges.where), edges.items); },
      nb::call_guard<without_gil>());
}

void bind_partition(nb::module_& module) {
  module.attr("MAX_PARTITIONS") = max_partitions;

  module.def("partition", [](const lender& lend, const rung& chosen, const operand& keys, const operand& keys_out,
                             const operand& offsets, int start_bit, bool hash, bool stable) {
    const auto options = with_rung(partition_options{offsets.items.size() - 1, start_bit, hash, stable}, chosen);
    run_beside(keys, lend,
               [&](const context& ctx) { partition(ctx, keys.items, keys_out.items, offsets.items, options); });
  });

  module.def("partition_pairs", [](const lender& lend, const rung& chosen, const operand& keys, const operand& values,
                                   const operand& keys_out, const operand& values_out, const operand& offsets,
                                   int start_bit, bool hash, bool stable) {
    const auto options = with_rung(partition_options{offsets.items.size() - 1, start_bit, hash, stable}, chosen);
    run_beside(keys, lend, [&](const context& ctx) {
      partition_pairs(ctx, keys.items, values.items, keys_out.items, values_out.items, offsets.items, options);
    });
  });
}

void bind_select(nb::module_& module) {
  nb::enum_<comparison>(module, "Comparison")
      .value("lt", comparison::lt)
      .value("le", comparison::le)
      .value("eq", comparison::eq)
      .value("ne", comparison::ne)
      .value("ge", comparison::ge)
      .value("gt", comparison::gt);

  // The value is the sum of two doubles, which holds any 64-bit integer.
  module.def("select", [](const lender& lend, const rung& chosen, const operand& in, const operand& out,
                          const operand& count, comparison where, std::pair<double, double> parts) {
    const long double value = static_cast<long double>(parts.first) + parts.second;
    const auto options = with_rung(select_options{}, chosen);
    run_beside(in, lend,
               [&](const context& ctx) { select(ctx, in.items, out.items, count.items, where, value, options); });
  });

  module.def("select_flagged", [](const lender& lend, const rung& chosen, const operand& in, const operand& flags,
                                  const operand& out, const operand& count) {
    const auto options = with_rung(select_options{}, chosen);
    run_beside(in, lend, [&](const context& ctx) {
      select_flagged(ctx, in.items, flags.items, out.items, count.items, options);
    });
  });

  module.def("unique", [](const lender& lend, const rung& chosen, const operand& in, const operand& out,
                          const operand& count) {
    const auto options = with_rung(select_options{}, chosen);
    run_beside(in, lend, [&](const context& ctx) { unique(ctx, in.items, out.items, count.items, options); });
  });

  module.def("run_length_encode", [](const lender& lend, const rung& chosen, const operand& in, const operand& out,
                                     const operand& lengths, const operand& count) {
    const auto options = with_rung(select_options{}, chosen);
    run_beside(in, lend, [&](const context& ctx) {
      run_length_encode(ctx, in.items, out.items, lengths.items, count.items, options);
    });
  });

  // Of a dense array.
  module.def("first_items", [](operand array, std::int64_t count) {
    array.items = {array.items.data(), array.items.type(), count};
    return array;
  });
}

/// `descending`, `axis`, `segments`, `start_bit` and `end_bit`.
using sort_order = std::tuple<bool, std::optional<int>, std::optional<const operand*>, int, std::optional<int>>;

sort_options options_of(const sort_order& order, const rung& chosen) {
  const auto& [descending, axis, segments, start_bit, end_bit] = order;
  return with_rung(sort_options{descending, axis, items_of(segments.value_or(nullptr)), start_bit, end_bit}, chosen);
}

void bind_sort(nb::module_& module) {
  module.def("sort", [](const lender& lend, const rung& chosen, const sort_order& order, const operand& keys,
                        const operand& keys_out) {
    const auto options = options_of(order, chosen);
    run_beside(keys, lend, [&](const context& ctx) { sort(ctx, keys.items, keys_out.items, options); });
  });

  module.def("sort_pairs", [](const lender& lend, const rung& chosen, const sort_order& order, const operand& keys,
                              const operand& values, const operand& keys_out, const operand& values_out) {
    const auto options = options_of(order, chosen);
    run_beside(keys, lend, [&](const context& ctx) {
      sort_pairs(ctx, keys.items, values.items, keys_out.items, values_out.items, options);
    });
  });

  module.def("argsort", [](const lender& lend, const rung& chosen, const sort_order& order, const operand& keys,
                           const operand& indices) {
    const auto options = options_of(order, chosen);
    run_beside(keys, lend, [&](const context& ctx) { argsort(ctx, keys.items, indices.items, options); });
  });

  module.def(
      "validate_segments",
      [](const operand& offsets, std::int64_t size) { validate_segments(*lease(offsets.where), offsets.items, size); },
      nb::call_guard<without_gil>());
}

void bind_merges(nb::module_& module) {
  module.def("merge", [](const lender& lend, const rung& chosen, bool descending, const operand& a, const operand& b,
                         const operand& out) {
    const auto options = with_rung(merge_options{descending}, chosen);
    run_beside(a, lend, [&](const context& ctx) { merge(ctx, a.items, b.items, out.items, options); });
  });

  module.def("merge_pairs", [](const lender& lend, const rung& chosen, bool descending, const operand& a,
                               const operand& a_values, const operand& b, const operand& b_values,
                               const operand& keys_out, const operand& values_out) {
    const auto options = with_rung(merge_options{descending}, chosen);
    run_beside(a, lend, [&](const context& ctx) {
      merge_pairs(ctx, a.items, a_values.items, b.items, b_values.items, keys_out.items, values_out.items, options);
    });
  });

  module.def("validate_sorted", [](const lender& lend, const operand& keys, bool descending) {
    run_beside(keys, lend, [&](const context& ctx) { validate_sorted(ctx, keys.items, {descending}); });
  });

  module.def("merge_sort", [](const lender& lend, const rung& chosen, bool descending, const operand& keys,
                              const operand& keys_out) {
    const auto options = with_rung(merge_sort_options{descending}, chosen);
    run_beside(keys, lend, [&](const context& ctx) { merge_sort(ctx, keys.items, keys_out.items, options); });
  });

  module.def("merge_sort_pairs", [](const lender& lend, const rung& chosen, bool descending, const operand& keys,
                                    const operand& values, const operand& keys_out, const operand& values_out) {
    const auto options = with_rung(merge_sort_options{descending}, chosen);
    run_beside(keys, lend, [&](const context& ctx) {
      merge_sort_pairs(ctx, keys.items, values.items, keys_out.items, values_out.items, options);
    });
  });
}

}  // namespace

void bind_patterns(nb::module_& module) {
  bind_folds(module);
  bind_histogram(module);
  bind_partition(module);
  bind_select(module);
  bind_sort(module);
  bind_merges(module);
}

}  // namespace lanewise::python
