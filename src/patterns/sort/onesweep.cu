// Onesweep, after Adinets and Merrill: one read counts the digits of all four passes, and each pass is one kernel. A
// warp ranks its keys by 8 bits at once with ballots, and a thread for each digit looks back for that digit's count in
// earlier tiles. Keys cross memory 9 times, where coarsened.cu needs 24. What limits it now is the ranking, at eight
// ballots for each key, and a block that has nothing to do while it loads or looks back.
#include "patterns/sort/one_kernel.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
namespace {

constexpr int digit_bits = 8;
constexpr unsigned radix = 1 << digit_bits;
constexpr int most_keys_each = 16;  ///< They wait in registers.

struct ledger {
  unsigned* next_number;
  std::uint64_t* words;   ///< For each tile and each digit, what is published of its count.
  const counter* starts;  ///< For each digit, the keys with a lower one, plus `size` for each earlier pass.
};

/// How many of the warp's keys so far have this digit. Each lane calls it with one more, and `counts` is the warp's.
__device__ unsigned rank_in_warp(unsigned digit, unsigned* counts) {
  unsigned peers = all_lanes;
#pragma unroll
  for (int bit = 0; bit < digit_bits; ++bit) {
    const bool is_one = opaque(digit & 1U << bit) != 0;  // Or nvcc tests each bit twice.
    peers &= __ballot_sync(all_lanes, is_one) ^ (is_one ? 0 : all_lanes);
  }
  const int leader = 31 - __clz(peers);
  const unsigned rank = votes_before(peers);
  unsigned earlier = 0;
  if (lane_index() == leader) earlier = atomicAdd(&counts[digit], rank + 1);
  return __shfl_sync(all_lanes, earlier, leader) + rank;
}

/// Where the output has this tile's first key with this digit.
__device__ std::uint64_t look_back(const ledger& book, std::int64_t number, unsigned digit, std::uint64_t start) {
  std::uint64_t sum = 0;
  for (std::int64_t other = number - 1; other >= 0; --other) {
    const published seen = wait_for(&book.words[other * radix + digit]);
    sum += seen.count;
    if (seen.running) return sum;
  }
  return start + sum;
}

__global__ void __launch_bounds__(most_threads) sweep(const unsigned* keys, std::int64_t size, unsigned keys_each,
                                                      digit_rule<digit_bits> digit_of, ledger book, unsigned* out) {
  const unsigned t = threadIdx.x;
  const unsigned warps = blockDim.x / warp_size;
  const unsigned length = blockDim.x * keys_each;
  unsigned* counts = dynamic_shared<unsigned>();  // For each warp and each digit.
  unsigned* warp_counts = counts + warp_index() * radix;
  unsigned* tile = counts + warps * radix;
  __shared__ std::uint64_t distances[radix];  // From the tile to the output, for each digit.
  __shared__ unsigned taken_number;

  // Numbers go out as blocks start, so a block waits only for blocks that are running.
  if (t == 0) taken_number = atomicAdd(book.next_number, 1U);
#pragma unroll
  for (unsigned i = 0; i < radix; i += warp_size) warp_counts[i + lane_index()] = 0;
  __syncthreads();  // The block's number is written, and the counts are cleared.
  const std::int64_t number = uniform(taken_number);
  const unsigned count = smaller<std::int64_t>(size - number * length, length);

  // 1. Each warp takes rows of 32 keys, and ranks them. Lanes past the end take the last digit, and so the last places.
  const unsigned first = uniform(warp_index()) * keys_each * warp_size;
  const unsigned rows = first < count ? smaller(divide_up(count - first, warp_size), keys_each) : 0;
  const unsigned own_first = first + lane_index();
  const unsigned* own_keys = keys + number * length + smaller(own_first, count);
  unsigned held[most_keys_each];
  unsigned ranks[most_keys_each];  // Each with its key's digit below it.
#pragma unroll
  for (unsigned row = 0; row < most_keys_each; ++row) {
    held[row] = row < rows && own_first + row * warp_size < count ? own_keys[row * warp_size] : 0;
  }
#pragma unroll
  for (unsigned row = 0; row < most_keys_each; ++row) {
    if (row == rows) break;
    const unsigned digit = digit_of(held[row]) | (own_first + row * warp_size < count ? 0 : radix - 1);
    ranks[row] = rank_in_warp(digit, warp_counts) * radix + digit;
  }
  __syncthreads();  // Every warp has counted its keys.

  // 2. Thread t has digit t. It publishes the tile's count, and turns each warp's into that warp's place in the tile.
  unsigned total = 0;
  if (t < radix) {
    for (unsigned warp = 0; warp < warps; ++warp) total += counts[warp * radix + t];
    publish(&book.words[number * radix + t], own_count, total);
  }
  const unsigned run_start = sum_in_block(total).before;
  if (t < radix) {
    for (unsigned warp = 0, place = run_start; warp < warps; ++warp) {
      const unsigned in_warp = counts[warp * radix + t];
      counts[warp * radix + t] = place;
      place += in_warp;
    }
  }
  __syncthreads();  // Every warp's places are written.

  // 3. The keys go to their places in the tile. That gives earlier tiles time to publish before the look back.
#pragma unroll
  for (unsigned row = 0; row < most_keys_each; ++row) {
    if (row == rows) break;
    tile[warp_counts[ranks[row] % radix] + ranks[row] / radix] = held[row];
  }
  if (t < radix) {
    const std::uint64_t place = look_back(book, number, t, book.starts[t] - digit_of.pass * size);
    publish(&book.words[number * radix + t], running_count, place + total);
    distances[t] = place - run_start;
  }
  __syncthreads();  // The tile is sorted, and each run's distance is written.

#pragma unroll 4
  for (unsigned i = t; i < count; i += blockDim.x) {
    const unsigned key = tile[i];
    out[distances[digit_of(key)] + i] = key;
  }
}

struct tile_shape {
  int threads;
  int keys_each;

  explicit tile_shape(const problem& job) {
    keys_each = tile_or(job.rung, job.rung.block_size > 512 ? 7 : most_keys_each);
    threads = block_size_or(job.rung, job.size > std::int64_t{radix} * keys_each ? 2 * radix : radix);
  }

  /// The tile, and each warp's counts.
  std::int64_t shared_words() const { return std::int64_t{threads} * (keys_each + std::int64_t{radix / warp_size}); }
};

const char* declines(const device_limits& limits, const problem& job) {
  const tile_shape shape(job);
  constexpr int distance_words = 2 * radix;
  return unmet(
      job, has_whole_warps(job),
      requirement{shape.threads >= int{radix}, "it takes a block size of 256 or more, a thread for each digit"},
      requirement{shape.keys_each <= most_keys_each, "it takes a tile of 1 to 16, which stays in registers"},
      requirement{fits_shared_memory(limits, shape.shared_words() + distance_words, sizeof(unsigned)),
                  "it takes a block size times (tile + 8) that fits in shared memory, which holds at least "
                  "15,000"});
}

void solve(call& run, const problem& job) {
  const tile_shape shape(job);
  const launch_shape grid{divide_up(job.size, shape.threads * shape.keys_each), shape.threads,
                          bytes_of<unsigned>(static_cast<int>(shape.shared_words()))};
  constexpr int most_passes = 32 / digit_bits;
  counter* starts = find_totals<digit_bits>(run, job);
  exclusive_sum(run, starts, most_passes * radix);
  auto* next_numbers = cleared_scratch<unsigned>(run, most_passes);
  auto* words = run.scratch<std::uint64_t>(grid.blocks * radix);
  for_each_pass<digit_bits>(run, job, [&](const unsigned* from, unsigned* to, const digit_rule<digit_bits>& digit_of) {
    run.zero(words, grid.blocks * radix * sizeof(std::uint64_t));
    const ledger book{next_numbers + digit_of.pass, words, starts + digit_of.pass * radix};
    launch(run, sweep, grid, from, job.size, shape.keys_each, digit_of, book, to);
  });
}

}  // namespace

extern const variant<problem> onesweep{
    .name = "onesweep",
    .idea = "One read counts every digit; then a kernel for each 8 bits ranks by ballots and looks back.",
    .improves_on = "coarsened",
    .takes_block_size = true,
    .takes_tile = true,
    .declines = declines,
    .run = solve};

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
