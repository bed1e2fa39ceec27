// How the tiles of a CPU scan learn what comes before them, without ever waiting long for another thread.
#pragma once

#include <lanewise/detail/call.hpp>

#include <atomic>
#include <cstdint>

namespace lanewise::patterns::scan {

/// Each tile posts its own total, then the total of its line so far. Totals are always combined from left to right, so
/// the bits do not depend on which were posted in time.
template <class Fold>
class ledger {
  using state = typename Fold::state;
  enum posted : int { nothing, own_total, running_total };

  struct record {
    posted progress;
    state own;
    state running;
  };

 public:
  ledger(detail::call& run, const Fold& fold, std::int64_t tiles) : fold_(fold), records_(run.scratch<record>(tiles)) {
    run.zero(records_, tiles * sizeof(record));
  }

  /// Posts `total`, and returns the state of the tiles from `line_start` up to this one. Only after that may the tile's
  /// input be overwritten. `recompute(other)` must return the total of another tile.
  template <class Recompute>
  state exchange(std::int64_t line_start, std::int64_t tile, state total, const Recompute& recompute) const {
    records_[tile].own = total;
    progress(tile).store(own_total, std::memory_order_release);
    std::int64_t next = tile;
    while (next > line_start && progress(next - 1).load(std::memory_order_acquire) != running_total) --next;
    state before = next == line_start ? fold_.identity : records_[next - 1].running;
    for (; next < tile; ++next) before = fold_(before, total_of(next, recompute));
    records_[tile].running = fold_(before, total);
    progress(tile).store(running_total, std::memory_order_release);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return before;
  }

 private:
  std::atomic_ref<posted> progress(std::int64_t tile) const { return std::atomic_ref(records_[tile].progress); }

  /// A total that is late belongs to a thread that has lost its core, perhaps to this one. Waiting for it would make a
  /// busy machine many times slower, so after about one tile's time this thread does the work again.
  template <class Recompute>
  state total_of(std::int64_t tile, const Recompute& recompute) const {
    for (int spin = 0; spin < 1 << 16; ++spin) {
      if (progress(tile).load(std::memory_order_acquire) != nothing) return records_[tile].own;
    }
    const state recomputed = recompute(tile);
    // In place, the owner may have woken and written over what was just read. But then it has posted first.
    std::atomic_thread_fence(std::memory_order_acquire);
    return progress(tile).load(std::memory_order_acquire) == nothing ? recomputed : records_[tile].own;
  }

  Fold fold_;
  record* records_;
};

}  // namespace lanewise::patterns::scan
