#include "patterns/folds.hpp"

#include <lanewise/error.hpp>

#include "runtime/message.hpp"

namespace lanewise::patterns {

void check_fold_types(const char* name, op operation, dtype in, dtype out) {
  using detail::is_float;
  if (detail::is_special(in)) detail::throw_special_type(detail::message(name, ": in"), in);
  const auto refuse = [&](const auto&... wanted) {
    throw type_error(
        detail::message(name, ": out is ", out, ", but the ", operation, " of ", in, " must be ", wanted...));
  };
  if (operation == op::argmin || operation == op::argmax) {
    if (out != dtype::i64) refuse(dtype::i64);
  } else if (operation != op::sum || in == dtype::f64) {
    if (out != in) refuse(in);
  } else if (in == dtype::f32) {
    if (!is_float(out)) refuse("f32 or f64");
  } else if (out != in && out != dtype::i64 && out != dtype::u64) {
    size_of(in) == 8 ? refuse("i64 or u64") : refuse(in, ", i64 or u64");
  }
}

}  // namespace lanewise::patterns
