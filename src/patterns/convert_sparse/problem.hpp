// A conversion, as its variants get it. The sizes of the result depend on the data, so a variant waits and allocates:
// it does all its work in `prepare`, and has no `run`.
#pragma once

#include <cstdint>
#include <optional>

#include "patterns/sparse/draft.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::convert_sparse {

/// Its format, types and shape are given. The variant adds the arrays and their sizes.
struct result : sparse_draft {
  std::int64_t loops = 0;  ///< The entries on the diagonal, counted only with `mirror`.

  /// Sets the width and allocates the two ELL arrays, which get `form`'s rows. Throws memory_error if they do not fit.
  void add_ell_part(std::int64_t width, void*& columns, void*& values);
};

struct problem {
  const char* operation;
  sparse_form in;
  bool in_order = false;  ///< See sparse_storage.
  bool transpose = false;
  std::optional<std::int64_t> ell_width{};
  // Only the tuned variants are asked for these two.
  bool as_graph = false;  ///< The result is CSR with no values, and its offsets are i64 whatever its indices are.
  bool mirror = false;    ///< Each entry of a graph is there once more, transposed.
  result* out;
  rung_options rung{};
};

/// Where a hybrid's width is found among the lengths of the rows, longest first: a third of the rows fill it.
inline std::int64_t rank_of_hybrid_width(std::int64_t rows) { return (rows - 1) / 3; }

}  // namespace lanewise::patterns::convert_sparse
