#include "workloads/check_segments.hpp"

#include <span>

#include "runtime/types.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

/// Some neighbouring segments.
struct batch {
  std::int64_t first_segment;
  std::int64_t first_item;
  items in;
  std::vector<std::int64_t> offsets;  ///< From 0.

  std::int64_t segments() const { return std::ssize(offsets) - 1; }
};

void for_batches(const any_const_view& in, const any_const_view& segments,
                 const std::function<void(const batch&)>& task) {
  const dense_items terms(in);
  const auto* offsets = static_cast<const std::int64_t*>(segments.data());
  const std::int64_t count = segments.size() - 1;
  const std::int64_t step = std::max<std::int64_t>(chunk / (1 + terms.size / (count + 1)), 1);
  for_pieces(count, step, [&](std::int64_t first, std::int64_t taken) {
    const std::int64_t start = offsets[first];
    batch some{first, start, terms.part(start, offsets[first + taken] - start), {}};
    for (const std::int64_t offset : std::span(offsets + first, taken + 1)) some.offsets.push_back(offset - start);
    task(some);
  });
}

double real_at(const items& floats, std::int64_t index) {
  return floats.type == dtype::f32 ? reinterpret_cast<const float*>(floats.data)[index]
                                   : reinterpret_cast<const double*>(floats.data)[index];
}

void check_exact_totals(const batch& some, const items& out, op operation, findings& found) {
  array expected(serial_context(), out.type, {some.segments()});
  reduce(serial_context(), some.in.view(), expected.view(),
         {.op = operation, .variant = "reference", .segments = some.offsets});
  if (operation == op::argmin || operation == op::argmax) {
    for (std::int64_t& position : expected.items<std::int64_t>()) position += position < 0 ? 0 : some.first_item;
  }
  found.compare(out.part(some.first_segment, some.segments()), items_of(expected), some.first_segment);
}

void check_float_totals(const batch& some, const items& out, findings& found) {
  double worst = 0;
  for (std::int64_t segment = 0; segment < some.segments(); ++segment) {
    const std::int64_t first = some.offsets[segment];
    const std::int64_t end = some.offsets[segment + 1];
    fine_sum sum;
    for (std::int64_t index = first; index < end; ++index) sum.add(real_at(some.in, index));
    const std::int64_t position = some.first_segment + segment;
    worst = std::max(
        worst, found.compare_sum(real_at(out, position), out.type, sum, blocked_depth(end - first, 256), position));
  }
  found.note_error(worst);
}

void check_exact_scan(const batch& some, const items& out, bool exclusive, op operation, findings& found) {
  array expected(serial_context(), out.type, {some.in.size});
  (exclusive ? exclusive_scan : inclusive_scan)(serial_context(), some.in.view(), expected.view(),
                                                {.op = operation, .variant = "reference", .segments = some.offsets});
  found.compare(out.part(some.first_item, some.in.size), items_of(expected), some.first_item);
}

void check_float_scan(const batch& some, const items& out, bool exclusive, bool left_to_right, findings& found) {
  double worst = 0;
  for (std::int64_t segment = 0; segment < some.segments(); ++segment) {
    const std::int64_t first = some.offsets[segment];
    const std::int64_t length = some.offsets[segment + 1] - first;
    const double most_depth = left_to_right ? length : blocked_depth(length, 4096);
    fine_sum sum;
    for (std::int64_t index = 0; index < length; ++index) {
      const double term = real_at(some.in, first + index);
      const std::int64_t position = some.first_item + first + index;
      if (!exclusive) sum.add(term);
      const double depth = std::min<double>(index + 1, most_depth);
      worst = std::max(worst, found.compare_sum(real_at(out, position), out.type, sum, depth, position));
      if (exclusive) sum.add(term);
    }
  }
  found.note_error(worst);
}

}  // namespace

verdict check_segmented_reduce(const any_const_view& in, const any_const_view& out, const reduce_options& options) {
  const dense_items results(out);
  findings found("out");
  for_batches(in, options.segments, [&](const batch& some) {
    options.op == op::sum&& detail::is_float(in.type()) ? check_float_totals(some, results, found)
                                                        : check_exact_totals(some, results, options.op, found);
  });
  return found.result();
}

verdict check_segmented_scan(const any_const_view& in, const any_const_view& out, bool exclusive,
                             const scan_options& options) {
  const dense_items results(out);
  findings found("out");
  for_batches(in, options.segments, [&](const batch& some) {
    options.op == op::sum&& detail::is_float(in.type())
        ? check_float_scan(some, results, exclusive, options.variant == "reference", found)
        : check_exact_scan(some, results, exclusive, options.op, found);
  });
  return found.result();
}

}  // namespace lanewise::workloads
