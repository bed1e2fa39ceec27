// What the commands on sparse matrices share: the matrix, the vectors that go with it, and the type that they all get.
#pragma once

#include <lanewise/sparse.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/job.hpp"

namespace lanewise::cli {

/// A flag that names a vector's file, such as `--x`.
struct vector_flag {
  enum class length : std::uint8_t { rows, columns };

  std::string name;
  length of;
  std::string help;
  std::string path{};  ///< Empty if it was not given.
};

/// In host memory, and with one value type.
struct matrix_operands {
  sparse_matrix matrix;                       ///< On the CPU. From a file it is COO, with the entries as they came.
  std::vector<std::optional<array>> vectors;  ///< One for each flag, in their order. Each has the right length.
};

class matrix_input {
 public:
  /// Makes a matrix on the CPU, with values of that type.
  using generator =
      std::function<sparse_matrix(std::int64_t rows, std::int64_t columns, dtype type, std::uint64_t seed)>;

  explicit matrix_input(std::vector<vector_flag> vectors = {}) : vectors_(std::move(vectors)) {}

  /// Declares the vectors and the common flags too, as a matrix has them. Call it after the command's own.
  void declare(options& arguments, common_flags& flags);

  /// From the file, or else from `generate`, with `--random` or `usual_rows` rows. Describes it as the job's input.
  /// `complex` says that something else, such as a factor, needs complex values.
  matrix_operands read(job& work, const common_flags& flags, const generator& generate, std::int64_t usual_rows,
                       bool complex = false) const;

  /// That matrix on the job's device, in order, and with the index type that was asked for. It is timed as "convert".
  sparse_matrix place(job& work, const sparse_matrix& matrix, sparse_format format = sparse_format::csr,
                      std::optional<std::int64_t> ell_width = {}) const;

  /// What `--index-dtype` asks for, or else the narrower that can count that matrix.
  dtype index_type(const sparse_matrix& matrix) const;

  /// Whether the flag of that name was given.
  bool has_vector(std::string_view name) const;

 private:
  std::vector<vector_flag> vectors_;
  std::optional<dtype> index_type_;
};

inline constexpr sparse_format sparse_formats[] = {sparse_format::coo, sparse_format::csr,    sparse_format::csc,
                                                   sparse_format::ell, sparse_format::hybrid, sparse_format::jds};

void declare_ell_width(options& arguments, std::optional<std::int64_t>& width);

/// Throws if there is one, and the format is not hybrid.
void check_ell_width(std::optional<std::int64_t> width, sparse_format format);

/// A generator: 8 entries in each row, at random.
sparse_matrix scattered_matrix(std::int64_t rows, std::int64_t columns, dtype type, std::uint64_t seed);

/// A COO or CSR matrix of the CPU, on that device.
sparse_matrix copy_of(const sparse_matrix& matrix, const context& device);

/// Sets "format", "rows", "columns", "entries" and "index_dtype".
void describe_matrix(json& report, const sparse_matrix& matrix);

/// A host vector with `value` in every item, of f32, f64, c64 or c128.
array filled_vector(dtype type, std::int64_t length, double value);

}  // namespace lanewise::cli
