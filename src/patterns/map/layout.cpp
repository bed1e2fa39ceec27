// Broadcasting, and the order in which a map visits its items.
#include <lanewise/detail/map_checks.hpp>
#include <lanewise/error.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/message.hpp"

namespace lanewise::detail {
namespace {

using per_axis = std::array<std::int64_t, max_rank>;

/// Shapes are matched from their last axes, and a missing axis has one item.
std::int64_t extent_from_end(const argument& array, std::size_t steps) {
  return steps < array.extents.size() ? array.extents[array.extents.size() - 1 - steps] : 1;
}

void check_compatible(const char* operation, const argument& a, const argument& b) {
  for (std::size_t steps = 0; steps < a.extents.size(); ++steps) {
    const std::int64_t of_a = extent_from_end(a, steps);
    const std::int64_t of_b = extent_from_end(b, steps);
    if (of_a == of_b || of_a == 1 || of_b == 1) continue;
    throw value_error(message(operation, ": ", a.name, " has shape ", a.extents, " and ", b.name, " has shape ",
                              b.extents,
                              "; from the last axis back, each two extents must be equal, or one of them 1"));
  }
}

void check_broadcasts_to(const char* operation, const argument& in, const argument& out) {
  bool fits = in.extents.size() <= out.extents.size();
  for (std::size_t steps = 0; steps < in.extents.size(); ++steps) {
    const std::int64_t extent = extent_from_end(in, steps);
    fits = fits && (extent == 1 || extent == extent_from_end(out, steps));
  }
  if (fits) return;
  throw value_error(message(operation, ": ", in.name, " has shape ", in.extents, " and out has shape ", out.extents,
                            "; give out the shape that the inputs broadcast to"));
}

/// How far `array` moves for a step along this axis of `out`.
std::int64_t stride_along(const argument& array, const argument& out, std::size_t axis) {
  const std::size_t steps = out.extents.size() - 1 - axis;
  return extent_from_end(array, steps) == 1 ? 0 : array.strides[array.strides.size() - 1 - steps];
}

/// The output's axes that have several items, outermost first.
struct axis_order {
  std::array<std::size_t, max_rank> axes{};
  std::size_t rank = 0;

  explicit axis_order(const argument& out) {
    for (std::size_t axis = 0; axis < out.extents.size(); ++axis) {
      if (out.extents[axis] == 1) continue;
      std::size_t slot = rank++;
      for (; slot > 0 && std::abs(out.strides[axes[slot - 1]]) < std::abs(out.strides[axis]); --slot) {
        axes[slot] = axes[slot - 1];
      }
      axes[slot] = axis;
    }
  }

  /// If the input's items are closest along another axis than the last, puts that one next to last and returns true.
  bool make_room_for(const argument& in, const argument& out) {
    if (rank < 2) return false;
    const auto distance = [&](std::size_t slot) { return std::abs(stride_along(in, out, axes[slot])); };
    std::size_t closest = rank - 1;
    for (std::size_t slot = 0; slot < rank; ++slot) {
      if (distance(slot) > 0 && distance(slot) < distance(closest)) closest = slot;
    }
    if (closest == rank - 1) return false;
    std::rotate(axes.begin() + closest, axes.begin() + closest + 1, axes.begin() + rank - 1);
    return true;
  }

  /// An axis along which the output runs backwards is walked from its other end.
  placed<void> place(argument array, const argument& out) const {
    per_axis extents{};
    per_axis strides{};
    std::int64_t origin = 0;
    for (std::size_t slot = 0; slot < rank; ++slot) {
      extents[slot] = out.extents[axes[slot]];
      strides[slot] = stride_along(array, out, axes[slot]);
      if (out.strides[axes[slot]] > 0) continue;
      origin += (extents[slot] - 1) * strides[slot];
      strides[slot] = -strides[slot];
    }
    array.extents = {extents.data(), rank};
    array.strides = {strides.data(), rank};
    auto* data = static_cast<std::byte*>(const_cast<void*>(array.data));
    return {data + origin * static_cast<std::int64_t>(array.item_bytes), flat_map(array)};
  }
};

}  // namespace

std::vector<std::int64_t> broadcast_extents(const char* operation, const argument& a, const argument& b) {
  check_compatible(operation, a, b);
  std::vector<std::int64_t> extents(std::max(a.extents.size(), b.extents.size()));
  for (std::size_t steps = 0; steps < extents.size(); ++steps) {
    const std::int64_t of_a = extent_from_end(a, steps);
    extents[extents.size() - 1 - steps] = of_a == 1 ? extent_from_end(b, steps) : of_a;
  }
  return extents;
}

map_shape check_map(const context& ctx, const char* operation, std::span<const argument> arrays,
                    std::span<placed<void>> places) {
  const argument& out = arrays.front();
  const std::span<const argument> inputs = arrays.subspan(1);
  for (std::size_t later = 1; later < inputs.size(); ++later) {
    for (const argument& earlier : inputs.first(later)) check_compatible(operation, earlier, inputs[later]);
  }
  for (const argument& in : inputs) {
    check_broadcasts_to(operation, in, out);
    check_input(ctx, operation, in.of_any_type());
    check_same_or_disjoint(operation, in, out);  // The very same items are as many, so they are not broadcast.
  }
  check_output(ctx, operation, out.of_any_type());
  if (out.size() == 0) return {};

  axis_order order(out);
  map_shape common{.size = out.size(), .columns = out.size()};
  for (const argument& in : inputs) common.crosswise = common.crosswise || order.make_room_for(in, out);
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    places[index] = order.place(arrays[index], out);
    const index_map& place = places[index].place;
    common.columns = std::min(common.columns, place.extents[place.rank - 1]);
  }
  return common;
}

}  // namespace lanewise::detail
