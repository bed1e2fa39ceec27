#include "workloads/matrices.hpp"

#include <lanewise/error.hpp>
#include <lanewise/sort.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

#include "patterns/sparse/values.hpp"
#include "runtime/message.hpp"
#include "workloads/graphs.hpp"
#include "workloads/items.hpp"
#include "workloads/random_words.hpp"

namespace lanewise::workloads {
namespace {

using detail::message;
using patterns::with_index_type;
using patterns::with_value_type;

constexpr std::int64_t rows_per_task = 1024;

void check_value_type(dtype type) {
  if (std::ranges::count(patterns::sparse_value_types, type) > 0) return;
  throw type_error(message("a sparse matrix cannot hold ", name_of(type), "; use f32, f64, c64 or c128"));
}

void check_count(const char* things, std::int64_t count, dtype index_type) {
  if (count < 0) throw value_error(message("a matrix cannot have ", count, " ", things));
  if (index_type == dtype::i64 || count <= INT32_MAX) return;
  throw value_error(message("a matrix with ", count, " ", things, " is past what i32 indices count; use i64"));
}

/// One column from each of as many equal stretches of the row as it has entries.
void spread_columns(std::uint64_t key, std::int64_t columns, std::span<std::int64_t> to) {
  if (to.empty()) return;
  const std::int64_t stretch = columns / std::ssize(to);
  const std::int64_t longer = columns % std::ssize(to);  // So many have one column more.
  for (std::int64_t place = 0; place < std::ssize(to); ++place) {
    const std::uint64_t own = random_word(key, place) % (stretch + (place < longer ? 1 : 0));
    to[place] = place * stretch + std::min(place, longer) + static_cast<std::int64_t>(own);
  }
}

csr_arrays spread_matrix(std::int64_t rows, std::int64_t columns,
                         const std::function<std::int64_t(std::int64_t)>& length_of, const matrix_types& types,
                         std::uint64_t seed) {
  const std::uint64_t key = random_word(1, seed);
  return matrix_of_rows(
      rows, columns, [&](std::int64_t row) { return std::min(length_of(row), columns); },
      [&](std::int64_t row, std::span<std::int64_t> to) { spread_columns(random_word(key, row), columns, to); }, types,
      seed);
}

/// Calls `visit(point)` for a point of a grid and for its neighbours, in rising order.
template <class Visit>
void for_each_neighbour(const shape& extents, int points, std::int64_t point, const Visit& visit) {
  const std::int64_t height = extents[1];
  const std::int64_t width = extents[2];
  const std::int64_t x = point % width;
  const std::int64_t y = point / width % height;
  const std::int64_t z = point / width / height;
  for (int dz = z > 0 ? -1 : 0; dz <= (z + 1 < extents[0] ? 1 : 0); ++dz) {
    for (int dy = y > 0 ? -1 : 0; dy <= (y + 1 < height ? 1 : 0); ++dy) {
      for (int dx = x > 0 ? -1 : 0; dx <= (x + 1 < width ? 1 : 0); ++dx) {
        if (points == 27 || dz * dz + dy * dy + dx * dx <= 1) visit(point + (dz * height + dy) * width + dx);
      }
    }
  }
}

template <class T, class Index>
void set_laplacian_values(csr_arrays& matrix, int points) {
  const Index* offsets = matrix.offsets.items<Index>().data();
  const Index* columns = matrix.column_indices.items<Index>().data();
  T* values = matrix.values.items<T>().data();
  constexpr double neighbour = patterns::is_complex_value<T> ? -0.8 : -1;
  for_pieces(matrix.rows, rows_per_task, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t row = first; row < first + count; ++row) {
      for (Index at = offsets[row]; at < offsets[row + 1]; ++at) {
        values[at] = columns[at] == row ? patterns::value_of<T>(points - 1, 0)
                                        : patterns::value_of<T>(neighbour, columns[at] > row ? 0.6 : -0.6);
      }
    }
  });
}

/// Each arc as its source times 2^`scale` plus its target, in rising order.
array sorted_arcs(const edge_list& graph, int scale) {
  const context host = context::cpu();
  array arcs(host, dtype::i64, graph.sources.extents());
  const auto sources = graph.sources.items<std::int32_t>();
  const auto targets = graph.targets.items<std::int32_t>();
  const auto packed = arcs.items<std::int64_t>();
  for_pieces(arcs.size(), chunk, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t at = first; at < first + count; ++at)
      packed[at] = std::int64_t{sources[at]} << scale | targets[at];
  });
  sort(host, arcs.view(), arcs.view());
  return arcs;
}

}  // namespace

sparse_matrix csr_arrays::on(const context& ctx) const {
  return sparse_matrix::from_csr(ctx, rows, columns, offsets.view(), column_indices.view(), values.view());
}

sparse_matrix csr_arrays::borrowed() const {
  return sparse_matrix::from_csr(values.owner(), rows, columns, offsets.view(), column_indices.view(), values.view(),
                                 {.borrow = true});
}

array generate_values(dtype type, std::int64_t size, std::uint64_t seed) {
  check_value_type(type);
  array result(context::cpu(), type, {size});
  const auto fill = [key = random_word(2, seed)]<class Real>(std::span<Real> parts) {
    constexpr int bits = std::numeric_limits<Real>::digits;
    constexpr Real step = Real{1} / (std::int64_t{1} << bits);
    for_pieces(std::ssize(parts), chunk, [&](std::int64_t first, std::int64_t count) {
      for (std::int64_t at = first; at < first + count; ++at) {
        parts[at] = static_cast<Real>(static_cast<std::int64_t>(random_word(key, at)) >> (63 - bits)) * step;
      }
    });
  };
  type == dtype::f32 || type == dtype::c64 ? fill(result.items<float>()) : fill(result.items<double>());
  return result;
}

csr_arrays matrix_of_rows(std::int64_t rows, std::int64_t columns,
                          const std::function<std::int64_t(std::int64_t)>& length_of,
                          const std::function<void(std::int64_t, std::span<std::int64_t>)>& choose_columns,
                          const matrix_types& types, std::uint64_t seed) {
  check_value_type(types.value);
  check_count("rows", rows, types.index);
  check_count("columns", columns, types.index);
  const context host = context::cpu();
  array wide_offsets(host, dtype::i64, {rows + 1});
  const std::span starts = wide_offsets.items<std::int64_t>();
  starts[0] = 0;
  for_pieces(rows, rows_per_task, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t row = first; row < first + count; ++row) starts[row + 1] = length_of(row);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const std::int64_t entries = starts[rows];
  check_count("entries", entries, types.index);

  csr_arrays matrix{rows, columns, array(host, types.index, {rows + 1}), array(host, types.index, {entries}),
                    generate_values(types.value, entries, ~seed)};  // Unlike a vector with the same seed.
  with_index_type(types.index, [&]<class Index>(Index) {
    Index* offsets = matrix.offsets.items<Index>().data();
    Index* indices = matrix.column_indices.items<Index>().data();
    offsets[0] = 0;
    for_pieces(rows, rows_per_task, [&](std::int64_t first, std::int64_t count) {
      std::vector<std::int64_t> chosen;
      for (std::int64_t row = first; row < first + count; ++row) {
        offsets[row + 1] = static_cast<Index>(starts[row + 1]);
        chosen.resize(starts[row + 1] - starts[row]);
        choose_columns(row, chosen);
        std::ranges::copy(chosen, indices + starts[row]);
      }
    });
  });
  return matrix;
}

csr_arrays laplacian(const shape& extents, int points, const matrix_types& types) {
  if (extents.size() != 3 || (points != 7 && points != 27)) {
    throw value_error(message("a Laplacian takes 3 extents and 7 or 27 points, not ", extents.size(), " and ", points));
  }
  const std::int64_t side = any_view(nullptr, types.value, extents).size();
  const auto length_of = [&](std::int64_t row) {
    std::int64_t length = 0;
    for_each_neighbour(extents, points, row, [&](std::int64_t) { ++length; });
    return length;
  };
  const auto choose_columns = [&](std::int64_t row, std::span<std::int64_t> to) {
    std::size_t place = 0;
    for_each_neighbour(extents, points, row, [&](std::int64_t point) { to[place++] = point; });
  };
  csr_arrays matrix = matrix_of_rows(side, side, length_of, choose_columns, types);
  with_value_type(types.value, [&]<class T>(T) {
    with_index_type(types.index, [&]<class Index>(Index) { set_laplacian_values<T, Index>(matrix, points); });
  });
  return matrix;
}

csr_arrays rmat_matrix(int scale, int edge_factor, bool scrambled, const matrix_types& types, std::uint64_t seed) {
  array sorted = sorted_arcs(
      rmat_graph({.scale = scale, .edge_factor = edge_factor, .scrambled = scrambled, .seed = seed}), scale);
  const std::span drawn = sorted.items<std::int64_t>();
  const std::int64_t side = std::int64_t{1} << scale;
  std::vector<std::int64_t> starts(side + 1);
  std::int64_t distinct = 0;
  for (const std::int64_t arc : drawn) {
    if (distinct > 0 && drawn[distinct - 1] == arc) continue;
    drawn[distinct++] = arc;
    ++starts[(arc >> scale) + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const auto choose_columns = [&](std::int64_t row, std::span<std::int64_t> to) {
    std::ranges::transform(drawn.subspan(starts[row], to.size()), to.begin(),
                           [=](std::int64_t arc) { return arc & (side - 1); });
  };
  return matrix_of_rows(
      side, side, [&](std::int64_t row) { return starts[row + 1] - starts[row]; }, choose_columns, types, seed);
}

csr_arrays uniform_matrix(std::int64_t rows, std::int64_t columns, std::int64_t row_length, const matrix_types& types,
                          std::uint64_t seed) {
  check_count("entries in a row", row_length, dtype::i64);
  return spread_matrix(rows, columns, [=](std::int64_t) { return row_length; }, types, seed);
}

csr_arrays giant_rows_matrix(std::int64_t side, std::int64_t giants, const matrix_types& types, std::uint64_t seed) {
  const std::int64_t gap = std::max<std::int64_t>(side / std::max<std::int64_t>(giants, 1), 1);
  const auto length_of = [=](std::int64_t row) { return row % gap == gap / 2 && row / gap < giants ? side / 2 : 4; };
  return spread_matrix(side, side, length_of, types, seed);
}

csr_arrays mostly_empty_matrix(std::int64_t side, const matrix_types& types, std::uint64_t seed) {
  const auto length_of = [key = random_word(3, seed)](std::int64_t row) {
    return random_word(key, row) % 16 == 0 ? 8 : 0;
  };
  return spread_matrix(side, side, length_of, types, seed);
}

}  // namespace lanewise::workloads
