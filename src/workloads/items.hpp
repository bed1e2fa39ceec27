// Reading host arrays whose type is known at run time, and spreading the work over the cores.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "runtime/array.hpp"

namespace lanewise::workloads {

/// A CPU context with one thread, for the calling thread alone.
const context& serial_context();

/// How many items make one task: enough to pay for a call, and few enough to stay in the cache.
inline constexpr std::int64_t chunk = 1 << 15;

/// Calls `task(first, count)` in parallel, for pieces of `size` with `step` items at most. Rethrows what it throws.
void for_pieces(std::int64_t size, std::int64_t step, const std::function<void(std::int64_t, std::int64_t)>& task);

/// Items side by side in host memory.
struct items {
  const std::byte* data = nullptr;
  dtype type = dtype::u8;
  std::int64_t size = 0;

  items part(std::int64_t first, std::int64_t count) const { return {data + first * size_of(type), type, count}; }
  any_const_view view() const { return {data, type, size}; }

  /// As a matrix with that many rows.
  any_const_view rows(std::int64_t count) const { return {data, type, std::array{count, size / count}}; }

  std::vector<double> reals() const;

  /// Each item's bits, zero-extended.
  std::vector<std::uint64_t> bits() const;

  /// Every type's values fit a long double.
  long double at(std::int64_t index) const;
};

items items_of(const array& whole);

/// Any view's items in order, last index fastest, or else line by line along an axis. It copies them only if it must.
class dense_items : public items {
 public:
  explicit dense_items(const any_const_view& source, std::optional<int> axis = {});

  std::int64_t length;  ///< Of one line.

 private:
  std::optional<array> copy_;
};

}  // namespace lanewise::workloads
