// The CPU's map. Threads take pieces of the output, and go through them in blocks that fit L1. A block of an array that
// is not side by side passes through a buffer there, so that one vector loop serves every layout.
// With a transposed input they take square patches instead, so that each of its cache lines is fetched once.
#include <algorithm>

#ifdef __x86_64__
#include <immintrin.h>
#endif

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

/// After how many of `count` items they repeat, as those of a short row that is broadcast do.
std::int64_t row_period(const index_map& place, std::int64_t count) {
  return place.rank == 2 && place.strides[0] == 0 ? smaller(place.extents[1], count) : count;
}

template <class T>
const T* block_of(const placed<const T>& array, std::int64_t first, std::int64_t count, T* spare) {
  if (side_by_side(array.place, first, count)) {
    const T* items = array.first + array.place(first);
    prefetch_past(items, count);
    return items;
  }
  const std::int64_t period = row_period(array.place, count);
  const std::int64_t stride = array.place.inner_stride();
  for_each_run(array.place, first, period, [&](std::int64_t offset, std::int64_t done, std::int64_t run) {
    const T* items = array.first + offset;
    if (stride == 0) {
      // As integers, since a loop that fills with a struct is not vectorised.
      using word = std::conditional_t<narrow_float<T>, std::uint16_t, T>;
      std::fill_n(reinterpret_cast<word*>(spare + done), run, bit_copy<word>(*items));
    } else if (stride == 1) {
      std::copy_n(items, run, spare + done);
    } else {
      dense_run(items, stride, run, spare + done);
    }
  });
  for (std::int64_t done = period; done < count; done *= 2)
    std::copy_n(spare, smaller(done, count - done), spare + done);
  return spare;
}

#ifdef __x86_64__
/// The compiler does not use the instructions that convert f16. Returns how many items it did.
template <bool Multiplies>
[[gnu::target("avx2,f16c")]] std::int64_t combine_halves(const half* a, const half* b, half* out, std::int64_t count) {
  constexpr int lanes = 8;
  std::int64_t done = 0;
  for (; done + lanes <= count; done += lanes) {
    const __m256 x = _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(a + done)));
    const __m256 y = _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(b + done)));
    const __m128i results = _mm256_cvtps_ph(Multiplies ? x * y : x + y, _MM_FROUND_TO_NEAREST_INT);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + done), results);
  }
  return done;
}
#endif

template <bool Multiplies, class T>
void combine(const T* a, const T* b, T* out, std::int64_t count) {
  std::int64_t done = 0;
#ifdef __x86_64__
  if constexpr (std::is_same_v<T, half>) {
    // Every CPU with AVX2 has them.
    if (__builtin_cpu_supports("avx2")) done = combine_halves<Multiplies>(a, b, out, count);
  }
#endif
  vectorized([=] {
#pragma GCC ivdep  // Where out is an input, each item is read before it is written.
    for (std::int64_t index = done; index < count; ++index) out[index] = arithmetic{Multiplies}(a[index], b[index]);
  });
}

/// Rows of an input, each with its items side by side: where they are, or else copied, down the columns.
template <class T>
class patch {
 public:
  patch(const placed<const T>& array, std::int64_t first, std::int64_t pitch, int height, int width) {
    for (int row = 0; row < height; ++row) rows_[row] = array.first + array.place(first + row * pitch);
    const std::int64_t stride = array.place.inner_stride();
    // The runs are too short for the hardware's prefetcher.
    constexpr int line_items = cache_line_bytes / sizeof(T);
    for (int column = 0; column < width; column += stride == 1 ? line_items : 1) {
      for (int row = 0; row < height; row += stride == 1 ? 1 : line_items)
        __builtin_prefetch(rows_[row] + column * stride, 0, 2);
    }
    if (stride == 1) return;
    for (int column = 0; column < width; ++column) {
      for (int row = 0; row < height; ++row) copy_[row][column] = rows_[row][column * stride];
    }
    for (int row = 0; row < height; ++row) rows_[row] = copy_[row];
  }

  const T* operator[](int row) const { return rows_[row]; }

 private:
  const T* rows_[patch_side];
  T copy_[patch_side][patch_side + cache_line_bytes / sizeof(T)];  ///< Padded, so that a column is in many cache sets.
};

template <class T>
struct worker {
  static constexpr std::int64_t block_items = block_bytes / sizeof(T);

  arithmetic function;
  const placed<const T>& a;
  const placed<const T>& b;
  const placed<T>& out;
  bool streams;  ///< Only a dense output does.

  [[gnu::noinline]] void write_block(const T* from_a, const T* from_b, std::int64_t first, std::int64_t count) const {
    alignas(cache_line_bytes) T spare[block_items];
    const bool streamed = streams && count == block_items;
    const bool direct = !streamed && side_by_side(out.place, first, count);
    T* results = direct ? out.first + out.place(first) : spare;
    (function.multiplies ? combine<true, T> : combine<false, T>)(from_a, from_b, results, count);
    if (streamed) {
      for (std::int64_t item = 0; item < count; item += cache_line_bytes / sizeof(T)) {
        stream_line(out.first + first + item, spare + item);
      }
    } else if (!direct) {
      scatter_block(spare, out.first, out.place, first, count);
    }
  }

  void map_range(std::int64_t first, std::int64_t end) const {
    alignas(cache_line_bytes) T spare[2][block_items];
    while (first < end) {
      const int past_line = streams ? items_past_boundary(out.first + first, cache_line_bytes) : 0;
      const std::int64_t count = smaller(block_items - past_line, end - first);
      write_block(block_of(a, first, count, spare[0]), block_of(b, first, count, spare[1]), first, count);
      first += count;
    }
    if (streams) finish_streaming();
  }

  void map_patch(std::int64_t first, std::int64_t pitch, int height, int width) const {
    const patch<T> of_a(a, first, pitch, height, width);
    const patch<T> of_b(b, first, pitch, height, width);
    for (int row = 0; row < height; ++row) write_block(of_a[row], of_b[row], first + row * pitch, width);
  }
};

template <class T>
void map_arrays(const call& run, const problem& job, const placed<const T>& a, const placed<const T>& b,
                const placed<T>& out) {
  const int threads = threads_for(run, job.size);
  const bool by_patches = job.crosswise && job.columns >= patch_side / 4;
  const bool in_place = out.first == a.first || out.first == b.first;  // Its lines are in the cache already.
  const bool streams = !by_patches && !in_place && out.place.dense() && worth_streaming(run, job.size * sizeof(T));
  const worker<T> each{job.function, a, b, out, streams};
  if (!by_patches) {
    const std::int64_t piece = smaller<std::int64_t>(piece_bytes / sizeof(T), divide_up(job.size, threads));
    return for_each_piece(threads, job.size, piece,
                          [&](std::int64_t first, std::int64_t count, int) { each.map_range(first, first + count); });
  }
  const std::int64_t rows = job.size / job.columns;
  const std::int64_t per_row = divide_up(job.columns, patch_side);
  const auto side = [](std::int64_t left_over) {
    return static_cast<int>(smaller<std::int64_t>(left_over, patch_side));
  };
  for_each_task(threads, divide_up(rows, patch_side) * per_row, [&](std::int64_t task, int) {
    const std::int64_t top = task / per_row * patch_side;
    const std::int64_t left = task % per_row * patch_side;
    each.map_patch(top * job.columns + left, job.columns, side(rows - top), side(job.columns - left));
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
