// The check of item types that merge and merge sort share.
#pragma once

#include <lanewise/error.hpp>
#include <lanewise/view.hpp>

#include "runtime/message.hpp"

namespace lanewise::patterns::merge {

inline void check_same_type(const char* operation, const char* name, const any_const_view& array,
                            const char* model_name, const any_const_view& model) {
  if (array.type() == model.type()) return;
  throw type_error(detail::message(operation, ": ", name, " is ", array.type(), " and ", model_name, " is ",
                                   model.type(), "; they must have the same type"));
}

}  // namespace lanewise::patterns::merge
