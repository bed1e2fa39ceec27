#include <lanewise/detail/host_device.hpp>

#include "runtime/types.hpp"
#include "workloads/check_segments.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

/// The reference's result for each of that many rows.
array reference_rows(const items& in, std::int64_t rows, op operation, dtype out_type) {
  array out(serial_context(), out_type, {rows});
  reduce(serial_context(), in.rows(rows), out.view(), {.op = operation, .axis = 1, .variant = "reference"});
  return out;
}

/// The reference reduces each chunk, and then their results: the same answer for all but a float sum.
array reference_long_line(const items& line, op operation, dtype out_type) {
  const bool wants_position = operation == op::argmin || operation == op::argmax;
  const op by_value = !wants_position ? operation : operation == op::argmin ? op::min : op::max;
  const dtype partial_type = wants_position ? line.type : out_type;
  array partials(serial_context(), partial_type, {detail::divide_up(line.size, chunk)});
  for_pieces(line.size, chunk, [&](std::int64_t first, std::int64_t count) {
    const array partial = reference_rows(line.part(first, count), 1, by_value, partial_type);
    std::ranges::copy(partial.bytes(), partials.bytes().begin() + first / chunk * size_of(partial_type));
  });
  array result = reference_rows(items_of(partials), 1, operation, out_type);
  if (wants_position) {
    std::int64_t& position = result.items<std::int64_t>()[0];
    const std::int64_t first = position * chunk;
    const items winner = line.part(first, std::min(chunk, line.size - first));
    position = first + reference_rows(winner, 1, operation, out_type).items<std::int64_t>()[0];
  }
  return result;
}

void check_exact(const items& in, const items& out, std::int64_t first, op operation, findings& found) {
  const array expected = out.size == 1 && in.size > chunk ? reference_long_line(in, operation, out.type)
                                                          : reference_rows(in, out.size, operation, out.type);
  found.compare(out, items_of(expected), first);
}

void check_float_sums(const items& in, const items& out, std::int64_t first, const reduce_options& options,
                      findings& found) {
  const std::int64_t length = in.size / out.size;
  // The rungs that join their blocks with atomics keep an f32 sum's total in f64.
  const double serial = serial_depth(length, options.variant, options.block_size, options.tile, in.type == dtype::f64);
  const double depth = blocked_depth(length, 256 + serial);
  double worst = 0;
  for (std::int64_t line = 0; line < out.size; ++line) {
    fine_sum sum;
    for (const fine_sum& part : chunk_sums(in.part(line * length, length))) sum.add(part);
    const auto actual = static_cast<double>(out.at(line));
    worst = std::max(worst, found.compare_sum(actual, out.type, sum, depth, first + line));
  }
  found.note_error(worst);
}

}  // namespace

verdict check_reduce(const any_const_view& in, const any_const_view& out, const reduce_options& options) {
  if (options.segments.given()) return check_segmented_reduce(in, out, options);
  const dense_items lines(in, options.axis);
  const dense_items results(out);
  findings found("out");
  const std::int64_t lines_per_task = chunk / std::clamp<std::int64_t>(lines.length, 1, chunk);
  for_pieces(results.size, lines_per_task, [&](std::int64_t first, std::int64_t count) {
    const items some = lines.part(first * lines.length, count * lines.length);
    if (options.op == op::sum && detail::is_float(in.type())) {
      check_float_sums(some, results.part(first, count), first, options, found);
    } else {
      check_exact(some, results.part(first, count), first, options.op, found);
    }
  });
  return found.result();
}

}  // namespace lanewise::workloads
