// Segmented reduce and scan on the CPU. Threads take shares of the merge path (shares.hpp), and walk them segment by
// segment: short ones in a plain loop, long ones in vectors. Shares have one length whatever the number of threads, so
// floats round the same.
#pragma once

#include <bit>
#include <limits>
#include <utility>

#include "patterns/cpu_threads.hpp"
#include "patterns/reduce/cpu_blocks.hpp"
#include "patterns/scan/cpu_blocks.hpp"
#include "patterns/segments/shares.hpp"

namespace lanewise::patterns {

class cpu_shares {
 public:
  cpu_shares(const segment_list& segments, std::int64_t size) : path_{segments, size, 1 << 16} {}

  std::int64_t count() const { return path_.count(); }

  /// Calls `function(share, bounds)` for each share, on the threads.
  template <class Function>
  void for_each(const detail::call& run, const Function& function) const {
    for_each_task(threads_for(run, path_.length()), count(), [&](std::int64_t share, int /*worker*/) {
      function(share, share_bounds{start_of(share), start_of(share + 1)});
    });
  }

 private:
  path_point start_of(std::int64_t share) const {
    const auto ends_later = [&](std::int64_t segment) { return !path_.ends_before(segment, share); };
    return path_.start_of(share, detail::first_reached(0, path_.segments.count, ends_later));
  }

  path_shares path_;
};

/// From this many items on, vectors repay the call that chooses them.
inline constexpr int long_run = 48;

template <class Fold>
[[gnu::noinline]] auto fold_long_run(const Fold& fold, const typename Fold::input* in, std::int64_t first,
                                     std::int64_t end) {
  typename Fold::state total = fold.identity;
  for (; first < end; first += reduce::block_items) {
    const auto count = static_cast<int>(detail::smaller<std::int64_t>(reduce::block_items, end - first));
    total = fold(total, reduce::fold_block(fold, in + first, count, first, total));
  }
  return total;
}

template <class Fold>
auto fold_run(const Fold& fold, const typename Fold::input* in, std::int64_t first, std::int64_t end) {
  if (end - first >= long_run) return fold_long_run(fold, in, first, end);
  typename Fold::state total = fold.identity;
  for (; first < end; ++first) total = fold(total, fold.lift(in[first], first));
  return total;
}

/// `in` has `size` items, and any of them may be read.
template <class Fold>
auto fold_segment(const Fold& fold, const typename Fold::input* in, std::int64_t /*size*/, std::int64_t first,
                  std::int64_t end) {
  return fold_run(fold, in, first, end);
}

/// A loop over a tiny segment is mispredicted at nearly every end, so a sum takes eight items and masks the extra ones.
template <class In, class Sum>
Sum fold_segment(const sum_fold<In, Sum>& fold, const In* in, std::int64_t size, std::int64_t first, std::int64_t end) {
  constexpr int width = 8;
  if (end <= first || end > first + width || first + width > size) return fold_run(fold, in, first, end);
  using word = std::conditional_t<std::is_integral_v<Sum>, Sum,
                                  std::conditional_t<sizeof(Sum) == 4, std::uint32_t, std::uint64_t>>;
  constexpr word ones = std::numeric_limits<word>::max();
  static constexpr word masks[2 * width] = {ones, ones, ones, ones, ones, ones, ones, ones};
  Sum kept[width];
  for (int item = 0; item < width; ++item) {
    const word bits = std::bit_cast<word>(fold.lift(in[first + item], 0)) & masks[width - (end - first) + item];
    kept[item] = std::bit_cast<Sum>(bits);
  }
  for (int item = 0; item < width / 2; ++item) kept[item] = fold(kept[item], kept[item + width / 2]);
  return fold(fold.identity, fold(fold(kept[0], kept[2]), fold(kept[1], kept[3])));
}

template <class Fold>
void reduce_segments_on_cpu(detail::call& run, const Fold& shared_fold, const typename Fold::input* in,
                            std::int64_t size, const segment_list& segments, typename Fold::output* out) {
  using node = loose_ends<typename Fold::state>;
  const cpu_shares shares(segments, size);
  node* loose = run.scratch<node>(shares.count());
  if (run.sizing()) return;

  shares.for_each(run, [&](std::int64_t share, const share_bounds bounds) {
    const Fold fold = shared_fold;  // No store can change a copy.
    std::int64_t item = bounds.first.item;
    const auto fold_rest_of = [&, offsets = segments.offsets](std::int64_t segment) {
      const std::int64_t first = std::exchange(item, detail::clamped(offsets[segment + 1], item, bounds.end.item));
      return fold_segment(fold, in, size, first, item);
    };
    const auto head = bounds.first_ending() != no_segment ? fold_rest_of(bounds.first.segment) : fold.identity;
    for (std::int64_t segment = bounds.first.segment + 1; segment < bounds.end.segment; ++segment) {
      out[segment] = fold.finish(fold_rest_of(segment));
    }
    loose[share] = {bounds.first_ending(), head, fold_run(fold, in, item, bounds.end.item)};
  });

  auto carry = shared_fold.identity;
  for (const node* each = loose; each != loose + shares.count(); ++each) {
    if (each->segment != no_segment) {
      out[each->segment] = shared_fold.finish(shared_fold(std::exchange(carry, shared_fold.identity), each->head));
    }
    carry = shared_fold(carry, each->tail);
  }
}

template <class Fold, class State = typename Fold::state>
[[gnu::noinline]] void scan_long_run(const Fold& fold, State carry, const typename Fold::input* in, std::int64_t size,
                                     State* out, bool exclusive, bool streaming) {
  constexpr int block_items = 2048;
  State states[1 + block_items];
  states[0] = fold.identity;
  for (std::int64_t done = 0; done < size; done += block_items) {
    const auto count = static_cast<int>(detail::smaller<std::int64_t>(block_items, size - done));
    scan::scan_block(fold, in + done, count, fold.identity, states + 1);
    const auto write = streaming && size >= block_items ? scan::stream_block<Fold> : scan::finish_block<Fold>;
    write(fold, carry, states + (exclusive ? 0 : 1), count, out + done);
    carry = fold(carry, states[count]);
  }
}

/// A first pass folds each share's tail, which is all that the later shares need of it.
template <class Fold, class State = typename Fold::state>
void scan_segments_on_cpu(detail::call& run, const Fold& shared_fold, const typename Fold::input* in, std::int64_t size,
                          const segment_list& segments, State* out, bool exclusive) {
  using node = loose_ends<State>;
  const cpu_shares shares(segments, size);
  node* loose = run.scratch<node>(shares.count());
  auto* carries = run.scratch<State>(shares.count());
  if (run.sizing()) return;

  shares.for_each(run, [&](std::int64_t share, const share_bounds& bounds) {
    loose[share] = {bounds.first_ending(), shared_fold.identity,
                    fold_run(shared_fold, in, bounds.tail_start(segments), bounds.end.item)};
  });
  carries[0] = shared_fold.identity;
  for (std::int64_t share = 0; share + 1 < shares.count(); ++share) {
    const node& passed = loose[share];
    carries[share + 1] = passed.segment == no_segment ? shared_fold(carries[share], passed.tail) : passed.tail;
  }

  // In place, the lines to be written are in the cache already.
  const bool streaming = static_cast<const void*>(in) != out && worth_streaming(run, size * sizeof(State));
  shares.for_each(run, [=, offsets = segments.offsets](std::int64_t share, const share_bounds bounds) {
    const Fold fold = shared_fold;  // No store can change a copy.
    State running = carries[share];
    std::int64_t item = bounds.first.item;
    for (std::int64_t segment = bounds.first.segment; item < bounds.end.item; ++segment, running = fold.identity) {
      const std::int64_t end =
          segment < bounds.end.segment ? detail::smaller(offsets[segment + 1], bounds.end.item) : bounds.end.item;
      if (end >= item + long_run) {
        scan_long_run(fold, running, in + item, end - item, out + item, exclusive, streaming);
        item = end;
      }
      for (; item < end; ++item) {
        const State before = std::exchange(running, fold(running, fold.lift(in[item], 0)));
        out[item] = fold.finish(exclusive ? before : running);
      }
    }
    finish_streaming();
  });
}

}  // namespace lanewise::patterns
