// Sparse matrices and vectors for the CLI, the tests and the benchmarks. All are in host memory, and the same arguments
// give the same items on every machine, with any number of threads.
#pragma once

#include <lanewise/sparse.hpp>

#include <cstdint>
#include <functional>
#include <span>

#include "runtime/array.hpp"

namespace lanewise::workloads {

struct matrix_types {
  dtype value = dtype::f32;
  dtype index = dtype::i32;  ///< A matrix that it cannot count is a value_error.
};

struct csr_arrays {
  std::int64_t rows;
  std::int64_t columns;
  array offsets;
  array column_indices;
  array values;

  std::int64_t entries() const { return values.size(); }

  /// A copy on that device.
  sparse_matrix on(const context& ctx) const;

  /// For the CPU, with no copy: these arrays must outlive it.
  sparse_matrix borrowed() const;
};

/// A vector of f32, f64, c64 or c128. Each real or imaginary part is drawn evenly from -1 up to 1.
array generate_values(dtype type, std::int64_t size, std::uint64_t seed = 1);

/// The Laplacian of a grid of three extents, with zeros beyond its faces. `points` is 7 or 27. The diagonal is
/// `points - 1` and each neighbour -1, or if complex -0.8 + 0.6i above the diagonal and its conjugate below. So it is
/// symmetric, or Hermitian, and positive definite.
csr_arrays laplacian(const shape& extents, int points, const matrix_types& types = {});

// The rest have the values of `generate_values`. In each row the columns rise, and none comes twice.

/// The distinct arcs among the `edge_factor` << `scale` that graphs.hpp draws for an R-MAT graph.
csr_arrays rmat_matrix(int scale, int edge_factor, bool scrambled, const matrix_types& types = {},
                       std::uint64_t seed = 1);

/// Each row has `row_length` entries, or all its columns if those are fewer, spread evenly and at random.
csr_arrays uniform_matrix(std::int64_t rows, std::int64_t columns, std::int64_t row_length,
                          const matrix_types& types = {}, std::uint64_t seed = 1);

/// Square, with 4 entries in a row, but for `giants` rows that are half full.
csr_arrays giant_rows_matrix(std::int64_t side, std::int64_t giants, const matrix_types& types = {},
                             std::uint64_t seed = 1);

/// Square. About one row in 16 has 8 entries, and the others have none.
csr_arrays mostly_empty_matrix(std::int64_t side, const matrix_types& types = {}, std::uint64_t seed = 1);

/// A matrix of the caller's own structure. Both functions are called from several threads.
csr_arrays matrix_of_rows(std::int64_t rows, std::int64_t columns,
                          const std::function<std::int64_t(std::int64_t row)>& length_of,
                          const std::function<void(std::int64_t row, std::span<std::int64_t> to)>& choose_columns,
                          const matrix_types& types = {}, std::uint64_t seed = 1);

}  // namespace lanewise::workloads
