// How a sparse matrix-vector product becomes a trial, and the structures that the tests multiply by.
#pragma once

#include <optional>

#include "harness/trial.hpp"
#include "workloads/matrices.hpp"

namespace lanewise::tests {

/// How a row's columns are chosen. Only `rising` and `banded` keep them in order and apart.
enum class column_rule : std::uint8_t {
  scattered,     ///< Anywhere.
  rising,        ///< Evenly over the whole row.
  banded,        ///< Those of the row above plus one, until they wrap round.
  clustered,     ///< Within 100 of the diagonal.
  far_clusters,  ///< Near the diagonal, and near the first and the last column.
  power_law,     ///< A few columns have most of the entries.
  sixteen_bits,  ///< At both ends of a stretch of 65,535 to 65,538 columns, whose width changes every 500 rows.
  same_column,   ///< All the last one.
};

inline constexpr column_rule column_rules[] = {
    column_rule::scattered,    column_rule::rising,    column_rule::banded,       column_rule::clustered,
    column_rule::far_clusters, column_rule::power_law, column_rule::sixteen_bits, column_rule::same_column};

/// `rows` rows of `length` entries each.
struct row_run {
  std::int64_t rows;
  std::int64_t length;
};

/// Where a matrix's entries are.
struct structure {
  std::vector<row_run> runs;
  std::int64_t columns;
  column_rule rule = column_rule::scattered;
  std::int64_t repeats = 1;  ///< Of the whole list of runs.

  std::int64_t rows() const;
  std::int64_t entries() const;
  workloads::csr_arrays make(const workloads::matrix_types& types) const;
};

struct spmv_case {
  structure places;
  workloads::matrix_types types{};
  scalar alpha = 1;
  scalar beta = 0;
  /// Small whole numbers, whose sums are exact in any order: one lost entry then shows in the longest row.
  bool whole = false;
  sparse_format format = sparse_format::csr;  ///< For a variant that takes them all. A rung gets its own.
  int offset = 0;                             ///< The arrays start up to this many items past a boundary.
};

/// Where `borrowing_trial` has its operands. The last is y, and if beta is not 0, the one before is what y held.
enum spmv_operand : std::uint8_t { spmv_offsets, spmv_columns, spmv_values, spmv_x };

/// The CSR arrays are operands, with guard bands. Each call borrows them anew, converts them if it must, and waits.
trial borrowing_trial(const spmv_case& job);

/// Only x and y are operands. The matrix is made and planned once for each device, so later calls do not wait.
trial planned_trial(const spmv_case& job);

/// The matrix of a `borrowing_trial`, over the arrays of that call.
sparse_matrix borrowed_matrix(const call_site& at);

/// Values of the four sparse types.
filler sparse_values(bool whole);

/// Small matrices with every kind of awkward row, and with row ends on and around each multiple of 1,024 entries.
std::vector<structure> awkward_structures();

std::vector<trial> spmv_samples();

}  // namespace lanewise::tests
