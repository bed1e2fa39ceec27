// The CPU's map. Threads take pieces of the output, and go through them in blocks that fit L1. A block of an array that
// is not side by side passes through a buffer there, so that one vector loop serves every layout.
#include "patterns/cpu_lines.hpp"
#include "patterns/cpu_threads.hpp"
#include "patterns/cpu_vectors.hpp"
#include "patterns/map/problem.hpp"

namespace lanewise::patterns::map {
namespace {

constexpr int block_bytes = 1024;
constexpr int piece_bytes = 256 << 10;
constexpr int patch_side = 64;

/// Whether these items are neighbours in memory.
bool side_by_side(const index_map& place, std::int64_t first, std::int64_t count) {
  const std::int64_t length = place.extents[place.rank - 1];
  return place.inner_stride() == 1 && (place.rank == 1 || first % length + count <= length);
}

template <class T>
const T* block_of(const placed<const T>& array, std::int64_t first, std::int64_t count, T* spare) {
  if (!side_by_side(array.place, first, count)) return dense_block(array.first, array.place, first, count, spare);
  const T* items = array.first + array.place(first);
  prefetch_past(items, count);
  return items;
}

template <bool Multiplies, class T>
void combine(const T* a, const T* b, T* out, std::int64_t count) {
  vectorized([=] {
#pragma GCC ivdep  // Where out is an input, each item is read before it is written.
    for (std::int64_t index = 0; index < count; ++index) out[index] = arithmetic{Multiplies}(a[index], b[index]);
  });
}

template <class T>
struct worker {
  static constexpr std::int64_t block_items = block_bytes / sizeof(T);

  arithmetic function;
  const placed<const T>& a;
  const placed<const T>& b;
  const placed<T>& out;
  bool streams;  ///< Only a dense output does.

  void map_block(std::int64_t first, std::int64_t count) const {
    alignas(cache_line_bytes) T spare[3][block_items];
    const bool streamed = streams && count == block_items;
    const bool direct = !streamed && side_by_side(out.place, first, count);
    (function.multiplies ? combine<true, T>
                         : combine<false, T>)(block_of(a, first, count, spare[0]), block_of(b, first, count, spare[1]),
                                              direct ? out.first + out.place(first) : spare[2], count);
    if (streamed) {
      for (std::int64_t item = 0; item < count; item += cache_line_bytes / sizeof(T)) {
        stream_line(out.first + first + item, spare[2] + item);
      }
    } else if (!direct) {
      scatter_block(spare[2], out.first, out.place, first, count);
    }
  }

  [[gnu::noinline]] void map_range(std::int64_t first, std::int64_t end) const {
    while (first < end) {
      const int past_line = streams ? items_past_boundary(out.first + first, cache_line_bytes) : 0;
      const std::int64_t count = smaller(block_items - past_line, end - first);
      map_block(first, count);
      first += count;
    }
    if (streams) finish_streaming();
  }
};

template <class T>
void map_arrays(const call& run, const problem& job, const placed<const T>& a, const placed<const T>& b,
                const placed<T>& out) {
  const int threads = threads_for(run, job.size);
  const bool by_patches = job.crosswise && job.columns > patch_side;
  const bool in_place = out.first == a.first || out.first == b.first;  // Its lines are in the cache already.
  const bool streams = !by_patches && !in_place && out.place.dense() && worth_streaming(run, job.size * sizeof(T));
  const worker<T> each{job.function, a, b, out, streams};
  if (!by_patches) {
    const std::int64_t piece = smaller<std::int64_t>(piece_bytes / sizeof(T), divide_up(job.size, threads));
    return for_each_piece(threads, job.size, piece,
                          [&](std::int64_t first, std::int64_t count, int) { each.map_range(first, first + count); });
  }
  // The lines of a transposed input stay in the cache from one row of a patch to the next.
  const std::int64_t rows = job.size / job.columns;
  const std::int64_t per_row = divide_up(job.columns, patch_side);
  for_each_task(threads, divide_up(rows, patch_side) * per_row, [&](std::int64_t patch, int) {
    const std::int64_t top = patch / per_row * patch_side;
    const std::int64_t left = patch % per_row * patch_side;
    const std::int64_t right = smaller(left + patch_side, job.columns);
    for (std::int64_t row = top; row < smaller(top + patch_side, rows); ++row) {
      each.map_range(row * job.columns + left, row * job.columns + right);
    }
  });
}

void solve(call& run, const problem& job) {
  if (run.sizing() || job.size == 0) return;
  job.with_arrays([&](const auto& a, const auto& b, const auto& out) { map_arrays(run, job, a, b, out); });
}

}  // namespace

extern const variant<problem> cpu{
    .name = "tuned",
    .idea = "Threads run a vector loop over blocks, and stream a large result past the cache.",
    .improves_on = "reference",
    .run = solve};

}  // namespace lanewise::patterns::map
