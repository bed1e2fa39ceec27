// Sparse matrices in six formats, and conversions among them. See docs/sparse.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

namespace lanewise {

namespace detail {
struct sparse_storage;
}

enum class sparse_format : std::uint8_t { coo, csr, csc, ell, hybrid, jds };

std::string_view name_of(sparse_format format) noexcept;

/// A matrix's arrays, on its device. Those that its format lacks are not `given()`. Indices count from 0.
struct sparse_arrays {
  /// CSR and CSC: where each row or column starts. JDS: where each jagged column starts. The last is the entry count.
  any_const_view offsets{};
  any_const_view row_indices{};     ///< COO, CSC, and the COO part of a hybrid.
  any_const_view column_indices{};  ///< COO, CSR, JDS, and the COO part of a hybrid.
  any_const_view values{};          ///< All but ELL.
  /// ELL and the ELL part of a hybrid, with shape (width, rows). Padding follows a row's entries, and is -1 and 0.
  any_const_view ell_columns{};
  any_const_view ell_values{};
  any_const_view row_order{};  ///< JDS: the rows by falling length. Those of one length keep their order.
};

struct sparse_options {
  /// Uses the caller's arrays in place of copies. They must be on the device, and stay there unchanged while the
  /// matrix, or one made from it, lives. Only the values of a CSR matrix may change, and its products then see them.
  bool borrow = false;
};

/// A matrix on one device, for use with any context of that device. Copies share it, and it never changes.
///
/// Values are f32, f64, c64 or c128. All index arrays of a matrix have one type, i32 or i64. Entries may come in any
/// order, and those in the same place add up. The arrays are dense, on the host or the device. Each constructor waits,
/// and throws value_error with the position of an index or offset that is out of range.
class sparse_matrix {
 public:
  static sparse_matrix from_coo(const context& ctx, std::int64_t rows, std::int64_t columns,
                                const any_const_view& row_indices, const any_const_view& column_indices,
                                const any_const_view& values, const sparse_options& options = {});

  static sparse_matrix from_csr(const context& ctx, std::int64_t rows, std::int64_t columns,
                                const any_const_view& offsets, const any_const_view& column_indices,
                                const any_const_view& values, const sparse_options& options = {});

  static sparse_matrix from_csc(const context& ctx, std::int64_t rows, std::int64_t columns,
                                const any_const_view& offsets, const any_const_view& row_indices,
                                const any_const_view& values, const sparse_options& options = {});

  std::int64_t rows() const noexcept;
  std::int64_t columns() const noexcept;
  std::int64_t entries() const noexcept;  ///< Stored zeros count, and padding does not.
  sparse_format format() const noexcept;
  dtype value_type() const noexcept;
  dtype index_type() const noexcept;
  const sparse_arrays& arrays() const noexcept;

  /// Not public API.
  explicit sparse_matrix(std::shared_ptr<const detail::sparse_storage> storage) : storage_(std::move(storage)) {}
  const detail::sparse_storage& storage() const noexcept { return *storage_; }

 private:
  std::shared_ptr<const detail::sparse_storage> storage_;
};

struct convert_sparse_options {
  /// For a hybrid: how many entries of each row go to the ELL part. None means the most that a third of the rows fill.
  std::optional<std::int64_t> ell_width{};
  std::optional<dtype> index_type{};  ///< None keeps the matrix's own, or gives i64 if that cannot count the entries.
  bool transpose = false;             ///< Converts the transpose. Complex values are not conjugated.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
};

/// A new matrix in that format. Its entries are in order, those in one place are added into one, and zeros are kept.
/// Waits. Throws memory_error with the sizes, before allocating it, if an ELL form is too large to hold.
sparse_matrix convert_sparse(const context& ctx, const sparse_matrix& matrix, sparse_format format,
                             const convert_sparse_options& options = {});

}  // namespace lanewise
