// Each edge is a function of the seed and its index, so threads need no shared state.
#include "workloads/graphs.hpp"

#include <lanewise/detail/bits.hpp>
#include <lanewise/error.hpp>
#include <lanewise/graph.hpp>

#include <algorithm>
#include <cmath>

#include "runtime/message.hpp"
#include "workloads/items.hpp"
#include "workloads/random_words.hpp"

namespace lanewise::workloads {
namespace {

using detail::message;

constexpr std::int64_t max_edge_factor = 1 << 20;

void check_range(const char* generator, const char* name, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value >= least && value <= most) return;
  throw value_error(message(generator, ": ", name, " is ", value, "; it must be from ", least, " to ", most));
}

void check_chance(const char* generator, const char* name, double chance) {
  constexpr double rounding = 1e-12;  // Of a sum such as 0.34 + 0.56 + 0.1.
  if (chance >= 0 && chance <= 1 + rounding) return;
  throw value_error(message(generator, ": ", name, " is ", chance, "; it is a chance, so it must be from 0 to 1"));
}

/// A draw of that many bits is below this with the given chance.
std::int64_t threshold_of(double chance, int bits) { return std::llround(std::ldexp(chance, bits)); }

/// Picks quarters with 16 random bits each.
class quarter_picker {
 public:
  static constexpr int draw_bits = 16;
  static constexpr int draws_per_word = 64 / draw_bits;
  static constexpr int words_per_edge = 8;
  static constexpr int batch = 256;

  explicit quarter_picker(const rmat_options& options)
      : scale_(options.scale),
        past_a_(threshold_of(options.a, draw_bits)),
        past_b_(threshold_of(options.a + options.b, draw_bits)),
        past_c_(threshold_of(options.a + options.b + options.c, draw_bits)) {}

  /// Up to `batch` edges descend together, so that the inner loop runs on vectors.
  void pick(word key, std::int64_t first, int count, std::int32_t* rows, std::int32_t* columns) const {
    std::fill_n(rows, count, 0);
    std::fill_n(columns, count, 0);
    word words[batch];
    for (int level = 0; level < scale_; ++level) {
      if (level % draws_per_word == 0) {
        for (int edge = 0; edge < count; ++edge) {
          words[edge] = random_word(key, (first + edge) * words_per_edge + level / draws_per_word);
        }
      }
      const int shift = level % draws_per_word * draw_bits;
#pragma omp simd
      for (int edge = 0; edge < count; ++edge) {
        const auto draw = static_cast<std::int32_t>(words[edge] >> shift) & 0xffff;
        const std::int32_t bottom = draw >= past_b_;
        rows[edge] = 2 * rows[edge] + bottom;
        columns[edge] = 2 * columns[edge] + ((draw >= past_a_) - bottom + (draw >= past_c_));
      }
    }
  }

 private:
  int scale_;
  std::int32_t past_a_;
  std::int32_t past_b_;
  std::int32_t past_c_;
};

}  // namespace

edge_list::edge_list(std::int64_t vertex_count, std::int64_t edges)
    : vertices(vertex_count),
      sources(context::cpu(), dtype::i32, {edges}),
      targets(context::cpu(), dtype::i32, {edges}) {}

edge_list rmat_graph(const rmat_options& options) {
  check_range("rmat", "scale", options.scale, 0, 30);
  check_range("rmat", "edge_factor", options.edge_factor, 0, max_edge_factor);
  check_chance("rmat", "a", options.a);
  check_chance("rmat", "b", options.b);
  check_chance("rmat", "c", options.c);
  check_chance("rmat", "a + b + c", options.a + options.b + options.c);

  edge_list result(std::int64_t{1} << options.scale, options.edge_factor << options.scale);
  const word key = random_word(0, options.seed);
  const quarter_picker picker(options);
  const permutation scramble(key, std::max(options.scale, 1));
  for_pieces(result.sources.size(), chunk, [&](std::int64_t first, std::int64_t count) {
    const std::span sources = result.sources.items<std::int32_t>().subspan(first, count);
    const std::span targets = result.targets.items<std::int32_t>().subspan(first, count);
    for (std::int64_t done = 0; done < count; done += quarter_picker::batch) {
      const auto now = static_cast<int>(std::min<std::int64_t>(count - done, quarter_picker::batch));
      picker.pick(key, first + done, now, &sources[done], &targets[done]);
    }
    if (!options.scrambled || options.scale == 0) return;
    for (const std::span ends : {sources, targets}) std::ranges::transform(ends, ends.begin(), scramble);
  });
  return result;
}

edge_list small_world_graph(const small_world_options& options) {
  check_range("small_world", "vertices", options.vertices, 1, max_vertices);
  check_range("small_world", "edge_factor", options.edge_factor, 0, std::min(options.vertices - 1, max_edge_factor));
  check_chance("small_world", "rewired", options.rewired);

  edge_list result(options.vertices, options.vertices * options.edge_factor);
  const std::span sources = result.sources.items<std::int32_t>();
  const std::span targets = result.targets.items<std::int32_t>();
  const word key = random_word(0, options.seed);
  const word threshold = threshold_of(options.rewired, 32);
  for_pieces(result.sources.size(), chunk, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t edge = first; edge < first + count; ++edge) {
      const std::int64_t source = edge / options.edge_factor;
      const bool rewired = random_word(key, 2 * edge) >> 32 < threshold;
      const word passed = rewired ? detail::multiply_high(random_word(key, 2 * edge + 1), options.vertices - 1)
                                  : edge % options.edge_factor;
      sources[edge] = static_cast<std::int32_t>(source);
      targets[edge] = static_cast<std::int32_t>((source + 1 + passed) % options.vertices);
    }
  });
  return result;
}

edge_list grid_graph(std::int64_t rows, std::int64_t columns) {
  check_range("grid", "rows", rows, 1, max_vertices);
  check_range("grid", "columns", columns, 1, max_vertices);
  check_range("grid", "rows * columns", rows * columns, 1, max_vertices);

  const std::int64_t across = rows * (columns - 1);
  edge_list result(rows * columns, across + (rows - 1) * columns);
  const std::span sources = result.sources.items<std::int32_t>();
  const std::span targets = result.targets.items<std::int32_t>();
  for_pieces(result.sources.size(), chunk, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t edge = first; edge < first + count; ++edge) {
      const std::int64_t source = edge < across ? edge + edge / (columns - 1) : edge - across;
      sources[edge] = static_cast<std::int32_t>(source);
      targets[edge] = static_cast<std::int32_t>(source + (edge < across ? 1 : columns));
    }
  });
  return result;
}

}  // namespace lanewise::workloads
