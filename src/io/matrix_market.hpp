// The Matrix Market format. docs/sparse_files.md has the rules.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/input_file.hpp"
#include "io/matrix_entries.hpp"
#include "io/output_file.hpp"

namespace lanewise::io {

enum class matrix_field : std::uint8_t { real, integer, complex, pattern };
enum class matrix_symmetry : std::uint8_t { general, symmetric, skew_symmetric, hermitian };

/// As a file spells them.
std::string_view name_of(matrix_field field) noexcept;
std::string_view name_of(matrix_symmetry symmetry) noexcept;

struct matrix_header {
  bool dense = false;  ///< "array", and not "coordinate".
  matrix_field field = matrix_field::real;
  matrix_symmetry symmetry = matrix_symmetry::general;
  std::int64_t listed = 0;  ///< The entries that the file itself holds.
};

struct matrix_file {
  matrix_header header;
  /// Both triangles, and explicit zeros. The values are f64 or c128, and the indices i32 where that is enough.
  matrix_entries entries;
  std::vector<std::string> notes{};
};

/// By its banner, or by its name, so that a damaged file is not tried as a table.
bool is_matrix_market(const input_file& file);

matrix_file read_matrix_market(input_file& file, progress* meter = nullptr);

/// The same two for text that `read_characters` gave.
bool has_matrix_banner(const std::string& text);
matrix_file parse_matrix_market(std::string_view file, std::string text, progress* meter = nullptr);

/// As "coordinate" and "general", with the fewest digits that read back as the same values.
void write_matrix_market(output_file& file, const matrix_entries& entries, progress* meter = nullptr);

/// A matrix, or a vector as one column, as "array" and "general".
void write_matrix_market(output_file& file, const array& items, progress* meter = nullptr);

}  // namespace lanewise::io
