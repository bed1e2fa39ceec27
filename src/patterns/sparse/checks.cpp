#include "patterns/sparse/checks.hpp"

#include <lanewise/error.hpp>
#include <lanewise/reduce.hpp>

#include <algorithm>
#include <iomanip>

#include "patterns/sparse/storage.hpp"
#include "patterns/sparse/values.hpp"
#include "runtime/backend.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns {
namespace {

using detail::message;

/// Calls `function(span)` with the indices where the host can read them.
template <class Function>
void with_host_indices(const context& ctx, const any_const_view& indices, const Function& function) {
  with_index_type(indices.type(), [&]<class Index>(Index) {
    const std::span items(static_cast<const Index*>(indices.data()), indices.size());
    if (ctx.device().kind == device_kind::cpu) return function(items);
    const std::vector<Index> copied = to_host(ctx, items);
    function(std::span(copied));
  });
}

}  // namespace

void check_vector(const char* operation, const detail::argument& array) {
  if (array.extents.size() != 1) {
    throw value_error(message(operation, ": ", array.name, " has shape ", array.extents, "; it must be a vector"));
  }
  if (array.size() > 0 && array.data == nullptr) {
    throw value_error(message(operation, ": ", array.name, " has ", array.size(), " items but a null address"));
  }
  detail::check_dense(operation, array);
}

void check_index_vectors(const char* operation, const detail::argument& first, const detail::argument& second) {
  for (const detail::argument& array : {first, second}) {
    if (array.type != dtype::i32 && array.type != dtype::i64) {
      throw type_error(
          message(operation, ": ", array.name, " is ", array.type.value_or(dtype::u8), "; convert it to i32 or i64"));
    }
    check_vector(operation, array);
  }
  if (first.type != second.type) {
    throw type_error(message(operation, ": ", first.name, " is i", 8 * first.item_bytes, " and ", second.name, " is i",
                             8 * second.item_bytes, "; they must have the same type"));
  }
}

array copy_onto(const context& ctx, const any_const_view& items) {
  array copied(ctx, items.type(), {items.size()});
  copy(ctx, std::span(static_cast<const std::byte*>(items.data()), copied.bytes().size()), copied.bytes());
  return copied;
}

void check_indices(const context& ctx, const char* operation, const char* name, const any_const_view& indices,
                   std::int64_t count, const char* things) {
  if (indices.size() == 0) return;
  // Without its sign, a negative index is greater than any other.
  const bool narrow = indices.type() == dtype::i32;
  const any_const_view bits(indices.data(), narrow ? dtype::u32 : dtype::u64, indices.size());
  const std::uint64_t limit = narrow ? std::min(count, std::int64_t{1} << 31) : count;
  if (reduce_to_host<std::uint64_t>(ctx, bits, {.op = op::max}) < limit) return;
  with_host_indices(ctx, indices, [&](auto items) {
    const auto bad = std::ranges::find_if(items, [&](std::int64_t index) { return index < 0 || index >= count; });
    throw value_error(message(operation, ": ", name, "[", bad - items.begin(), "] is ", *bad, " but there are ", count,
                              " ", things, count > 0 ? message("; they count from 0 to ", count - 1) : ""));
  });
}

void check_offsets(const context& ctx, const char* operation, const any_const_view& offsets, std::int64_t entries) {
  with_host_indices(ctx, offsets, [&](auto items) {
    if (items.front() != 0) throw value_error(message(operation, ": offsets[0] is ", items.front(), "; it must be 0"));
    if (const auto fall = std::ranges::is_sorted_until(items); fall != items.end()) {
      throw value_error(message(operation, ": offsets[", fall - items.begin(), "] is ", *fall, ", after ", fall[-1],
                                "; offsets must not decrease"));
    }
    if (items.back() != entries) {
      throw value_error(message(operation, ": offsets[", items.size() - 1, "] is ", items.back(),
                                "; the last offset must be the number of values, ", entries));
    }
  });
}

void check_room(const context& ctx, const char* operation, double bytes, const std::string& subject, const char* cure) {
  constexpr double worth_asking = 1 << 26;  // The question takes longer than a small conversion.
  if (bytes < worth_asking) return;
  const std::size_t available = ctx.backend().free_bytes();
  if (bytes <= static_cast<double>(available)) return;
  throw memory_error(message(operation, ": ", subject, " needs ", std::fixed, std::setprecision(0), bytes,
                             " bytes, and ", ctx.device().name, " has ", available, " free; ", cure));
}

}  // namespace lanewise::patterns

void lanewise::detail::check_same_device(const context& ctx, const char* operation, const char* name,
                                         const context& owner) {
  const device_info& here = ctx.device();
  const device_info& there = owner.device();
  if (here.kind == there.kind && here.index == there.index) return;
  const auto label = [](const device_info& device) {
    return message(name_of(device.kind), device.kind == device_kind::cuda ? message(":", device.index) : "");
  };
  throw value_error(message(operation, ": ", name, " is on ", label(there), " but the context runs on ", label(here),
                            "; make it with a context of that device"));
}
