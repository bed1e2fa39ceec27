#include "patterns/transpose/checks.hpp"

#include <lanewise/error.hpp>

#include "runtime/message.hpp"

namespace lanewise::patterns::transpose {

stack stack_of(const char* operation, const argument& array, bool channels) {
  const std::size_t own_axes = channels ? 3 : 2;
  if (array.extents.size() < own_axes) {
    throw value_error(message(operation, ": ", array.name, " has shape ", array.extents, "; it needs rows",
                              channels ? ", columns and channels" : " and columns"));
  }
  const auto type_bytes = static_cast<std::int64_t>(array.item_bytes);
  const std::int64_t per_item = channels ? array.extents.back() : 1;
  if (per_item > most_item_bytes / type_bytes) {
    throw value_error(message(operation, ": ", array.name, " has shape ", array.extents, ", so an item is ", per_item,
                              " channels of ", type_bytes, " bytes; it may have at most ", most_item_bytes, " bytes"));
  }
  if (array.size() == 0) return {1, 0, 1, 1, matrices<std::byte>::dense(nullptr, 1, 1, 1)};
  if (per_item > 1 && array.strides.back() != 1) {
    throw value_error(message(operation, ": ", array.name, " has strides ", array.strides,
                              "; an item's channels must lie side by side, with a last stride of 1"));
  }

  const std::size_t row_axis = array.extents.size() - own_axes;
  argument leading = array;
  leading.extents = array.extents.first(row_axis);
  leading.strides = array.strides.first(row_axis);
  const auto item_bytes = static_cast<int>(per_item * type_bytes);
  const std::int64_t rows = array.extents[row_axis];
  const std::int64_t columns = array.extents[row_axis + 1];
  auto* const data = static_cast<std::byte*>(const_cast<void*>(array.data));
  stack found{item_bytes, leading.size(), rows, columns, {data, columns * item_bytes, item_bytes}};
  if (rows > 1) found.items.row_stride = array.strides[row_axis] * type_bytes;
  if (columns > 1) found.items.column_stride = array.strides[row_axis + 1] * type_bytes;
  if (found.batches > 1) {
    found.items.batch = flat_map(leading);
    for (std::int64_t& stride : found.items.batch.strides) stride *= type_bytes;
  }
  return found;
}

problem problem_of(const char* operation, const argument& in, const argument& out, const transpose_options& options) {
  const stack from = stack_of(operation, in, options.channels);
  const stack to = stack_of(operation, out, options.channels);
  problem job{from.item_bytes,
              from.batches,
              from.rows,
              from.columns,
              from.items.read_only(),
              to.items,
              {options.block_size, options.tile}};
  // Variants run along rows. Where the output's columns lie closer together, both arrays are seen the other way round.
  if (job.rows > 1 && job.columns > 1 && std::abs(job.out.row_stride) < std::abs(job.out.column_stride)) {
    job = {job.item_bytes, job.batches, job.columns, job.rows, job.in.transposed(), job.out.transposed(), job.rung};
  }
  return job;
}

}  // namespace lanewise::patterns::transpose
