// How the CPU shares out a CSR matrix. The plan follows from the offsets and columns alone: it holds no values, and the
// number of threads changes nothing in it.
#pragma once

#include <cstdint>
#include <vector>

#include "patterns/sparse/form.hpp"

namespace lanewise::patterns::spmv {

/// Rows in which each has the columns of the one above, plus one, as along a line of a stencil's grid. The first row's
/// columns then serve them all.
struct band {
  std::int64_t first_row;
  std::int64_t first_entry;
  int rows;
  int row_length;
};

/// Whole rows.
struct row_task {
  std::int64_t first_row;
  std::int64_t end_row;
  std::vector<band> bands{};
};

/// A piece of a row that is too long for one task.
struct piece_task {
  std::int64_t row;
  std::int64_t first_entry;
  std::int64_t end_entry;
};

struct cpu_plan {
  std::vector<row_task> whole;
  std::vector<piece_task> pieces;  ///< In the order of their entries.
};

cpu_plan make_cpu_plan(const sparse_form& a, int threads);

}  // namespace lanewise::patterns::spmv
