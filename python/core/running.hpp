// What the bindings of every pattern share.
#pragma once

#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>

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

/// Calls `body(context)` on the array's device and stream, without the GIL.
template <class Body>
auto run_beside(const operand& array, const lender& lend, const Body& body) {
  std::vector<nb::object> loans;
  const without_gil unlocked;
  const lease ctx(array.where);
  ctx->backend().lender = [&](std::size_t bytes) {
    any_view items;
    unlocked.meanwhile([&] { items = nb::cast<const operand&>(loans.emplace_back(lend(bytes))).items; });
    return view(static_cast<std::byte*>(items.data()), items.size());
  };
  return body(*ctx);
}

inline any_const_view items_of(const operand* array) { return array != nullptr ? array->items : any_const_view(); }

}  // namespace lanewise::python
