// Making sparse matrices and graphs, and converting among the formats.
#include <algorithm>
#include <complex>
#include <numeric>
#include <set>

#include "harness/refusal.hpp"
#include "harness/suite.hpp"
#include "patterns/sparse/values.hpp"
#include "workloads/check_convert_sparse.hpp"
#include "workloads/matrices.hpp"

namespace lanewise::tests {
namespace {

using enum sparse_format;
using numbers = std::vector<std::int64_t>;
using ints = std::vector<std::int32_t>;
using reals = std::vector<double>;
using workloads::matrix_on_host;

constexpr sparse_format all_formats[] = {coo, csr, csc, ell, hybrid, jds};

template <class T>
std::vector<T> items_of(const any_const_view& items) {
  EXPECT_EQ(items.type(), dtype_of<T>);
  return {static_cast<const T*>(items.data()), static_cast<const T*>(items.data()) + items.size()};
}

array as_indices(const numbers& indices, dtype type) {
  array made(context::cpu(), type, {std::ssize(indices)});
  patterns::with_index_type(type, [&]<class Index>(Index) { std::ranges::copy(indices, made.items<Index>().begin()); });
  return made;
}

/// Where a matrix has its entries, in the order in which they are given.
struct places {
  std::int64_t rows;
  std::int64_t columns;
  numbers row_indices{};
  numbers column_indices{};

  void add(std::int64_t row, std::int64_t column) {
    row_indices.push_back(row);
    column_indices.push_back(column);
  }

  sparse_matrix on(const context& ctx, dtype value_type = dtype::f32, dtype index_type = dtype::i32) const {
    return sparse_matrix::from_coo(ctx, rows, columns, as_indices(row_indices, index_type).view(),
                                   as_indices(column_indices, index_type).view(),
                                   workloads::generate_values(value_type, std::ssize(row_indices)).view());
  }
};

class sparse_suite : public suite {
 protected:
  /// Low rows get the most entries.
  places scattered(std::int64_t rows, std::int64_t columns, std::int64_t entries) {
    places drawn{rows, columns};
    for (std::int64_t entry = 0; entry < entries; ++entry) drawn.add(roll(1 + roll(rows)), roll(columns));
    return drawn;
  }

  /// Converts and checks. Returns the result, or the matrix itself if there is none.
  sparse_matrix converted(const sparse_matrix& matrix, sparse_format format, convert_sparse_options options = {}) {
    options.variant = variant();
    sparse_matrix result = matrix;
    attempt(
        message(name_of(matrix.format()), " to ", name_of(format), options.transpose ? ", transposed: " : ": ",
                matrix.rows(), " x ", matrix.columns(), ", ", matrix.entries(), " entries of ",
                name_of(matrix.value_type()), ", ", name_of(matrix.index_type())),
        [&] {
          result = convert_sparse(ctx(), matrix, format, options);
          return workloads::check_convert_sparse(matrix_on_host(matrix), matrix_on_host(result), format, options).fault;
        });
    return result;
  }

  /// The matrix of exercise 14.1, shuffled, with its 7 in two parts.
  sparse_matrix small_example() const {
    return sparse_matrix::from_coo(ctx(), 4, 4, ints{3, 0, 2, 1, 0, 3, 2, 0}, ints{3, 2, 2, 2, 0, 0, 1, 2},
                                   reals{1, 3, 3, 8, 1, 2, 4, 4});
  }

  /// The simulator gets the first size, and a GPU the last.
  std::int64_t scaled(std::int64_t on_sim, std::int64_t on_cpu, std::int64_t on_cuda) const {
    return simulated() ? on_sim : on_gpu() ? on_cuda : on_cpu;
  }
};

class convert_sparse_to_csr : public sparse_suite {};

TEST_P(convert_sparse_to_csr, gives_the_known_arrays) {
  const sparse_matrix matrix = matrix_on_host(converted(small_example(), csr));
  EXPECT_EQ(items_of<int>(matrix.arrays().offsets), (ints{0, 2, 3, 5, 7}));
  EXPECT_EQ(items_of<int>(matrix.arrays().column_indices), (ints{0, 2, 2, 1, 2, 0, 3}));
  EXPECT_EQ(items_of<double>(matrix.arrays().values), (reals{1, 7, 8, 4, 3, 2, 1}));
  EXPECT_FALSE(matrix.arrays().row_indices.given());
}

TEST_P(convert_sparse_to_csr, takes_sizes_around_each_tile) {
  for (const std::int64_t entries : {0, 1, 2, 31, 255, 256, 257, 2047, 2049, 8191, 8192, 8193, 70'001, 600'011}) {
    if (entries > scaled(2049, 70'001, 600'011)) break;
    converted(
        scattered(1 + roll_size(entries + 9), 1 + roll_size(5000), entries).on(ctx(), pick({dtype::f32, dtype::f64})),
        csr);
  }
  for (const places& empty : {places{0, 0}, places{0, 5}, places{5, 0}}) converted(empty.on(ctx()), csr);
}

TEST_P(convert_sparse_to_csr, adds_duplicates_in_their_given_order) {
  // In any other order, the 1 would survive or the zero would lose its sign.
  const std::vector<float> values{1, -0.0F, 0x1p30F, 5, -0x1p30F};
  const sparse_matrix given = sparse_matrix::from_coo(ctx(), 2, 2, ints{1, 0, 1, 0, 1}, ints{1, 1, 1, 0, 1}, values);
  const std::vector<float> sums = items_of<float>(matrix_on_host(converted(given, csr)).arrays().values);
  ASSERT_EQ(sums, (std::vector<float>{5, 0, 0}));
  EXPECT_TRUE(std::signbit(sums[1]));

  places crowded{3, 3};
  for (std::int64_t entry = 0; entry < scaled(700, 100'000, 1'000'000); ++entry)
    crowded.add(entry % 50 == 7 ? 2 : 1, 1);
  EXPECT_EQ(converted(crowded.on(ctx()), csr).entries(), 2);
}

LANEWISE_RUN_ON(convert_sparse_to_csr, targets_of({"convert_sparse"}));

class convert_sparse_formats : public sparse_suite {};

TEST_P(convert_sparse_formats, give_the_known_arrays) {
  const auto in = [&](sparse_format format, const convert_sparse_options& options = {}) {
    return matrix_on_host(converted(small_example(), format, options));
  };
  const sparse_matrix listed = in(coo);
  EXPECT_EQ(items_of<int>(listed.arrays().row_indices), (ints{0, 0, 1, 2, 2, 3, 3}));
  EXPECT_EQ(items_of<int>(listed.arrays().column_indices), (ints{0, 2, 2, 1, 2, 0, 3}));
  const sparse_matrix by_columns = in(csc);
  EXPECT_EQ(items_of<int>(by_columns.arrays().offsets), (ints{0, 2, 3, 6, 7}));
  EXPECT_EQ(items_of<int>(by_columns.arrays().row_indices), (ints{0, 3, 2, 0, 1, 2, 3}));
  EXPECT_EQ(items_of<double>(by_columns.arrays().values), (reals{1, 2, 4, 7, 8, 3, 1}));
  const sparse_matrix padded = in(ell);
  EXPECT_EQ(items_of<int>(padded.arrays().ell_columns), (ints{0, 2, 1, 0, 2, -1, 2, 3}));
  EXPECT_EQ(items_of<double>(padded.arrays().ell_values), (reals{1, 8, 4, 2, 7, 0, 3, 1}));
  const sparse_matrix mixed = in(hybrid, {.ell_width = 1});
  EXPECT_EQ(items_of<double>(mixed.arrays().ell_values), (reals{1, 8, 4, 2}));
  EXPECT_EQ(items_of<int>(mixed.arrays().row_indices), (ints{0, 2, 3}));
  EXPECT_EQ(items_of<double>(mixed.arrays().values), (reals{7, 3, 1}));
  const sparse_matrix jagged = in(jds);
  EXPECT_EQ(items_of<int>(jagged.arrays().row_order), (ints{0, 2, 3, 1}));
  EXPECT_EQ(items_of<int>(jagged.arrays().offsets), (ints{0, 4, 7}));
  EXPECT_EQ(items_of<int>(jagged.arrays().column_indices), (ints{0, 1, 0, 2, 2, 2, 3}));
  EXPECT_EQ(items_of<double>(jagged.arrays().values), (reals{1, 4, 2, 8, 7, 3, 1}));
}

TEST_P(convert_sparse_formats, go_from_each_to_each_in_every_type) {
  int turn = 0;
  for (const sparse_format from : all_formats) {
    for (const sparse_format to : all_formats) {
      const places drawn = scattered(1 + roll(60), 1 + roll(60), roll(scaled(150, 3000, 3000)));
      const sparse_matrix given =
          drawn.on(context::cpu(), patterns::sparse_value_types[turn++ % 4], pick({dtype::i32, dtype::i64}));
      convert_sparse_options options{.index_type = pick({dtype::i32, dtype::i64}), .transpose = one_in(2)};
      if (to == hybrid && one_in(2)) options.ell_width = roll_size(70);
      converted(workloads::copy_matrix(convert_sparse(context::cpu(), given, from), ctx()), to, options);
      if (!simulated()) converted(workloads::copy_matrix(given, ctx()), to, options);
    }
    ++turn;
  }
}

TEST_P(convert_sparse_formats, take_empty_matrices_and_rows) {
  const places shapes[] = {{0, 0}, {0, 3}, {3, 0}, {70, 2}, {300, 9, {150, 150}, {8, 0}}, {1, 1, {0, 0}, {0, 0}}};
  for (const places& each : shapes) {
    for (const sparse_format format : all_formats)
      converted(converted(each.on(ctx()), format), csr, {.transpose = true});
  }
  converted(places{0, 3}.on(ctx()), hybrid, {.ell_width = 2});
  converted(small_example(), hybrid, {.ell_width = 0});
}

TEST_P(convert_sparse_formats, take_large_skewed_matrices) {
  const std::int64_t entries = scaled(9000, variant() == "reference" ? 9000 : 100'000, 1'000'000);
  for (const dtype type : {dtype::f32, dtype::c128}) {
    places drawn = scattered(entries / 3, entries, entries);
    std::fill_n(drawn.row_indices.begin(), entries / 4, 77);
    sparse_matrix matrix = drawn.on(ctx(), type);
    for (const sparse_format format : {csr, jds, hybrid, csc}) {
      matrix = converted(matrix, format);
      if (simulated()) break;
    }
  }
}

TEST_P(convert_sparse_formats, see_one_entry_that_is_out_of_order) {
  const std::int64_t entries = scaled(600, 20'000, 400'000);
  for (const std::int64_t swapped : {std::int64_t{0}, std::int64_t{255}, entries - 2}) {
    places rising{entries, 4};
    for (std::int64_t entry = 0; entry < entries; ++entry) rising.add(entry / 3, entry % 3);
    std::swap(rising.row_indices[swapped], rising.row_indices[swapped + 1]);
    std::swap(rising.column_indices[swapped], rising.column_indices[swapped + 1]);
    converted(rising.on(ctx()), coo);
  }
}

TEST_P(convert_sparse_formats, take_rows_and_columns_that_do_not_fit_one_key) {
  for (const auto& [row_bits, column_bits] : {std::pair(32, 32), {33, 32}, {59, 59}, {6, 59}}) {
    places vast = scattered(9, 9, 200);
    vast.rows = std::int64_t{1} << row_bits;
    vast.columns = std::int64_t{1} << column_bits;
    for (std::int64_t& row : vast.row_indices) row *= (vast.rows - 1) / 8;
    for (std::int64_t& column : vast.column_indices) column *= (vast.columns - 1) / 8;
    converted(vast.on(ctx(), pick(patterns::sparse_value_types), dtype::i64), row_bits == 6 ? jds : coo);
  }
}

TEST_P(convert_sparse_formats, read_borrowed_arrays_at_odd_offsets) {
  // Row 0 is not in order, and has column 2 twice.
  const auto indices = to_device(ctx(), ints{9, 0, 3, 3, 4, 2, 0, 2, 1});
  const auto values = to_device(ctx(), std::vector<std::complex<float>>{9, {1, 2}, 3, {4, -1}, 5});
  const view offsets(indices.data() + 1, 4);
  const view others(indices.data() + 5, 4);
  const view entries(values.data() + 1, 4);
  for (const auto make : {sparse_matrix::from_csr, sparse_matrix::from_csc}) {
    const sparse_matrix matrix = make(ctx(), 3, 3, offsets, others, entries, {.borrow = true});
    EXPECT_EQ(matrix.arrays().values.data(), entries.data());
    EXPECT_NE(make(ctx(), 3, 3, offsets, others, entries, {}).arrays().values.data(), entries.data());
    for (const sparse_format format : all_formats) EXPECT_EQ(converted(matrix, format).entries(), 3);
  }
}

TEST_P(convert_sparse_formats, that_are_too_large_are_refused) {
  const auto convert = [&](const sparse_matrix& matrix, sparse_format format, convert_sparse_options options = {}) {
    options.variant = variant();
    convert_sparse(ctx(), matrix, format, options);
  };
  expect_refusal<memory_error>(
      {"ELL part of 2 entries", "1000 rows", "width of 2000000000", "16000000000000 bytes", "smaller ell_width"},
      [&] { convert(places{1000, 2, {0, 1}, {0, 1}}.on(ctx()), hybrid, {.ell_width = 2'000'000'000}); });
  const sparse_matrix tall = places{std::int64_t{1} << 50, 2, {5}, {1}}.on(ctx(), dtype::f32, dtype::i64);
  for (const sparse_format format : {csr, ell, hybrid, jds}) {
    expect_refusal<memory_error>({"1125899906842624 rows", "use coo"}, [&] { convert(tall, format); });
  }
  expect_refusal<memory_error>({"1125899906842624 columns"}, [&] { convert(tall, csc, {.transpose = true}); });
  expect_refusal<type_error>({"i32", "1125899906842624 rows"}, [&] { convert(tall, coo, {.index_type = dtype::i32}); });
  converted(tall, csc);
  if (simulated()) return;
  places arrow{2'000'000, 200'000};
  for (std::int64_t column = 0; column < arrow.columns; ++column) arrow.add(3, column);
  expect_refusal<memory_error>(
      {"ELL form of 200000 entries", "2000000 rows", "width of 200000", "3200000000000 bytes", "hybrid or csr"},
      [&] { convert(arrow.on(ctx()), ell); });
}

LANEWISE_RUN_ON(convert_sparse_formats, shipped(targets_of({"convert_sparse"})));

class convert_sparse_rungs : public sparse_suite {};

TEST_P(convert_sparse_rungs, take_any_block_size_and_say_what_they_decline) {
  for (const int threads : {1, 33, 1024}) converted(scattered(70, 9, 300).on(ctx()), csr, {.block_size = threads});
  const auto declines = [&](const char* reason, const sparse_matrix& matrix, sparse_format format = csr) {
    expect_refusal<unsupported_error>({reason}, [&] { convert_sparse(ctx(), matrix, format, {.variant = variant()}); });
  };
  declines("COO to CSR", small_example(), ell);
  declines("COO to CSR", convert_sparse(ctx(), small_example(), csc));
  declines("f32 and f64", places{2, 2}.on(ctx(), dtype::c64));
  declines("i32", places{2, 2}.on(ctx(), dtype::f32, dtype::i64));
  declines("2^24 rows", places{1 << 24, 2}.on(ctx()));
}

LANEWISE_RUN_ON(convert_sparse_rungs, teaching(targets_of({"convert_sparse"})));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(convert_sparse_rungs);

class convert_sparse_inputs : public sparse_suite {
 protected:
  using arc_set = std::set<std::pair<std::int64_t, std::int64_t>>;

  void expect_lists(const adjacency& lists, std::int64_t vertices, const arc_set& arcs) const {
    numbers offsets(vertices + 1);
    ints neighbours;
    for (const auto& [from, to] : arcs) {
      ++offsets[from + 1];
      neighbours.push_back(static_cast<int>(to));
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    EXPECT_EQ(to_host(ctx(), std::span(lists.offsets.data(), lists.offsets.size())), offsets);
    EXPECT_EQ(to_host(ctx(), std::span(lists.neighbours.data(), lists.neighbours.size())), neighbours);
  }

  void expect_graph(const graph& made, const places& edges, bool undirected) const {
    arc_set forward;
    arc_set backward;
    for (std::size_t edge = 0; edge < edges.row_indices.size(); ++edge) {
      forward.emplace(edges.row_indices[edge], edges.column_indices[edge]);
      (undirected ? forward : backward).emplace(edges.column_indices[edge], edges.row_indices[edge]);
    }
    const auto counts = [&](const auto& arc) { return !undirected || arc.first <= arc.second; };
    EXPECT_EQ(made.vertices(), edges.rows);
    EXPECT_EQ(made.edges(), std::ranges::count_if(forward, counts));
    EXPECT_EQ(made.undirected(), undirected);
    expect_lists(made.outgoing(), edges.rows, forward);
    expect_lists(made.incoming(), edges.rows, undirected ? forward : backward);
  }
};

TEST_P(convert_sparse_inputs, become_graphs_with_sorted_lists_and_no_repeats) {
  const std::int64_t many = scaled(1500, 40'000, 100'000);
  for (const bool undirected : {false, true}) {
    for (const places& edges : {places{0, 0}, places{3, 3}, places{1, 1, {0, 0}, {0, 0}}, scattered(20, 20, 300),
                                scattered(many / 4, many / 4, many)}) {
      const dtype type = pick({dtype::i32, dtype::i64});
      const array sources = as_indices(edges.row_indices, type).copy_to(ctx());
      expect_graph(graph::from_edges(ctx(), edges.rows, sources.view(), as_indices(edges.column_indices, type).view(),
                                     {undirected}),
                   edges, undirected);
    }
    for (const sparse_format format : all_formats) {
      const places edges = scattered(30, 30, 100);
      const sparse_matrix matrix =
          convert_sparse(ctx(), edges.on(ctx(), dtype::c128, pick({dtype::i32, dtype::i64})), format);
      expect_graph(graph::from_matrix(ctx(), matrix, {undirected}), edges, undirected);
    }
  }
}

TEST_P(convert_sparse_inputs, of_a_graph_are_checked) {
  const auto make = [&](std::int64_t vertices, const any_const_view& sources, const any_const_view& targets) {
    return [=, this] { graph::from_edges(ctx(), vertices, sources, targets); };
  };
  expect_refusal<value_error>({"from_edges", "targets[1] is 3", "3 vertices"}, make(3, ints{0, 1}, ints{2, 3}));
  expect_refusal<value_error>({"sources[0] is -1"}, make(3, numbers{-1}, numbers{0}));
  expect_refusal<value_error>({"sources[0] is 4294967296"}, make(3, numbers{1LL << 32}, numbers{0}));
  expect_refusal<value_error>({"targets has 1 items", "needs 2"}, make(3, ints{0, 1}, ints{2}));
  expect_refusal<value_error>({"2147483648 vertices", "2147483647"}, make(max_vertices + 1, ints{}, ints{}));
  expect_refusal<type_error>({"sources is f64"}, make(3, reals{0}, ints{2}));
  expect_refusal<value_error>({"2 rows and 3 columns"}, [&] { graph::from_matrix(ctx(), places{2, 3}.on(ctx())); });
}

TEST_P(convert_sparse_inputs, of_a_matrix_are_checked) {
  const reals two{1, 2};
  const auto make = [&](auto from, std::int64_t rows, const any_const_view& first, const any_const_view& second,
                        const any_const_view& values) {
    return [=, this] { from(ctx(), rows, 3, first, second, values, {}); };
  };
  const auto from_coo = sparse_matrix::from_coo;
  const auto from_csr = sparse_matrix::from_csr;
  const auto from_csc = sparse_matrix::from_csc;
  expect_refusal<value_error>({"from_coo", "row_indices[1] is 2", "2 rows"},
                              make(from_coo, 2, ints{0, 2}, ints{0, 0}, two));
  expect_refusal<value_error>({"column_indices[0] is -1"}, make(from_coo, 2, ints{0, 1}, ints{-1, 7}, two));
  expect_refusal<value_error>({"row_indices[0] is 0", "0 rows"}, make(from_coo, 0, ints{0, 0}, ints{0, 0}, two));
  expect_refusal<value_error>({"row_indices has 1 items", "needs 2"}, make(from_coo, 2, ints{0}, ints{0, 0}, two));
  expect_refusal<value_error>({"rows is -1"}, make(from_coo, -1, ints{0, 0}, ints{0, 0}, two));
  expect_refusal<value_error>({"2^59"}, make(from_csr, INT64_MAX, numbers{0, 2}, numbers{0, 0}, two));
  expect_refusal<value_error>({"from_csr", "offsets has 2 items", "needs 3"},
                              make(from_csr, 2, ints{0, 2}, ints{0, 1}, two));
  expect_refusal<value_error>({"offsets[0] is 1"}, make(from_csr, 2, ints{1, 1, 2}, ints{0, 1}, two));
  expect_refusal<value_error>({"offsets[2] is 2, after 9"}, make(from_csr, 2, ints{0, 9, 2}, ints{0, 1}, two));
  expect_refusal<value_error>({"offsets[2] is 3", "number of values, 2"},
                              make(from_csr, 2, ints{0, 1, 3}, ints{0, 1}, two));
  expect_refusal<value_error>({"column_indices[1] is 3"}, make(from_csr, 2, numbers{0, 1, 2}, numbers{0, 3}, two));
  expect_refusal<value_error>({"from_csc", "row_indices[1] is 2"},
                              make(from_csc, 2, ints{0, 1, 2, 2}, ints{0, 2}, two));
  expect_refusal<value_error>({"values", "dense"},
                              make(from_coo, 2, ints{0, 1}, ints{0, 1}, view<const double>(two.data(), {2}, {0})));
  expect_refusal<type_error>({"values is i32"}, make(from_coo, 2, ints{0}, ints{0}, ints{0}));
  expect_refusal<type_error>({"i32", "i64", "same type"}, make(from_coo, 2, ints{0, 1}, numbers{0, 1}, two));
  expect_refusal<type_error>({"rows is 4294967296", "i64"}, make(from_coo, 1LL << 32, ints{0, 1}, ints{0, 1}, two));

  const sparse_matrix matrix = small_example();
  expect_refusal<value_error>({"ell_width", "csr"}, [&] { convert_sparse(ctx(), matrix, csr, {.ell_width = 2}); });
  expect_refusal<value_error>({"ell_width is -1"}, [&] { convert_sparse(ctx(), matrix, hybrid, {.ell_width = -1}); });
  expect_refusal<type_error>({"index_type is u32"},
                             [&] { convert_sparse(ctx(), matrix, csr, {.index_type = dtype::u32}); });
  if (GetParam().device == device_kind::cpu) return;
  expect_refusal<value_error>({"matrix is on cpu"}, [&] { convert_sparse(ctx(), matrix_on_host(matrix), csr); });
  expect_refusal<value_error>({"row_indices is in host memory"},
                              [&] { from_coo(ctx(), 2, 2, ints{0, 1}, ints{0, 1}, two, {.borrow = true}); });
}

LANEWISE_RUN_ON(convert_sparse_inputs, device_targets());

TEST(convert_sparse_checker, sees_a_change_to_any_item_of_any_format) {
  const context cpu = context::cpu();
  const sparse_matrix given = places{5, 4, {3, 0, 2, 0, 3, 0, 0}, {3, 2, 2, 0, 0, 1, 2}}.on(cpu);
  for (const sparse_format format : all_formats) {
    const sparse_matrix result = convert_sparse(cpu, given, format);
    const sparse_arrays& held = result.arrays();
    for (const any_const_view& items : {held.offsets, held.row_indices, held.column_indices, held.values,
                                        held.ell_columns, held.ell_values, held.row_order}) {
      for (int& bits : std::span(static_cast<int*>(const_cast<void*>(items.data())), items.size())) {
        ++bits;
        EXPECT_FALSE(workloads::check_convert_sparse(given, result, format).passed) << name_of(format);
        --bits;
      }
    }
    EXPECT_EQ(workloads::check_convert_sparse(given, result, format).fault, "");
  }
  EXPECT_FALSE(workloads::check_convert_sparse(given, given, coo).passed);
  EXPECT_FALSE(
      workloads::check_convert_sparse(given, convert_sparse(cpu, given, hybrid, {.ell_width = 1}), hybrid).passed);
}

}  // namespace
}  // namespace lanewise::tests
