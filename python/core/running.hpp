// What the bindings of every pattern share.
#pragma once

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

#include <memory>
#include <utility>
#include <vector>

#include "operand.hpp"
#include "runtime/backend.hpp"

namespace lanewise::python {

/// The variant's name, its block size and its tile.
using rung = std::tuple<std::string_view, int, int>;

/// Gives that many bytes on the call's device.
using lender = nb::typed<nb::callable, operand(std::size_t)>;

template <class Options>
Options with_rung(Options options, const rung& chosen) {
  std::tie(options.variant, options.block_size, options.tile) = chosen;
  return options;
}

/// The bytes last as long as `loans`, which must be destroyed with the GIL.
inline view<std::byte> borrow_bytes(const without_gil& unlocked, const lender& lend, std::size_t bytes,
                                    std::vector<nb::object>& loans) {
  any_view items;
  unlocked.meanwhile([&] { items = nb::cast<const operand&>(loans.emplace_back(lend(bytes))).items; });
  return {static_cast<std::byte*>(items.data()), items.size()};
}

/// Calls `body(context)` on the array's device and stream, without the GIL.
template <class Body>
auto run_beside(const operand& array, const lender& lend, const Body& body) {
  std::vector<nb::object> loans;
  const without_gil unlocked;
  const lease ctx(array.where);
  ctx->backend().lender = [&](std::size_t bytes) { return borrow_bytes(unlocked, lend, bytes, loans); };
  return body(*ctx);
}

/// Calls `body(context, unlocked)` there, without the GIL: for work of many steps that ends by waiting. Loans would
/// pile up, one for each step, so the steps share the context's own scratch, which is given back if it has grown large.
template <class Body>
auto run_in_steps(const place& where, const Body& body) {
  const without_gil unlocked;
  const lease ctx(where);
  const auto trim = [](detail::backend* device) {
    if (device->scratch.bytes + device->zeroed.bytes <= detail::backend::most_kept_bytes) return;
    for (auto* pool : {&device->scratch, &device->zeroed}) device->release_in_order(std::exchange(*pool, {}).memory);
  };
  const std::unique_ptr<detail::backend, decltype(trim)> trimmed(&ctx->backend(), trim);
  return body(*ctx, unlocked);
}

inline any_const_view items_of(const operand* array) { return array != nullptr ? array->items : any_const_view(); }

}  // namespace lanewise::python
