// Flag the items to keep, scan the flags, and scatter. The scan tells each kept item how many there are up to it, and
// so its place. But flags and sums go through memory, 32 bytes for each item of 4. ballots.cu keeps them in registers.
#include "patterns/select/teaching.cuh"

namespace lanewise::patterns::select::inline LANEWISE_BACKEND {
namespace {

template <class Item>
__global__ void flag_items(const Item* in, std::int64_t size, range_test<Item> keeps, std::int64_t* flags) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) flags[i] = keeps(in[i]) ? 1 : 0;
}

template <class Item>
__global__ void scatter_items(const Item* in, std::int64_t size, range_test<Item> keeps, const std::int64_t* kept_up_to,
                              Item* out, std::int64_t* count) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const Item item = in[i];
  if (keeps(item)) out[kept_up_to[i] - 1] = item;
  if (i == size - 1) *count = kept_up_to[i];
}

void solve(call& run, const problem& job) {
  const std::int64_t size = job.in.size;
  const int threads = block_size_or(job.rung, 256);
  const launch_shape grid{divide_up(size, threads), threads};
  with_arrays(run, job, [&]<class Item>(const Item* in, const range_test<Item>& keeps, Item* out) {
    auto* flags = run.scratch<std::int64_t>(size);
    launch(run, flag_items<Item>, grid, in, size, keeps, flags);
    inclusive_sum(run, flags, size);
    launch(run, scatter_items<Item>, grid, in, size, keeps, flags, out, job.count);
  });
}

}  // namespace

extern const variant<problem> flag_scan_scatter{
    .name = "flag_scan_scatter",
    .idea = "Flags the items to keep, scans the flags into places, and scatters.",
    .takes_block_size = true,
    .declines = [](const device_limits&, const problem& job) { return unmet(job); },
    .run = solve};

}  // namespace lanewise::patterns::select::inline LANEWISE_BACKEND
