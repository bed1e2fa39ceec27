#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/backend.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"

namespace lanewise::detail {
namespace {

static_assert(index_map::capacity == max_rank);

constexpr int no_axis = -1;

/// A map over every axis but `skipped`.
index_map map_without(const argument& array, int skipped) {
  index_map map;
  if (array.size() == 0 && skipped == no_axis) return map;
  int rank = 0;
  for (int axis = 0; axis < std::ssize(array.extents); ++axis) {
    const std::int64_t extent = array.extents[axis];
    if (axis == skipped || extent == 1) continue;
    if (rank > 0 && map.strides[rank - 1] == extent * array.strides[axis]) {
      map.extents[rank - 1] *= extent;
    } else {
      map.extents[rank++] = extent;
    }
    map.strides[rank - 1] = array.strides[axis];
  }
  map.rank = std::max(rank, 1);
  return map;
}

lines lines_along(const argument& array, int axis) {
  if (axis == no_axis) return {.count = 1, .length = array.size(), .start = {}, .item = flat_map(array)};
  lines result{.count = 1, .length = array.extents[axis], .start = map_without(array, axis), .item = {}};
  for (int other = 0; other < result.start.rank; ++other) result.count *= result.start.extents[other];
  result.item.extents[0] = result.length;
  result.item.strides[0] = array.strides[axis];
  return result;
}

struct byte_range {
  std::uintptr_t begin;
  std::uintptr_t end;
};

byte_range bytes_spanned(const argument& array) {
  const auto origin = reinterpret_cast<std::uintptr_t>(array.data);
  byte_range range{origin, origin + array.item_bytes};
  for (std::size_t axis = 0; axis < array.extents.size(); ++axis) {
    const std::int64_t reach = (array.extents[axis] - 1) * array.strides[axis];
    (reach < 0 ? range.begin : range.end) += reach * array.item_bytes;
  }
  return range;
}

/// True unless each axis steps over everything that the axes with smaller strides cover.
bool may_repeat_items(const argument& array) {
  const index_map map = flat_map(array);
  for (int axis = 0; axis < map.rank; ++axis) {
    const std::int64_t stride = std::abs(map.strides[axis]);
    std::int64_t covered = 0;
    for (int other = 0; other < map.rank; ++other) {
      const std::int64_t step = std::abs(map.strides[other]);
      if (other != axis && step <= stride) covered += (map.extents[other] - 1) * step;
    }
    if (stride <= covered) return true;
  }
  return false;
}

}  // namespace

void check_shape(std::span<const std::int64_t> extents, std::size_t stride_count) {
  if (extents.size() > max_rank) {
    throw value_error(message("view: shape ", extents, " has more than ", max_rank, " dimensions; merge some"));
  }
  if (stride_count != 0 && stride_count != extents.size()) {
    throw value_error(message("view: shape ", extents, " has ", stride_count, " strides; give one for each axis"));
  }
  std::int64_t bytes = sizeof(double);
  for (const std::int64_t extent : extents) {
    if (extent < 0) throw value_error(message("view: shape ", extents, " has a negative extent"));
    if (__builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes)) {
      throw value_error(message("view: shape ", extents, " is past the limit of 2^60 items"));
    }
  }
}

std::int64_t argument::size() const noexcept {
  std::int64_t product = 1;
  for (const std::int64_t extent : extents) product *= extent;
  return product;
}

index_map flat_map(const argument& array) { return map_without(array, no_axis); }

bool overlap(const argument& first, const argument& second) {
  if (first.size() == 0 || second.size() == 0) return false;
  const byte_range a = bytes_spanned(first);
  const byte_range b = bytes_spanned(second);
  return a.begin < b.end && b.begin < a.end;
}

bool same_items(const argument& first, const argument& second) {
  if (first.data != second.data || first.item_bytes != second.item_bytes) return false;
  const index_map a = flat_map(first);
  const index_map b = flat_map(second);
  return a.rank == b.rank && std::equal(a.extents, a.extents + a.rank, b.extents) &&
         std::equal(a.strides, a.strides + a.rank, b.strides);
}

std::optional<int> checked_axis(const char* operation, const argument& array, std::optional<int> axis) {
  if (!axis) return std::nullopt;
  const auto rank = static_cast<int>(array.extents.size());
  if (*axis < -rank || *axis >= rank) {
    throw value_error(message(operation, ": axis is ", *axis, " but ", array.name, " has shape ", array.extents, "; ",
                              rank == 0 ? "give no axis" : message("give one from ", -rank, " to ", rank - 1)));
  }
  return *axis < 0 ? *axis + rank : *axis;
}

void check_input(const context& ctx, const char* operation, const argument& array) {
  if (array.type && is_special(*array.type)) throw_special_type(message(operation, ": ", array.name), *array.type);
  if (array.size() == 0) return;
  if (array.data == nullptr) {
    throw value_error(message(operation, ": ", array.name, " has ", array.size(), " items but a null address"));
  }
  if (reinterpret_cast<std::uintptr_t>(array.data) % array.item_alignment != 0) {
    throw value_error(message(operation, ": ", array.name, " is at ", array.data, ", which is not a multiple of ",
                              array.item_alignment, "; align it to its item type"));
  }
  if (ctx.backend().trusts_addresses) return;
  if (const char* place = ctx.backend().foreign_memory(array.data)) {
    throw value_error(message(operation, ": ", array.name, " is in ", place, " but the context runs on ",
                              ctx.device().name, "; copy it there with to_device or to_host"));
  }
}

void check_output(const context& ctx, const char* operation, const argument& array) {
  check_input(ctx, operation, array);
  if (may_repeat_items(array)) {
    throw value_error(message(operation, ": ", array.name, " has shape ", array.extents, " and strides ", array.strides,
                              ", so its items may share addresses; give each its own"));
  }
}

void check_dense(const char* operation, const argument& array) {
  if (flat_map(array).dense()) return;
  throw value_error(message(operation, ": ", array.name, " has shape ", array.extents, " and strides ", array.strides,
                            "; it must be dense, with the last index varying fastest"));
}

void check_size(const char* operation, const argument& array, std::int64_t size, const char* reason) {
  if (array.size() == size) return;
  throw value_error(
      message(operation, ": ", array.name, " has ", array.size(), " items; it needs ", size, ", ", reason));
}

void check_same_shape(const char* operation, const argument& array, const argument& model) {
  if (std::ranges::equal(array.extents, model.extents)) return;
  throw value_error(message(operation, ": ", array.name, " has shape ", array.extents, " and ", model.name,
                            " has shape ", model.extents, "; they must be the same"));
}

void check_disjoint(const char* operation, const argument& first, const argument& second) {
  if (!overlap(first, second)) return;
  throw value_error(message(operation, ": ", first.name, " and ", second.name, " overlap; give each its own memory"));
}

void check_workspace(const char* operation, const view<std::byte>& workspace, std::initializer_list<argument> arrays) {
  if (workspace.data() == nullptr) return;
  for (const argument& array : arrays) check_disjoint(operation, {"workspace", workspace}, array);
}

bool check_same_or_disjoint(const char* operation, const argument& first, const argument& second) {
  if (!overlap(first, second)) return false;
  if (same_items(first, second)) return true;
  throw value_error(message(operation, ": ", first.name, " and ", second.name,
                            " overlap in part; pass the very same array for both, or separate ones"));
}

reduce_layout check_reduce(const context& ctx, const char* operation, const argument& in, const argument& out,
                           std::optional<int> axis) {
  const int along = checked_axis(operation, in, axis).value_or(no_axis);
  if (along == no_axis) {
    check_size(operation, out, 1, "since no axis is given");
  } else {
    std::array<std::int64_t, max_rank> storage{};
    std::ranges::copy(in.extents, storage.begin());
    std::span<std::int64_t> wanted(storage.data(), in.extents.size());
    wanted[along] = 1;
    const bool keeps_axis = std::ranges::equal(out.extents, wanted);
    std::shift_left(wanted.begin() + along, wanted.end(), 1);
    const std::span<const std::int64_t> without_axis = wanted.first(wanted.size() - 1);
    if (!keeps_axis && !std::ranges::equal(out.extents, without_axis)) {
      throw value_error(message(operation, ": out has shape ", out.extents, "; reducing shape ", in.extents,
                                " along axis ", along, " needs ", without_axis));
    }
  }
  check_input(ctx, operation, in);
  check_output(ctx, operation, out);
  check_disjoint(operation, in, out);
  return {lines_along(in, along), flat_map(out)};
}

scan_layout check_scan(const context& ctx, const char* operation, const argument& in, const argument& out,
                       std::optional<int> axis) {
  const int along = checked_axis(operation, in, axis).value_or(no_axis);
  if (along == no_axis) {
    check_size(operation, out, in.size(), "as many as in");
  } else {
    check_same_shape(operation, out, in);
  }
  check_input(ctx, operation, in);
  check_output(ctx, operation, out);
  check_same_or_disjoint(operation, in, out);
  return {lines_along(in, along), lines_along(out, along)};
}

}  // namespace lanewise::detail
