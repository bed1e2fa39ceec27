// The CPU's colour to grey. Threads take pieces of the output. A row in one of the usual layouts goes in blocks through
// two vector loops, one that sums and one that rounds, so that neither is compiled for every pair of types.
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "patterns/cpu_threads.hpp"
#include "patterns/cpu_vectors.hpp"
#include "patterns/grayscale/problem.hpp"

namespace lanewise::patterns::grayscale {
namespace {

constexpr int block_pixels = 512;
constexpr std::int64_t piece_pixels = 1 << 16;

#ifdef __x86_64__
/// One channel of the four pixels in each half.
template <int Step>
[[gnu::target("avx2")]] __m256 channel_of(__m256i pixels, int channel) {
  constexpr int upper_zeros = -256;  // A byte of the order whose top bit is set gives zero.
  const __m256i reds = _mm256_setr_epi32(0, Step, 2 * Step, 3 * Step, 0, Step, 2 * Step, 3 * Step);
  return _mm256_cvtepi32_ps(
      _mm256_shuffle_epi8(pixels, _mm256_add_epi32(reds, _mm256_set1_epi32(upper_zeros + channel))));
}

/// One shuffle picks and widens a channel of bytes, where the compiler takes many. Returns how many pixels it did.
template <class Layout>
[[gnu::target("avx2")]] int mix_bytes(mixer<float> mix, const std::uint8_t* in, int count, float* sums) {
  constexpr int step = Layout::step, lanes = 8, overreach = Layout::keeps_alpha ? 0 : 2;
  int done = 0;
  for (; done + lanes + overreach <= count; done += lanes) {
    const __m256i pixels = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(in + (done + lanes / 2) * step),
                                               reinterpret_cast<const __m128i*>(in + done * step));
    const __m256 grey = (mix.red * channel_of<step>(pixels, 0) + mix.blue * channel_of<step>(pixels, 2)) +
                        mix.green * channel_of<step>(pixels, 1);
    if constexpr (Layout::keeps_alpha) {
      const __m256 alpha = channel_of<step>(pixels, 3);
      float* pairs = sums + 2 * done;
      _mm256_storeu2_m128(pairs + 8, pairs, _mm256_unpacklo_ps(grey, alpha));
      _mm256_storeu2_m128(pairs + 12, pairs + 4, _mm256_unpackhi_ps(grey, alpha));
    } else {
      _mm256_storeu_ps(sums + done, grey);
    }
  }
  return done;
}
#endif

template <class Layout, class In>
void mix_block(const problem& job, const In* in, int count, float* sums) {
  int done = 0;
#ifdef __x86_64__
  if constexpr (sizeof(In) == 1 && Layout::step > 1) {
    if (__builtin_cpu_supports("avx2")) done = mix_bytes<Layout>(job.weights_as<float>(), in, count, sums);
  }
#endif
  vectorized([=, mix = job.weights_as<float>(), plane = job.channel_stride] {
    const std::int64_t next = Layout::step == 1 ? plane : 1;
#pragma GCC ivdep
    for (std::int64_t pixel = done; pixel < count; ++pixel) {
      const In* red = in + pixel * Layout::step;
      sums[pixel * Layout::results] = mix(red[0], red[next], red[2 * next]);
      if constexpr (Layout::keeps_alpha) sums[pixel * 2 + 1] = red[3];
    }
  });
}

/// Returns how many were clipped.
template <class Out>
unsigned round_block(const float* sums, int count, Out* out) {
  return vectorized([=] {
    unsigned clipped = 0;
    if constexpr (std::is_integral_v<Out>) {
      quick_rounding<Out> rounded;
#pragma GCC ivdep
      for (int index = 0; index < count; ++index) out[index] = static_cast<Out>(rounded(sums[index]));
      if (rounded.all_fitted()) return clipped;
    }
#pragma GCC ivdep
    for (int index = 0; index < count; ++index) out[index] = to_pixel<Out>(sums[index], clipped);
    return clipped;
  });
}

/// Converts `count` pixels of one row. Returns how many results were clipped.
template <class In, class Out>
unsigned convert_run(const problem& job, const In* in, Out* out, int count) {
  unsigned clipped = 0;
  if constexpr (std::is_same_v<sum_of<In, Out>, float>) {
    const bool done = with_row_layout(job, [&]<class Layout>(Layout) {
      alignas(cache_line_bytes) float sums[block_pixels * Layout::results];
      for (int first = 0; first < count; first += block_pixels) {
        const int pixels = smaller(block_pixels, count - first);
        prefetch_past(in + first * Layout::step, pixels * Layout::step);
        mix_block<Layout>(job, in + first * Layout::step, pixels, sums);
        clipped += round_block(sums, pixels * Layout::results, out + first * Layout::results);
      }
    });
    if (done) return clipped;
  }
  const problem own = job;  // No store can change a copy, so its members stay in registers.
  const std::int64_t in_step = job.in.place.inner_stride(), out_step = job.out.place.inner_stride();
  for (int pixel = 0; pixel < count; ++pixel) clipped += own.convert(in + pixel * in_step, out + pixel * out_step);
  return clipped;
}

/// The same for the pixels from `first` up to `end`.
unsigned convert_piece(const problem& job, std::int64_t first, std::int64_t end) {
  unsigned clipped = 0;
  job.with_types([&]<class In, class Out>(In, Out) {
    while (first < end) {
      const auto count = static_cast<int>(smaller(end - first, job.columns - first % job.columns));
      clipped += convert_run(job, static_cast<const In*>(job.in.first) + job.in.place(first),
                             static_cast<Out*>(job.out.first) + job.out.place(first), count);
      first += count;
    }
  });
  return clipped;
}

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  const int threads = threads_for(run, job.size);
  std::atomic<std::uint64_t> clipped = 0;
  for_each_piece(
      threads, job.size, smaller(piece_pixels, divide_up(job.size, threads)),
      [&](std::int64_t first, std::int64_t count, int) { clipped += convert_piece(job, first, first + count); });
  if (job.clipped != nullptr) *job.clipped = clipped;
}

}  // namespace

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Threads run vector loops over blocks of pixels.",
                                  .improves_on = "reference",
                                  .run = solve};

}  // namespace lanewise::patterns::grayscale
