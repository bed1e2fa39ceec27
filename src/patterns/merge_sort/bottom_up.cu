// Bottom up: each key is a sorted run of one, and each pass merges the runs in pairs. Early passes have many short
// merges, and late ones a few long merges that co-ranks cut up, so every pass has work for many threads. But each of
// the log2(n) passes goes through global memory. The tuned sort makes the first 14 or so on chip, and then two at a
// time.
#include "patterns/merge/teaching.cuh"
#include "patterns/merge_sort/problem.hpp"

namespace lanewise::patterns::merge_sort::inline LANEWISE_BACKEND {
namespace {

template <class Key, class Less>
__global__ void merge_neighbours(const Key* in, Key* out, std::int64_t size, std::int64_t run_length, int per_thread,
                                 Less less) {
  const std::int64_t thread = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const std::int64_t threads_per_pair = divide_up(2 * run_length, per_thread);
  const std::int64_t start = thread / threads_per_pair * 2 * run_length;
  if (start >= size) return;
  const merge::sorted<const Key*> a{in + start, smaller(run_length, size - start)};
  const merge::sorted<const Key*> b{a.keys + a.size, smaller(run_length, size - start - a.size)};
  const std::int64_t first = thread % threads_per_pair * per_thread;
  merge::merge_stretch(a, b, out + start, first, smaller(first + per_thread, a.size + b.size), less);
}

void solve(call& run, const problem& job) {
  const int threads = block_size_or(job.rung, 128);
  const int per_thread = tile_or(job.rung, 8);
  merge::with_wide_less(job.order, [&]<class Less>(Less less) {
    using key = typename Less::key;
    // The output and a spare array take turns, and the output is last.
    key* const arrays[] = {static_cast<key*>(job.out.keys), run.scratch<key>(job.size)};
    int left = doublings(job.size);
    if (arrays[left % 2] != job.in.keys) run.copy(job.in.keys, arrays[left % 2], job.size * sizeof(key));
    for (std::int64_t length = 1; length < job.size; length *= 2, --left) {
      const std::int64_t stretches = divide_up(job.size, 2 * length) * divide_up(2 * length, per_thread);
      launch(run, merge_neighbours<key, Less>, {divide_up(stretches, threads), threads}, arrays[left % 2],
             arrays[(left - 1) % 2], job.size, length, per_thread, less);
    }
  });
}

}  // namespace

extern const variant<problem> bottom_up{
    .name = "bottom_up",
    .idea = "Runs of 1, 2, 4 and so on are merged in pairs, with a pass through memory for each.",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = [](const device_limits&, const problem& job) { return merge::unmet(job); },
    .run = solve};

}  // namespace lanewise::patterns::merge_sort::inline LANEWISE_BACKEND
