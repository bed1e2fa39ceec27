// One bit a pass: flag the keys whose bit is 1, scan the flags, and scatter. The scan tells each key how many ones come
// before it, and so its place: zeros go first and ones after, each in their order. But the flags go through memory, so
// a pass moves 44 bytes for each key of 4. one_kernel.cu keeps them in registers.
#include "patterns/sort/teaching.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
namespace {

/// There is one flag more than there are keys, where the scan leaves the total.
__global__ void flag_ones(const unsigned* keys, std::int64_t size, digit_rule<1> bit_of, counter* flags) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i <= size) flags[i] = i < size ? bit_of(keys[i]) : 0;
}

__global__ void scatter_by_bit(const unsigned* keys, std::int64_t size, digit_rule<1> bit_of,
                               const counter* ones_before, unsigned* out) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const unsigned key = keys[i];
  const counter zeros = size - ones_before[size];
  const counter before = ones_before[i];
  out[bit_of(key) == 1 ? zeros + before : i - before] = key;
}

void solve(call& run, const problem& job) {
  const int threads = threads_to_hold(job, 256);
  const launch_shape grid{divide_up(job.size + 1, threads), threads};
  auto* flags = run.scratch<counter>(job.size + 1);
  for_each_pass<1>(run, job, [&](const unsigned* from, unsigned* to, const digit_rule<1>& bit_of) {
    launch(run, flag_ones, grid, from, job.size, bit_of, flags);
    exclusive_sum(run, flags, job.size + 1);
    launch(run, scatter_by_bit, grid, from, job.size, bit_of, flags, to);
  });
}

}  // namespace

extern const variant<problem> one_bit{.name = "one_bit",
                                      .idea = "A pass for each bit: flag the ones, scan the flags, and scatter.",
                                      .takes_block_size = true,
                                      .declines = [](const device_limits&, const problem& job) { return unmet(job); },
                                      .run = solve};

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
