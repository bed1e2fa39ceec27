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
  static_assert(rows * threads < 1 << 16);

  __device__ pass_block(const problem& job, const workplace& work, const step& now, unsigned ticket)
      : job_(job), work_(work), step_(now), ticket_(ticket), counters_(dynamic_shared<unsigned>()) {}

  /// Counts the tile's digits, and unless that is all the step asks for, moves its keys. Returns `draw()`, which
  /// is called as late as there is still work to overlap it with.
  template <class Function>
  __device__ __forceinline__ unsigned run(const tile_span& tile, bool ties_show, Function draw) const {
    const stretch mine = stretch::of<threads>(tile.items);
    const Key* source = static_cast<const Key*>(work_.memory.from(step_.from).keys) + tile.begin + mine.first;
    rank_type<Key> held[rows] = {};
    const bool whole = tile.items == mine.rows * threads;
    if (whole) {
      mine.for_each_group<rows>([&](int, int first) {
#pragma unroll
        for (int row = first; row < first + group; ++row) held[row] = source[row * warp_size];
      });
    } else {
#pragma unroll
      for (int row = 0; row < rows; ++row) held[row] = row < mine.held ? source[row * warp_size] : 0;
    }
    // For whichever block draws that tile. Much further ahead, and L2 would lose it again.
    prefetch(work_.memory.from(step_.from).keys, sizeof(Key),
             tile.begin + std::int64_t{gridDim.x / Policy::prefetch_share} * work_.tile_items);
    counters_.clear();

    four_digits digits[rows / group];
    find_digits(held, digits);
    if (!whole)
      mine.for_each_group<rows>([&](int index, int row) { digits[index] = digits[index].padded(mine.held - row); });
    mine.for_each_group<rows>([&](int index, int) { counters_.count(digits[index]); });
    // Lanes that meet at one counter take turns, so for crowded digits the orderly way is faster too.
    const bool crowded = __any_sync(all_lanes, __popc(__match_any_sync(all_lanes, digits[0][0])) > warp_size / 4);
    const manner way = crowded                                                  ? manner::crowded
                       : ties_show || !whole || needs_order(mine, held, source) ? manner::in_order
                                                                                : manner::any;
    __syncthreads();  // Every warp has counted.

    const unsigned padding = threadIdx.x == digit_count - 1 ? mine.rows * threads - tile.items : 0;
    const unsigned length = counters_.total() - padding;
    const bool has_digit = threadIdx.x < digit_count;
    if (step_.kind == step::task::count) {
      if (length != 0) atomicAdd(counts_of(tile), length);
      return draw();
    }
    const board_column board(work_);
    if (has_digit && !tile.is_first) board.post_length(ticket_, length);
    const unsigned start = counters_.scan(length);

    place_keys(mine, held, digits, way);
    std::int64_t begin = tile.is_first ? start_in_segment(tile) : 0;
    if (has_digit && !tile.is_first) begin = board.look_back<Policy::look_back_width>(ticket_);
    if (has_digit) board.post_end(ticket_, begin + length);
    __syncthreads();  // The tile is sorted, and the counters can make way for the runs.
    if (has_digit) list_run(begin, start, length);
    __syncthreads();  // The runs are listed.
    const columns<void> to = work_.memory.to(step_.to);
    if (job_.value_bytes == 0) {
      const unsigned next_ticket = draw();
      write_runs(static_cast<Key*>(to.keys));
      return next_ticket;
    }

    // The values take the keys' room in their turn, so that tiles of pairs are as long, and so are their runs.
    prefetch(work_.memory.from(step_.from).values, job_.value_bytes, tile.begin);
    write_runs(static_cast<Key*>(to.keys));
    unsigned next_ticket = 0;
    with_value_type(job_.value_bytes, [&]<class Value>(Value) {
      place_values<Value>(tile, mine, held);
      next_ticket = draw();
      write_runs(static_cast<Value*>(to.values));
    });
    return next_ticket;
  }

 private:
  enum class manner : std::uint8_t { any, in_order, crowded };

  /// A digit's keys, with up to 31 places before them so that it starts on a multiple of 32 in the output. Memory is
  /// slow to take part of a sector, and this way only a run's two ends are such parts.
  struct alignas(16) digit_run {
    std::int64_t begin;  ///< In the output.
    int start;           ///< In the sorted tile.
    std::uint16_t lead;
    std::uint16_t length;
  };

  template <class T>
  __device__ static T* sorted() {
    return reinterpret_cast<T*>(dynamic_shared<char>() + fixed_bytes);
  }

  __device__ digit_run* runs() const { return dynamic_shared<digit_run>(); }

  /// A bit for each run that is too long to leave to one warp.
  __device__ unsigned* long_runs() const { return reinterpret_cast<unsigned*>(runs() + digit_count); }

  __device__ unsigned long long* counts_of(const tile_span& tile) const {
    return work_.counts + std::int64_t{tile.counts_row} * digit_count + threadIdx.x;
  }

  __device__ void prefetch(const void* column, int item_bytes, std::int64_t begin) const {
    const auto items = static_cast<int>(clamped<std::int64_t>(job_.size - begin, 0, work_.tile_items));
    if (column != nullptr) prefetch_items<threads>(column, item_bytes, begin, items);
  }

  template <int Count>
  __device__ __forceinline__ void find_digits(const rank_type<Key> (&keys)[Count],
                                              four_digits (&digits)[Count / group]) const {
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
  /// first and last keys tie in that has none to keep.
  __device__ bool needs_order(const stretch& mine, const rank_type<Key> (&keys)[rows], const Key* source) const {
    using rank = rank_type<Key>;
    const rank earlier_places = (rank{1} << step_.place * digit_bits) - (rank{1} << step_.first_place * digit_bits);
    const rank last = job_.order(source[(mine.rows - 1) * warp_size]);
    return __any_sync(all_lanes, ((last ^ uniform(job_.order(static_cast<Key>(keys[0])))) & earlier_places) != 0);
  }

  /// Leaves each group's four slots in its first two registers.
  __device__ __forceinline__ void place_keys(const stretch& mine, rank_type<Key> (&held)[rows],
                                             const four_digits (&digits)[rows / group], manner way) const {
    mine.for_each_group<rows>([&](int index, int row) {
      unsigned slots[group] = {};
      const four_digits some{opaque(digits[index].bytes)};
      if (way == manner::any) counters_.take(some, slots);
      if (way == manner::in_order) counters_.take_in_order(some, slots);
      if (way == manner::crowded) counters_.template take_in_order<true>(some, slots);
#pragma unroll
      for (int next = 0; next < group; ++next) sorted<Key>()[slots[next]] = static_cast<Key>(held[row + next]);
      held[row] = opaque(slots[0] | slots[1] << 16);
      held[row + 1] = opaque(slots[2] | slots[3] << 16);
    });
  }

  template <class Value>
  __device__ __forceinline__ void place_values(const tile_span& tile, const stretch& mine,
                                               const rank_type<Key> (&slot_pairs)[rows]) const {
    const auto* values = static_cast<const Value*>(work_.memory.from(step_.from).values);
    constexpr int batch = smaller<int>(rows, Policy::value_bytes_in_flight / larger<int>(sizeof(Value), 4));
    // A tile lies within one segment, so its positions count up.
    const std::int64_t first = (values != nullptr ? tile.begin : job_.position(tile.begin)) + mine.first;
#pragma unroll
    for (int row = 0; row < rows; row += batch) {
      if (row >= mine.rows) break;
      Value loaded[batch];
      const auto load = [&](auto value_at) {
#pragma unroll
        for (int next = 0; next < batch; ++next) loaded[next] = value_at(row + next);
      };
      if (values == nullptr) {
        load([&](int at) { return static_cast<Value>(first + at * warp_size); });
      } else if (row + batch <= mine.held) {
        load([&](int at) { return (values + first)[at * warp_size]; });
      } else {
        load([&](int at) { return at < mine.held ? (values + first)[at * warp_size] : 0; });
      }
      if (row == 0) __syncthreads();  // The keys have been written out.
#pragma unroll
      for (int next = 0; next < batch && row + next < rows; ++next) {
        const unsigned slot =
            opaque(static_cast<unsigned>(slot_pairs[row + next / group * group + next % group / 2])) >> next % 2 * 16 &
            0xffff;
        if (row + next / group * group < mine.rows) sorted<Value>()[slot] = loaded[next];
      }
    }
    __syncthreads();  // The values are sorted.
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

  __device__ void list_run(std::int64_t begin, unsigned start, unsigned length) const {
    const auto lead = static_cast<std::uint16_t>(begin & (warp_size - 1));
    runs()[threadIdx.x] = {begin - lead, static_cast<int>(start) - lead, lead, static_cast<std::uint16_t>(length)};
    const unsigned long_ones = __ballot_sync(all_lanes, length > threads);
    if (lane_index() == 0) long_runs()[warp_index()] = long_ones;
  }

  /// A team of `Lanes` copies `Steps` items each, from item `first` of the run on.
  template <int Lanes, int Steps, class T>
  __device__ __forceinline__ static void copy_steps(const digit_run& one, int first, T* out) {
    const T* from = sorted<T>() + one.start + first;
    T* to = out + one.begin + first;
    T items[Steps] = {};
    bool inside[Steps];
#pragma unroll
    for (int next = 0; next < Steps; ++next) {
      inside[next] = static_cast<unsigned>(first - one.lead + next * Lanes) < one.length;
      if (inside[next]) items[next] = from[next * Lanes];
    }
#pragma unroll
    for (int next = 0; next < Steps; ++next) {
      if (inside[next]) to[next * Lanes] = items[next];
    }
  }

  template <class T>
  __device__ __forceinline__ void write_runs(T* out) const {
    constexpr int warps = threads / warp_size;
    constexpr int steps = divide_up(rows * threads / digit_count, warp_size) + 1;  // Enough for most runs.
    const int warp = uniform(warp_index());
#pragma unroll 2
    for (int turn = 0; turn < digit_count / warps; ++turn) {
      // Staggered, so that digits with a common factor do not all fall to one warp.
      const digit_run one = runs()[turn * warps + (warp + turn) % unsigned{warps}];
      copy_steps<warp_size, steps>(one, lane_index(), out);
      if (one.lead + one.length <= steps * warp_size || one.length > threads) continue;
#pragma unroll 1
      for (int first = steps * warp_size; first < one.lead + one.length; first += 2 * warp_size)
        copy_steps<warp_size, 2>(one, first + lane_index(), out);
    }
    const unsigned long_ones = long_runs()[lane_index() % (digit_count / warp_size)];
    if (__all_sync(all_lanes, long_ones == 0)) return;
#pragma unroll 1
    for (int word = 0; word < digit_count / warp_size; ++word) {
      for (unsigned left = shuffle_from(long_ones, word); left != 0; left &= left - 1) {
        const digit_run one = runs()[word * warp_size + __ffs(left) - 1];
#pragma unroll 1
        for (int first = steps * warp_size + threadIdx.x; first < one.lead + one.length; first += 2 * threads)
          copy_steps<threads, 2>(one, first, out);
      }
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
  const auto draw = [&] { return threadIdx.x == 0 ? atomicAdd(&plan.tickets_taken, 1U) : 0; };
  const int step_count = plan.step_count;
  const bool ties_show = plan.ties_show;
  if (static_cast<int>(threadIdx.x) < step_count) steps[threadIdx.x].set(plan.steps[threadIdx.x]);
  unsigned next_ticket = draw();

  int index = 0;
  unsigned first_ticket = 0;  // Of that step.
  unsigned waited_for = 0;
  unsigned unreported = 0;
  bool after_cut = false;
  for (;; ++unreported) {
    if (threadIdx.x == 0) drawn = next_ticket;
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

    note_progress();
    const step now = steps[index].get();
    if (now.kind == step::task::cut) {
      cut<Key>(job, work, now, std::int64_t{number} * Policy::threads + threadIdx.x);
      __syncthreads();  // The ticket has been read.
      next_ticket = draw();
      continue;
    }
    const std::int64_t begin = std::int64_t{number} * work.tile_items;
    const auto items = static_cast<int>(smaller<std::int64_t>(job.size - begin, work.tile_items));
    const tile_span tile = job.segments.whole() ? tile_span{begin, items, now.place, number == 0} : work.tiles[number];
    next_ticket = pass_block<Key, Policy>(job, work, now, ticket).run(tile, ties_show, draw);
  }
}

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
