// The generators of sparse matrices, and the checker of their products, which must fail once a fault is planted.
#include "workloads/matrices.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <map>
#include <set>

#include "workloads/check_spmv.hpp"
#include "workloads/graphs.hpp"

namespace lanewise::workloads {
namespace {

using place = std::pair<int, int>;

/// Also requires that each row's columns rise.
template <class T = float>
std::map<place, T> entries_of(const csr_arrays& matrix) {
  const std::span offsets = matrix.offsets.items<int>();
  const std::span columns = matrix.column_indices.items<int>();
  std::map<place, T> entries;
  for (int row = 0; row < matrix.rows; ++row) {
    for (int at = offsets[row]; at < offsets[row + 1]; ++at) {
      EXPECT_TRUE(columns[at] > (at == offsets[row] ? -1 : columns[at - 1]) && columns[at] < matrix.columns) << at;
      entries[{row, columns[at]}] = matrix.values.items<T>()[at];
    }
  }
  return entries;
}

TEST(matrices, a_laplacian_is_hermitian_with_a_dominant_diagonal) {
  EXPECT_EQ(laplacian({3, 4, 5}, 7).entries(), 7 * 60 - 2 * (20 + 15 + 12));
  EXPECT_EQ(laplacian({3, 4, 5}, 27).entries(), 7 * 10 * 13);
  EXPECT_EQ(entries_of(laplacian({1, 1, 2}, 7)),
            (std::map<place, float>{{{0, 0}, 6}, {{0, 1}, -1}, {{1, 0}, -1}, {{1, 1}, 6}}));
  for (const int points : {7, 27}) {
    const auto entries = entries_of<std::complex<double>>(laplacian({3, 4, 5}, points, {dtype::c128}));
    for (const auto& [at, value] : entries) {
      EXPECT_EQ(value, std::conj(entries.at({at.second, at.first})));
      EXPECT_DOUBLE_EQ(std::abs(value), at.first == at.second ? points - 1 : 1);
    }
  }
}

TEST(matrices, rmat_has_the_distinct_arcs_of_the_graph) {
  const edge_list graph = rmat_graph({.scale = 7});
  std::set<place> arcs;
  for (int edge = 0; edge < graph.sources.size(); ++edge) {
    arcs.emplace(graph.sources.items<int>()[edge], graph.targets.items<int>()[edge]);
  }
  const auto entries = entries_of(rmat_matrix(7, 16, true));
  EXPECT_EQ(entries.size(), arcs.size());
  for (const place& arc : arcs) EXPECT_TRUE(entries.contains(arc));
}

TEST(matrices, rows_have_the_lengths_promised) {
  EXPECT_EQ(entries_of(uniform_matrix(50, 23, 7)).size(), 350U);
  EXPECT_EQ(entries_of(uniform_matrix(50, 3, 7)).size(), 150U);
  EXPECT_EQ(entries_of(giant_rows_matrix(100, 3)).size(), 3U * 50 + 97 * 4);
  EXPECT_NEAR(static_cast<double>(entries_of(mostly_empty_matrix(8000)).size()), 4000, 700);
  EXPECT_THROW(uniform_matrix(1, std::int64_t{1} << 31, 1), value_error);
  EXPECT_THROW(uniform_matrix(4, std::int64_t{1} << 30, std::int64_t{1} << 29), value_error);
  EXPECT_THROW(generate_values(dtype::i32, 1), type_error);
}

TEST(matrices, values_fill_both_signs) {
  const array drawn = generate_values(dtype::c64, 1000);
  const auto [least, most] = std::ranges::minmax(drawn.items<float>());
  EXPECT_TRUE(least >= -1 && least < -0.99 && most > 0.99 && most < 1) << least << ' ' << most;
}

template <class T>
std::string fault_of(const std::vector<T>& values, const std::vector<T>& x, const std::vector<T>& y,
                     const spmv_options& options = {}, const std::vector<T>& y_before = {}) {
  const auto coo = sparse_matrix::from_coo(context::cpu(), 2, 2, std::vector{1, 0, 1}, std::vector{0, 0, 1}, values);
  const verdict found = check_spmv(coo, x, y_before, y, options);
  EXPECT_EQ(found.passed, found.fault.empty());
  const sparse_matrix csr = convert_sparse(context::cpu(), coo, sparse_format::csr);
  EXPECT_EQ(check_spmv(csr, x, y_before, y, options).fault, found.fault);
  return found.fault;
}

TEST(check_spmv, allows_rounding_and_no_more) {
  EXPECT_EQ(fault_of<float>({1, 2, 3}, {1, 2}, {2, 7}), "");
  EXPECT_EQ(fault_of<float>({1, 2, 3}, {1, 2}, {2, 7.0000005F}), "y[1] is 7.00000047683716 but should be 7");
  EXPECT_EQ(fault_of<float>({1, 2, 3}, {1.5, 2}, {3, 7.5000005F}), "");
  EXPECT_NE(fault_of<float>({1, 2, 3}, {1.5, 2}, {3, 7.50001F}), "");
  EXPECT_NE(fault_of<double>({1, 2, 3}, {1.5, 2}, {3, 7.5 + 1e-13}), "");
  EXPECT_EQ(fault_of<double>({1, 2, 3}, {1, 2}, {5, 13}, {2, -1}, {-1, 1}), "");
  EXPECT_NE(fault_of<double>({1, 2, 3}, {1, 2}, {4, 14}, {2, -1}, {-1, 1}), "");
}

TEST(check_spmv, wants_nan_and_infinity_only_where_they_are_due) {
  EXPECT_NE(fault_of<float>({1, 2, 3}, {1.5, 2}, {3, NAN}), "");
  EXPECT_NE(fault_of<float>({1, 2, 3}, {1.5, 2}, {INFINITY, 7.5}), "");
  EXPECT_EQ(fault_of<float>({1, 2, 3}, {1, INFINITY}, {2, INFINITY}), "");
  EXPECT_NE(fault_of<float>({1, 2, 3}, {1, INFINITY}, {2, NAN}), "");
  EXPECT_NE(fault_of<float>({1, 2, 3}, {1, INFINITY}, {2, 1}), "");
  EXPECT_NE(fault_of<float>({1, 2, 3}, {1, NAN}, {NAN, NAN}), "");
  EXPECT_EQ(fault_of<float>({1, 2, 3}, {1, NAN}, {0, 0}, {.alpha = 0}), "");
}

TEST(check_spmv, judges_both_parts_of_a_complex_number) {
  using number = std::complex<float>;
  const std::vector<number> values{{0, 1}, {2, 0}, {1, 1}};
  EXPECT_EQ(fault_of<number>(values, {{1, 1}, {0, 2}}, {{2, 2}, {-3, 3}}), "");
  EXPECT_EQ(fault_of<number>(values, {{1, 1}, {0, 2}}, {{2, 2}, {-3, -3}}), "y[1] is -3-3i but should be -3+3i");
  EXPECT_NE(fault_of<number>(values, {{1, 1}, {0, 2}}, {{2, NAN}, {-3, 3}}), "");
}

}  // namespace
}  // namespace lanewise::workloads
