// The first kernel of a sort, which writes the agenda: from the counts of the digits, or from the segments' lengths.
#pragma once

#include <lanewise/detail/pack.cuh>

#include <cmath>

#include "patterns/sort/agenda.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {

/// In zeroed scratch.
struct survey_totals {
  unsigned long long* counts;
  unsigned* odd_floats;  ///< Whether there is a -0.0 or a NaN.
  unsigned* arrivals;
};

/// The least and the most items between the cuts of an array.
struct window_limits {
  int least;
  int most;
};

LANEWISE_HOST_DEVICE inline int places_in(const key_order& order) { return divide_up(order.bits, digit_bits); }

/// Passes over the top few places leave buckets that fit on chip, where one more reading and writing finishes any
/// number of lower places. `commonest` has the count of the commonest digit at each place, from which the largest
/// bucket is guessed. Where the guess is wrong, the cut finds out, and passes over all the places follow.
template <class Policy>
__device__ void write_agenda(const problem& job, const workplace& work, const unsigned long long* commonest,
                             window_limits windows) {
  const auto size = static_cast<float>(job.size);
  const auto capacity = static_cast<float>(work.chunk_capacity);
  const auto with_noise = [](float count) { return count + 6 * std::sqrt(count) + 16; };
  unsigned varying = 0;
  // A key that repeats more than fits on chip stands out at every place.
  bool repeats = true;
  for (int place = 0; place < places_in(job.order); ++place) {
    varying |= unsigned{static_cast<std::int64_t>(commonest[place]) < job.size} << place;
    repeats &= static_cast<float>(commonest[place]) > with_noise(size / digit_count) + capacity / 2;
  }

  agenda& plan = *work.plan;
  const auto tiles = static_cast<unsigned>(divide_up(job.size, work.tile_items));
  unsigned top = 0;
  float bucket = size;
  float even_bucket = size;
  // A cut that fails has wasted the passes before it, so they are at most half of them.
  for (int passes = 1; !repeats && 2 * passes <= __popc(varying) && passes + 2 <= __popc(varying); ++passes) {
    const int place = 31 - __clz(varying & ~top);
    top |= 1U << place;
    bucket *= static_cast<float>(commonest[place]) / size;
    even_bucket /= digit_count;
    // Uneven places, such as those of a float's exponent, are seldom independent.
    const bool uneven = passes > 1 && bucket > 1.5F * even_bucket;
    const float room = capacity - larger(with_noise(uneven ? 2 * bucket : bucket), capacity / (uneven ? 3 : 8));
    if (room < static_cast<float>(windows.least)) continue;

    plan.window = smaller(static_cast<int>(room), windows.most);
    plan.chunks = static_cast<unsigned>(divide_up(job.size, plan.window));
    plan.cut_in = plan.add_passes(top, tiles, location::in, work.memory, false, false);
    plan.add(step::task::cut, divide_up(plan.chunks, Policy::threads), place, place, plan.cut_in, plan.cut_in);
    plan.cut_end_ticket = plan.steps[plan.step_count - 1].end_ticket;
    plan.add_passes(varying, tiles, plan.cut_in, work.memory, true, false);
    return;
  }
  plan.add_passes(larger(varying, 1U), tiles, location::in, work.memory, true, false);
}

/// Counts the digits at every place. Shared memory holds `copies` counters for each, a power of two: with 32, every
/// lane has a bank of its own.
template <class Key, class Policy>
__global__ void __launch_bounds__(Policy::survey_threads, 1)
    survey_keys(const problem job, const workplace work, const survey_totals totals, int copies,
                window_limits windows) {
  constexpr int threads = Policy::survey_threads;
  constexpr int key_places = sizeof(rank_type<Key>);
  __shared__ unsigned long long commonest[most_places];
  const int places = places_in(job.order);
  auto* counters = dynamic_shared<unsigned>();
  for (int index = threadIdx.x; index < places * digit_count * copies; index += threads) counters[index] = 0;
  work.clear_board();
  __syncthreads();  // The counters are clear.

  unsigned* my_copy = counters + (threadIdx.x & (copies - 1));
  bool odd = false;
  for_each_pack<threads, Policy::packs_in_flight>(
      static_cast<const Key*>(job.in.keys), job.size, blockIdx.x, gridDim.x, [&]<int Count>(const Key(&keys)[Count]) {
        rank_type<Key> ranks[Count];
        with_rule<Key>(job.order, [&](auto rank_of) {
#pragma unroll
          for (int item = 0; item < Count; ++item) ranks[item] = rank_of(keys[item]);
        });
        if constexpr (sizeof(Key) >= 4) {
          if (job.order.kind == key_order::rule::real) {
#pragma unroll
            for (const Key key : keys) odd |= key_order::is_odd_real(key);
          }
        }
#pragma unroll
        for (int place = 0; place < key_places; ++place) {
          if (place >= places) break;
#pragma unroll
          for (const auto rank : ranks) {
            const auto digit = static_cast<unsigned>(rank >> place * digit_bits) % digit_count;
            atomicAdd(my_copy + (place * digit_count + digit) * copies, 1U);
          }
        }
      });
  if (__syncthreads_or(odd) != 0 && threadIdx.x == 0) atomicOr(totals.odd_floats, 1U);  // Every key is counted.

  for (int index = threadIdx.x; index < places * digit_count; index += threads) {
    const unsigned total = sum_of_copies(counters, index, copies);
    if (total != 0) atomicAdd(totals.counts + index, total);
  }
  __syncthreads();  // This block's counts are added.
  if (__syncthreads_or(threadIdx.x == 0 && arrive_last(totals.arrivals, gridDim.x)) == 0) return;

  if (const int place = warp_index(); place < places) {
    unsigned long long most = 0;
#pragma unroll
    for (int digit = 0; digit < digit_count; digit += warp_size) {
      const int index = place * digit_count + digit + lane_index();
      most = larger(most, work.counts[index] = atomicExch(totals.counts + index, 0));
    }
    most = warp_greatest(most);
    if (lane_index() == 0) commonest[place] = most;
  }
  __syncthreads();  // The commonest counts are written.
  if (threadIdx.x != 0) return;
  const bool odd_floats = atomicExch(totals.odd_floats, 0) != 0;
  const bool apart = job.order.kind == key_order::rule::real ? !odd_floats : job.order.tells_all_apart;
  work.plan->start(job.value_bytes > 0 || !apart);
  write_agenda<Policy>(job, work, commonest, windows);
}

/// The first segment from `first` to `end` that starts at `index` or later.
__device__ inline std::int64_t first_segment_from(const segmentation& segments, std::int64_t first, std::int64_t end,
                                                  std::int64_t index) {
  if (segments.offsets == nullptr) return smaller(divide_up(index, segments.length), end);
  return first_reached(first, end, [&](std::int64_t segment) { return segments.offsets[segment] >= index; });
}

/// In zeroed scratch.
struct segment_totals {
  unsigned* tiles;
  unsigned* long_segments;
  unsigned* arrivals;
};

/// A warp for each window of items takes the segments that start there. All but the last of them fit on chip together.
/// The last joins them, or is a chunk by itself, or is *long*: it is then sorted by passes, and listed as tiles.
template <int Threads>
__global__ void __launch_bounds__(Threads)
    survey_segments(const problem job, const workplace work, const segment_totals totals, int window) {
  const segmentation& segments = job.segments;
  const std::int64_t number = (std::int64_t{blockIdx.x} * Threads + threadIdx.x) / warp_size;
  work.clear_board();
  if (number * window < job.size) {
    const std::int64_t first = first_segment_from(segments, 0, segments.count, number * window);
    const std::int64_t end = first_segment_from(segments, first, segments.count, (number + 1) * window);
    const auto span = [&](std::int64_t from, std::int64_t to) {
      return chunk_span{segments.start(from), from, to, static_cast<int>(segments.start(to) - segments.start(from))};
    };
    const std::int64_t last = segments.start(end) - segments.start(first) > work.chunk_capacity ? end - 1 : end;
    const std::int64_t length = segments.start(end) - segments.start(last);
    const bool is_long = length > work.chunk_capacity;
    if (lane_index() == 0) {
      work.chunks[2 * number] = span(first, last);
      work.chunks[2 * number + 1] = span(is_long ? end : last, end);
    }
    if (is_long) {
      const auto tiles = static_cast<unsigned>(divide_up(length, work.tile_items));
      const unsigned first_tile = uniform(lane_index() == 0 ? atomicAdd(totals.tiles, tiles) : 0);
      const unsigned row = uniform(lane_index() == 0 ? atomicAdd(totals.long_segments, 1U) : 0);
      for (int digit = lane_index(); digit < digit_count; digit += warp_size)
        work.counts[std::int64_t{row} * digit_count + digit] = 0;
      for (unsigned tile = lane_index(); tile < tiles; tile += warp_size) {
        const std::int64_t before = std::int64_t{tile} * work.tile_items;
        const auto items = static_cast<int>(smaller<std::int64_t>(length - before, work.tile_items));
        work.tiles[first_tile + tile] = {segments.start(last) + before, items, row, tile == 0};
      }
    }
  }
  __syncthreads();  // This block's tiles are counted.
  if (threadIdx.x != 0 || !arrive_last(totals.arrivals, gridDim.x)) return;
  atomicExch(totals.long_segments, 0);
  work.plan->start(job.value_bytes > 0 || !job.order.tells_all_apart);
  work.plan->add_passes((1U << places_in(job.order)) - 1, atomicExch(totals.tiles, 0), location::in, work.memory, true,
                        true);
}

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
