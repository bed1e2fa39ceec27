// Runs the agenda's passes through memory, all in one launch.
//
// Blocks draw tickets, and each ticket is one tile of one step. A tile waits only for lower tickets, which blocks that
// are already running hold, so the kernel cannot deadlock however many of its blocks are resident.
//
// A tile is sorted by its digit in shared memory and written as one run for each digit. To learn where the runs go, it
// posts its counts on a board and adds up earlier tiles' back to one that has posted its ends, as in Onesweep (Adinets
// and Merrill). The board is a ring, so tickets go in batches that fit it, and a batch waits for the one before.
#pragma once

#include "patterns/sort/agenda.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {

/// One digit's column of the board. A word has the ticket that wrote it, so rows need no clearing between uses.
class board_column {
 public:
  __device__ explicit board_column(const workplace& work)
      : words_(work.board + threadIdx.x), row_mask_(work.board_rows - 1) {}

  __device__ void post_length(unsigned ticket, std::uint64_t length) const {
    store_relaxed(word(ticket), std::uint64_t{tag(ticket)} << value_bits | length);
  }

  __device__ void post_end(unsigned ticket, std::uint64_t end) const {
    store_relaxed(word(ticket), std::uint64_t{tag(ticket) | is_end} << value_bits | end);
  }

  /// Where the run of the ticket before this one ends. It reads `Width` rows at once, since each reading takes as long
  /// as it takes ten more tiles to start.
  template <int Width>
  __device__ std::uint64_t look_back(unsigned ticket) const {
    std::uint64_t sum = 0;
    while (true) {
      std::uint64_t seen[Width];
#pragma unroll
      for (int back = 0; back < Width; ++back) seen[back] = load_relaxed(word(ticket - 1 - back));
#pragma unroll
      for (const std::uint64_t one : seen) {
        const auto state = static_cast<unsigned>(one >> value_bits);
        if ((state & ~is_end) != tag(ticket - 1)) break;
        sum += one & ((std::uint64_t{1} << value_bits) - 1);
        if ((state & is_end) != 0) return sum;
        --ticket;
      }
    }
  }

 private:
  static constexpr int value_bits = 40;
  static constexpr unsigned is_end = 1U << 23;

  __device__ static unsigned tag(unsigned ticket) { return ticket % (1U << 22) | 1U << 22; }
  __device__ std::uint64_t* word(unsigned ticket) const { return words_ + (ticket & row_mask_) * digit_count; }

  std::uint64_t* words_;
  unsigned row_mask_;
};

template <class Key, class Policy>
class pass_block {
 public:
  static constexpr int threads = Policy::threads;
  static constexpr int rows = Policy::tile_bytes_per_thread / sizeof(rank_type<Key>);
  static constexpr int group = four_digits::count;
  static constexpr int fixed_bytes = digit_counters<threads>::bytes;

  __device__ pass_block(const problem& job, const workplace& work, const step& now, unsigned ticket)
      : job_(job), work_(work), step_(now), ticket_(ticket), counters_(dynamic_shared<unsigned>()) {}

  /// Counts the tile's digits, and unless that is all the step asks for, moves its keys. Calls `almost_done` as late as
  /// there is still work to overlap it with.
  template <class Function>
  __device__ __forceinline__ void run(const tile_span& tile, bool ties_show, Function almost_done) const {
    const stretch mine = stretch::of<threads>(tile.items);
    const Key* source = static_cast<const Key*>(work_.memory.from(step_.from).keys) + tile.begin + mine.first;
    rank_type<Key> held[rows];  // A key, and once that has been placed, its slot.
#pragma unroll
    for (int row = 0; row < rows; ++row) held[row] = row < mine.held ? source[row * warp_size] : 0;
    prefetch(tile);
    counters_.clear();

    four_digits digits[rows / group];
    find_digits(held, digits);
    mine.for_each_group<rows>([&](int index, int row) {
      digits[index] = digits[index].padded(mine.held - row);
      counters_.count(digits[index]);
    });
    const bool in_order = ties_show || needs_order(mine, held, source, digits[0]);
    __syncthreads();  // Every warp has counted.

    const unsigned padding = threadIdx.x == digit_count - 1 ? mine.rows * threads - tile.items : 0;
    const unsigned length = counters_.total() - padding;
    const bool has_digit = threadIdx.x < digit_count;
    if (step_.kind == step::task::count) {
      if (length != 0) atomicAdd(counts_of(tile), length);
      return almost_done();
    }
    const board_column board(work_);
    if (has_digit && !tile.is_first) board.post_length(ticket_, length);
    const unsigned start = counters_.scan(length);

    place_keys(mine, held, digits, in_order);
    if (job_.value_bytes > 0) {
      with_value_type(job_.value_bytes, [&]<class Value>(Value) { place_values<Value>(tile, mine, held); });
    }
    std::int64_t begin = tile.is_first ? start_in_segment(tile) : 0;
    if (has_digit && !tile.is_first) begin = board.look_back<Policy::look_back_width>(ticket_);
    if (has_digit) board.post_end(ticket_, begin + length);
    almost_done();
    __syncthreads();  // The counters have been used up, so they can make way for the shifts.
    if (has_digit) shifts()[threadIdx.x] = begin - start;
    __syncthreads();  // The tile is sorted, and the shifts are written.
    write_runs(tile.items);
  }

 private:
  __device__ Key* sorted_keys() const { return reinterpret_cast<Key*>(dynamic_shared<char>() + fixed_bytes); }

  template <class Value>
  __device__ Value* sorted_values() const {
    return reinterpret_cast<Value*>(sorted_keys() + work_.tile_items);
  }

  /// For each digit: from a slot of the sorted tile to a position in the output.
  __device__ std::int64_t* shifts() const { return dynamic_shared<std::int64_t>(); }

  __device__ unsigned long long* counts_of(const tile_span& tile) const {
    return work_.counts + std::int64_t{tile.counts_row} * digit_count + threadIdx.x;
  }

  /// Starts this tile's values, and the keys that some block will soon draw, on their way to L2.
  __device__ void prefetch(const tile_span& tile) const {
    const auto fetch = [&](const void* column, int item_bytes, std::int64_t begin) {
      const auto items = static_cast<int>(clamped<std::int64_t>(job_.size - begin, 0, work_.tile_items));
      prefetch_items<threads>(column, item_bytes, begin, items);
    };
    const columns<const void> from = work_.memory.from(step_.from);
    if (from.values != nullptr && step_.kind != step::task::count) fetch(from.values, job_.value_bytes, tile.begin);
    if (Policy::prefetch_share > 0)
      fetch(from.keys, sizeof(Key), tile.begin + std::int64_t{gridDim.x} / Policy::prefetch_share * work_.tile_items);
  }

  template <int Count>
  __device__ __forceinline__ void find_digits(const rank_type<Key> (&keys)[Count], four_digits (&digits)[Count / group]) const {
    const key_order& order = job_.order;
    const int shift = step_.place * digit_bits;
    const auto find = [&](auto rank_of, int drop) {
#pragma unroll
      for (int row = 0; row < Count; row += group) {
        digits[row / group] = four_digits::of([&](int next) { return rank_of(keys[row + next]) >> drop; });
      }
    };
    if (order.kind == key_order::rule::integer || step_.kind == step::task::copy) {
      // Four digits are inverted and masked at once.
      constexpr unsigned each_byte = 0x01010101;
      const int drop = step_.kind == step::task::copy ? 0 : order.start_bit + shift;
      const unsigned flip = static_cast<std::uint8_t>(order.flip >> drop) * each_byte;
      const unsigned mask = step_.kind == step::task::copy ? 0 : static_cast<std::uint8_t>(order.mask >> shift);
      find([](rank_type<Key> key) { return key; }, drop);
#pragma unroll
      for (four_digits& some : digits) some.bytes = (some.bytes ^ flip) & mask * each_byte;
    } else if (sizeof(Key) >= 4 && order.kind == key_order::rule::real) {
      find([&](rank_type<Key> key) { return order.of_real(key); }, shift);
    } else {
      find([&](rank_type<Key> key) { return order.select(key); }, shift);
    }
  }

  /// Where equal keys cannot be told apart, a pass need only keep the order of the passes before it. A stretch whose
  /// first and last keys tie in that has none to keep. But lanes that meet at one counter take turns, so for crowded
  /// digits the orderly way is faster too.
  __device__ bool needs_order(const stretch& mine, const rank_type<Key> (&keys)[rows], const Key* source,
                              four_digits first_digits) const {
    using rank = rank_type<Key>;
    const rank earlier_places = (rank{1} << step_.place * digit_bits) - (rank{1} << step_.first_place * digit_bits);
    const bool whole = mine.held == mine.rows;
    const Key last = whole ? source[(mine.rows - 1) * warp_size] : 0;
    const rank differences = job_.order(last) ^ uniform(job_.order(static_cast<Key>(keys[0])));
    const bool crowded = __popc(lanes_with_same_byte(first_digits[0])) > warp_size / 4;
    return __any_sync(all_lanes, !whole || crowded || (differences & earlier_places) != 0);
  }

  __device__ __forceinline__ void place_keys(const stretch& mine, rank_type<Key> (&held)[rows],
                                             const four_digits (&digits)[rows / group], bool in_order) const {
    mine.for_each_group<rows>([&](int index, int row) {
      unsigned slots[group];
      const four_digits some{opaque(digits[index].bytes)};
      in_order ? counters_.take_in_order(some, slots) : counters_.take(some, slots);
#pragma unroll
      for (int next = 0; next < group; ++next) {
        sorted_keys()[slots[next]] = static_cast<Key>(held[row + next]);
        held[row + next] = slots[next];
      }
    });
  }

  template <class Value>
  __device__ __forceinline__ void place_values(const tile_span& tile, const stretch& mine,
                                               const rank_type<Key> (&slots)[rows]) const {
    const auto* values = static_cast<const Value*>(work_.memory.from(step_.from).values);
    // A tile lies within one segment, so its positions count up.
    const std::int64_t first = values != nullptr ? tile.begin + mine.first : job_.position(tile.begin) + mine.first;
    constexpr int batch = smaller(rows, 8);
#pragma unroll
    for (int row = 0; row < rows; row += batch) {
      if (row >= mine.rows) break;
      Value loaded[batch];
#pragma unroll
      for (int next = 0; next < batch; ++next) {
        const std::int64_t index = first + (row + next) * warp_size;
        loaded[next] = values != nullptr && row + next < mine.held ? values[index] : static_cast<Value>(index);
      }
#pragma unroll
      for (int next = 0; next < batch; ++next) {
        if (row + next < mine.held) sorted_values<Value>()[static_cast<unsigned>(slots[row + next])] = loaded[next];
      }
    }
  }

  /// Where this thread's digit starts in the output. All threads call it.
  __device__ std::int64_t start_in_segment(const tile_span& tile) const {
    unsigned long long count = 0;
    if (threadIdx.x < digit_count && step_.kind == step::task::scatter) {
      count = *counts_of(tile);
      if (!job_.segments.whole()) *counts_of(tile) = 0;  // For the next place's count.
    }
    return tile.begin + static_cast<std::int64_t>(block_sum<threads>(count).before);
  }

  __device__ void write_runs(int items) const {
    const columns<void> to = work_.memory.to(step_.to);
#pragma unroll 1
    for (int first = threadIdx.x; first < items; first += group * threads) {
      const auto each_slot = [&](auto visit) {
#pragma unroll
        for (int row = 0; row < group; ++row) {
          if (first + row * threads < items) visit(row, first + row * threads);
        }
      };
      rank_type<Key> keys[group] = {};
      each_slot([&](int row, int slot) { keys[row] = sorted_keys()[slot]; });
      four_digits digits[1];
      find_digits(keys, digits);
      std::int64_t positions[group];
#pragma unroll
      for (int row = 0; row < group; ++row) positions[row] = shifts()[digits[0][row]] + first;
      each_slot([&](int row, int) { (static_cast<Key*>(to.keys) + positions[row])[row * threads] = static_cast<Key>(keys[row]); });
      if (job_.value_bytes == 0) continue;
      with_value_type(job_.value_bytes, [&]<class Value>(Value) {
        each_slot([&](int row, int slot) {
          (static_cast<Value*>(to.values) + positions[row])[row * threads] = sorted_values<Value>()[slot];
        });
      });
    }
  }

  const problem& job_;
  const workplace& work_;
  const step& step_;
  unsigned ticket_;
  digit_counters<threads> counters_;
};

/// Finds where chunk `number` starts: at the first bucket that starts in its window or after it.
template <class Key>
__device__ void cut(const problem& job, const workplace& work, const step& now, std::int64_t number) {
  agenda& plan = *work.plan;
  if (number >= plan.chunks) return;
  if (number == 0) {
    work.cuts[0] = 0;
    work.cuts[plan.chunks] = job.size;
    return;
  }
  const Key* before = static_cast<const Key*>(work.memory.from(now.from).keys) + number * plan.window - 1;
  const auto bucket_of = [&](int offset) { return job.order(before[offset]) >> now.place * digit_bits; };
  const int room = work.chunk_capacity - plan.window;
  const auto searched = static_cast<int>(smaller<std::int64_t>(room + 1, job.size - number * plan.window));
  const auto bucket = bucket_of(0);
  const int overhang = last_reached(0, searched, [&](int offset) { return bucket_of(offset) == bucket; });
  work.cuts[number] = number * plan.window + overhang;
  if (overhang > room) atomicOr(&plan.cut_fails, 1U);
}

template <class Key, class Policy>
__global__ void __launch_bounds__(Policy::threads, Policy::blocks_per_processor)
    run_agenda(const __grid_constant__ problem job, const __grid_constant__ workplace work) {
  __shared__ unsigned drawn;
  __shared__ shared_slot<step> steps[agenda::capacity];
  agenda& plan = *work.plan;
  const auto draw = [&] {
    if (threadIdx.x == 0) drawn = atomicAdd(&plan.tickets_taken, 1U);
  };
  const int step_count = plan.step_count;
  const bool ties_show = plan.ties_show;
  if (static_cast<int>(threadIdx.x) < step_count) steps[threadIdx.x].set(plan.steps[threadIdx.x]);
  draw();

  int index = 0;
  unsigned first_ticket = 0;  // Of that step.
  unsigned waited_for = 0;
  unsigned unreported = 0;
  bool after_cut = false;
  for (;; ++unreported) {
    __syncthreads();  // A ticket is drawn, and the last tile has been written.
    const unsigned ticket = drawn;
    for (; index < step_count && ticket >= steps[index].get().end_ticket; ++index) {
      first_ticket = steps[index].get().end_ticket;
      after_cut |= steps[index].get().kind == step::task::cut;
    }
    // One row of the ring is left for the last tile of the batch before.
    const unsigned number = ticket - first_ticket;
    const unsigned batch = index == step_count ? first_ticket : ticket - number % (work.board_rows - 1);
    if (batch > waited_for || index == step_count) {
      if (threadIdx.x == 0 && unreported > 0) add_release(&plan.tickets_done, unreported);
      unreported = 0;
      if (index == step_count) return;
      // Only the cut is waited for at first: if it succeeds, the tickets after it are never done.
      const auto wait_for = [&](unsigned tickets) {
        while (load_acquire(&plan.tickets_done) < tickets) {
        }
      };
      bool needless = false;
      if (threadIdx.x == 0 && after_cut) {
        wait_for(plan.cut_end_ticket);
        needless = load_acquire(&plan.cut_fails) == 0;
      }
      if (threadIdx.x == 0 && !needless) wait_for(batch);
      if (__syncthreads_or(needless) != 0) return;  // The earlier batches are written.
      waited_for = batch;
    }

    const step now = steps[index].get();
    if (now.kind == step::task::cut) {
      cut<Key>(job, work, now, std::int64_t{number} * Policy::threads + threadIdx.x);
      __syncthreads();  // The ticket has been read.
      draw();
      continue;
    }
    const std::int64_t begin = std::int64_t{number} * work.tile_items;
    const auto items = static_cast<int>(smaller<std::int64_t>(job.size - begin, work.tile_items));
    const tile_span tile = job.segments.whole() ? tile_span{begin, items, now.place, number == 0} : work.tiles[number];
    pass_block<Key, Policy>(job, work, now, ticket).run(tile, ties_show, draw);
  }
}

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
