// An array as the patterns need it: where its items are, and what keeps them alive.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <lanewise/view.hpp>

#include "contexts.hpp"
#include "gil.hpp"

namespace lanewise::python {

namespace nb = nanobind;

struct operand {
  nb::object source;  ///< The caller's own array, or for memory of ours an object that exports it through DLPack.
  nb::ndarray<nb::ro> handle;
  const char* type;  ///< NumPy's name, or empty for a type that no pattern takes. "bool" has items of u8.
  any_view items;
  place where;
};

/// Memory that the caller keeps alive for as long as the operand is used. Its `source` is None.
operand operand_of(const any_const_view& items, const place& where);

void bind_operands(nb::module_& module);

}  // namespace lanewise::python
