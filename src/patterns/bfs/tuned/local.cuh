// Many levels of a small frontier, where the cost is the chain of trips to memory. Each block of a team keeps the
// vertices that it finds in its own shared memory, and follows their arcs itself. So blocks exchange no data, and their
// barrier only has to put one level's claims before the next one's. While it is on its way, they load the next arcs.
#pragma once

#include "patterns/bfs/tuned/push.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

/// So few arcs that each can have a thread, with no search.
struct alignas(16) local_piece {
  std::int64_t first;
  std::int32_t vertex;
  std::int16_t count;
  std::int16_t degree;  ///< In a vertex's first piece, and 0 in the others.
};

/// The frontiers of two levels.
template <class Policy>
struct local_frontiers {
  local_piece pieces[2][Policy::local_pieces];
  int sizes[2];  ///< These count the pieces that did not fit too.
};

/// A warp adds its lanes' vertices to a local frontier. Those with too many arcs, or for which there is no room, go to
/// the global queue, and the lane gets the number of their arcs.
template <class Policy>
__device__ std::int64_t keep_locally(const search& all, const plan& now, local_frontiers<Policy>& local, int side,
                                     arc_range found) {
  if (found.count > 0 && found.count <= Policy::most_local_degree) {
    const int pieces = pieces_in<Policy::local_arcs>(found);
    const int start = atomicAdd(&local.sizes[side], pieces);
    const int room = smaller(pieces, Policy::local_pieces - start);
    const arc_range kept = room == pieces ? found : arc_range{};  // Places that were taken in vain get no arcs.
#pragma unroll 1
    for (int index = 0; index < room; ++index) {
      const arc_range piece = piece_of<Policy::local_arcs>(kept, index);
      local.pieces[side][start + index] = {piece.first, piece.vertex, static_cast<std::int16_t>(piece.count),
                                           static_cast<std::int16_t>(index == 0 ? kept.count : 0)};
    }
    found.count -= kept.count;
  }
  return enqueue<Policy>(all, now, {found});
}

/// The team's barrier, for one thread of each block. One sum counts the blocks, their wishes to stop and their pieces.
/// Levels take two sums in turn, so a block that is ahead does not change the one that another has yet to read.
template <class Policy>
class team_barrier {
 public:
  __device__ team_barrier(const search& all, const plan& now)
      : reports_(all.meeting->tallies[now.tally_in_use].reports), team_(now.team) {}

  /// Waits until all claims of the level are made, and returns whether the frontier must go back to the queue. It needs
  /// no fence: each claim has returned its answer by now, and blocks read nothing else of each other's.
  __device__ bool wait(int side, int pieces, bool has_queued) {
    // More blocks would help, or a fairer share.
    const bool crowded =
        pieces > Policy::crowded_pieces && (team_ < static_cast<int>(gridDim.x) || pieces * team_ / 3 > team_pieces_);
    const bool stop = has_queued || crowded;
    if (team_ == 1) return stop || pieces == 0;

    const counter report = 1 | counter{stop} << stops_shift | static_cast<counter>(pieces) << pieces_shift;
    counter sum = atomicAdd(reports_ + side, report) + report - last_sum_;
    while (static_cast<std::uint16_t>(sum) != team_) sum = static_cast<volatile counter*>(reports_)[side] - last_sum_;
    const counter total = last_sum_ + sum;
    last_sum_ = last_other_sum_;
    last_other_sum_ = total;

    team_pieces_ = static_cast<int>(sum >> pieces_shift);
    const bool fits_one_block = team_pieces_ * Policy::local_arcs <= Policy::lone_arcs / 2;
    return static_cast<std::uint16_t>(sum >> stops_shift) != 0 || fits_one_block;
  }

 private:
  static constexpr int stops_shift = 16;
  static constexpr int pieces_shift = 32;

  counter* reports_;
  int team_;
  int team_pieces_ = INT32_MAX;  ///< In the level before.
  counter last_sum_ = 0;         ///< The sums are never cleared, so a level's is a difference.
  counter last_other_sum_ = 0;
};

/// An arc out of a local frontier, and the offsets of its target. Those are loaded before it is known to be new.
struct local_arc {
  std::int32_t parent = unreached;  ///< If there is no arc.
  std::int32_t target = 0;
  std::int64_t first = 0;
  unsigned end = 0;  ///< The low half.

  /// `opaque` keeps the compiler from subtracting early, which would wait for the offsets before the claim is sent.
  __device__ arc_range beyond() const {
    return {first, target, static_cast<std::int32_t>(opaque(end) - static_cast<unsigned>(first))};
  }
};

template <class Policy>
__device__ local_arc load_arc(const search& all, const local_piece* pieces, int size, unsigned slot) {
  const int index = static_cast<int>(slot / Policy::local_arcs);
  const int arc = static_cast<int>(slot % Policy::local_arcs);
  if (index >= size) return {};
  const local_piece piece = pieces[index];
  if (arc >= piece.count) return {};
  const neighbour_lists& lists = all.job.outgoing;
  const std::int32_t target = __ldg(lists.neighbours + piece.first + arc);
  return {piece.vertex, target, __ldg(lists.offsets + target),
          static_cast<unsigned>(__ldg(lists.offsets + target + 1))};
}

/// Pushes the queued frontier, then further levels for as long as they suit the team, and queues the last.
template <class Policy>
__device__ std::int64_t push_locally(const search& all, const plan& now, local_frontiers<Policy>& local) {
  if (static_cast<int>(blockIdx.x) >= now.team) return 0;
  const bool is_messenger = threadIdx.x == Policy::threads - 1;  // Its warp is the last to get arcs.
  if (is_messenger) local.sizes[0] = 0;
  __syncthreads();  // The size is cleared.

  std::int64_t queued = 0;
  push_level<Policy, 1>(all, now,
                        [&](const arc_range(&found)[1]) { queued += keep_locally(all, now, local, 0, found[0]); });

  unsigned* const reached = all.bitmap(now.bitmap_in_use);
  team_barrier<Policy> barrier(all, now);
  int level = now.level;
  int side = 0;
  int size = 0;
  for (;; side ^= 1) {
    const bool has_queued = __syncthreads_or(queued > 0);  // The block's frontier is complete.
    size = smaller(local.sizes[side], Policy::local_pieces);
    bool stop = false;
    if (is_messenger) {
      local.sizes[side ^ 1] = 0;
      stop = barrier.wait(side, size, has_queued);
      note_progress();
    }
    local_arc arc = load_arc<Policy>(all, local.pieces[side], size, threadIdx.x);
    if (__syncthreads_or(stop)) break;  // The whole team has finished the level.

    ++level;
    for (int first = warp_index() * warp_size; first < size * Policy::local_arcs;) {
      arc_range found{};
      if (arc.parent != unreached && claim(reached, arc.target)) {
        prefetch_to_l2(all.job.outgoing.neighbours + arc.first);
        found = arc.beyond();
        record(all.job, arc.target, level, arc.parent);
      }
      first += Policy::threads;
      if (first < size * Policy::local_arcs)
        arc = load_arc<Policy>(all, local.pieces[side], size, first + lane_index());
      queued += keep_locally(all, now, local, side ^ 1, found);
    }
  }

  for (int first = warp_index() * warp_size; first < size; first += Policy::threads) {
    local_piece piece{};
    if (first + lane_index() < size) piece = local.pieces[side][first + lane_index()];
    queued += enqueue<Policy>(all, now, {arc_range{piece.first, piece.vertex, piece.degree}});
  }
  if (blockIdx.x == 0 && is_messenger) all.meeting->tallies[now.tally_in_use].local_levels = level - now.level;
  return queued;
}

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
