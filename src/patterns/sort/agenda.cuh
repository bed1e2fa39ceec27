// The steps of one sort. They depend on the keys, so a kernel writes them and later kernels follow them.
#pragma once

#include "patterns/sort/digits.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {

enum class location : std::uint8_t { in, out, spare };

/// The three places where keys and values may be.
struct arrays {
  columns<const void> in;
  columns<void> out;
  columns<void> spare;

  LANEWISE_HOST_DEVICE bool in_place() const { return in.keys == out.keys || (in.values && in.values == out.values); }
  __device__ columns<void> to(location where) const { return where == location::out ? out : spare; }
  __device__ columns<const void> from(location where) const {
    return where == location::in ? in : columns<const void>{to(where).keys, to(where).values};
  }
};

struct step {
  enum class task : std::uint8_t {
    count,    ///< Adds up each long segment's digits.
    scatter,  ///< Moves every key by its digit.
    copy,     ///< A scatter in which every digit is zero.
    cut,      ///< Finds the chunks that are finished on chip. Later steps run only if it cannot.
  };

  unsigned end_ticket;
  task kind;
  std::uint8_t place;        ///< Of the digit; 0 is the lowest.
  std::uint8_t first_place;  ///< Keys are already in the order of the places from this one up to `place`.
  location from;
  location to;
};

struct agenda {
  static constexpr int capacity = 2 * most_places + 3;

  step steps[capacity];
  int step_count;
  unsigned tickets_taken;
  unsigned tickets_done;
  bool ties_show;  ///< Whether anyone could see the order of keys with equal ranks.

  // After a cut, chunk c is the buckets that start among items c * window to (c + 1) * window - 1.
  location cut_in;
  int window;
  unsigned cut_end_ticket;
  unsigned chunks;     ///< Zero if nothing is left to finish.
  unsigned cut_fails;  ///< Whether some bucket is too large.

  __device__ void start(bool with_visible_ties) {
    step_count = 0;
    tickets_taken = tickets_done = chunks = cut_fails = 0;
    ties_show = with_visible_ties;
  }

  __device__ void add(step::task kind, unsigned tickets, int place, int first_place, location from, location to) {
    const unsigned earlier = step_count == 0 ? 0 : steps[step_count - 1].end_ticket;
    steps[step_count++] = {
        earlier + tickets, kind, static_cast<std::uint8_t>(place), static_cast<std::uint8_t>(first_place), from, to};
  }

  /// A pass for each place whose bit is set, from the lowest up. With `to_the_end`, the result is left in the output.
  /// Returns where it is left.
  __device__ location add_passes(unsigned places, unsigned tiles, location from, const arrays& memory, bool to_the_end,
                                 bool count_first) {
    const bool starts_in_out = from == location::out || (from == location::in && memory.in_place());
    location to = starts_in_out || (from == location::in && __popc(places) % 2 == 0) ? location::spare : location::out;
    const int first_place = __ffs(places) - 1;
#pragma unroll 1
    for (; places != 0; places &= places - 1) {
      if (count_first) add(step::task::count, tiles, __ffs(places) - 1, first_place, from, to);
      add(step::task::scatter, tiles, __ffs(places) - 1, first_place, from, to);
      from = to;
      to = to == location::out ? location::spare : location::out;
    }
    if (!to_the_end || from == location::out) return from;
    add(step::task::copy, tiles, 0, 0, from, location::out);
    return location::out;
  }
};

/// A tile of a long segment, which has a row of counts to itself.
struct tile_span {
  std::int64_t begin;
  int items;
  unsigned counts_row;
  bool is_first;
};

/// Items that one block sorts on chip. They are whole segments or whole buckets.
struct chunk_span {
  std::int64_t begin;
  std::int64_t first_segment;
  std::int64_t end_segment;
  int items;
};

/// What the kernels of one sort share.
struct workplace {
  arrays memory;
  agenda* plan;
  unsigned long long* counts;  ///< A row of `digit_count` for each place, or with segments for each long one.
  std::uint64_t* board;        ///< A ring of such rows, through which tiles learn where their keys go.
  unsigned board_rows;         ///< A power of two.
  int tile_items;
  int chunk_capacity;
  std::int64_t* cuts;  ///< Without segments: where each chunk starts.
  tile_span* tiles;    ///< With segments.
  chunk_span* chunks;  ///< With segments: two for each window.

  /// All threads of a grid call it.
  __device__ void clear_board() const {
    const std::int64_t words = std::int64_t{board_rows} * digit_count;
    for (std::int64_t word = blockIdx.x * blockDim.x + threadIdx.x; word < words; word += gridDim.x * blockDim.x)
      board[word] = 0;
  }
};

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
