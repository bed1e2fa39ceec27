// The vector loops of the CPU's scan: one scans a dense block, and one adds a carry to it on its way out.
#pragma once

#include <utility>

#include "patterns/cpu_vectors.hpp"
#include "patterns/folds.hpp"

namespace lanewise::patterns::scan {

/// Always 16 bytes, whatever the CPU has, because the width decides how floats round.
template <class T>
struct lanes_of {
  static constexpr int count = 16 / sizeof(T);
  using type [[gnu::vector_size(16)]] = T;
};

/// Lane i of the result is lane `From + Step * i` of `low` and `high` laid end to end.
template <int From, int Step, class Vector, int... Lane>
Vector pick_lanes(Vector low, Vector high, std::integer_sequence<int, Lane...> /*lanes*/) {
#ifdef __clang__
  return __builtin_shufflevector(low, high, (From + Step * Lane)...);
#else
  return __builtin_shuffle(low, high, decltype(low < high){(From + Step * Lane)...});
#endif
}

template <class In, class Sum, class Vector>
Vector combine_lanes(const sum_fold<In, Sum>& /*fold*/, Vector earlier, Vector later) {
  return earlier + later;
}

template <class T, class Vector>
Vector combine_lanes(const extreme_fold<T>& /*fold*/, Vector earlier, Vector later) {
  if constexpr (std::is_integral_v<T>) {
    return later < earlier ? later : earlier;
  } else {
    return ((earlier <= later) | (earlier != earlier)) ? earlier : later;  // NOLINT(misc-redundant-expression)
  }
}

/// Kogge-Stone inside one register: each lane takes in the one `Distance` to its left, and the distance doubles.
template <int Count, int Distance = 1, class Fold, class Vector>
Vector scan_lanes(const Fold& fold, Vector identity, Vector items) {
  if constexpr (Distance == Count) {
    return items;
  } else {
    const Vector left = pick_lanes<Count - Distance, 1>(identity, items, std::make_integer_sequence<int, Count>{});
    return scan_lanes<Count, 2 * Distance>(fold, identity, combine_lanes(fold, left, items));
  }
}

/// Writes the running states of a block that follows the state `before`.
template <class Fold, class State = typename Fold::state>
void scan_block(Fold fold, const typename Fold::input* items, int count, State before, State* states) {
  using vector = typename lanes_of<State>::type;
  constexpr int lanes = lanes_of<State>::count;
  vectorized([=] {
    int index = 0;
    State running = before;
    if constexpr (lanes > 2) {  // Two lanes are no faster than the plain loop.
      constexpr auto each_lane = std::make_integer_sequence<int, lanes>{};
      const vector identity = pick_lanes<0, 0>(vector{fold.identity}, vector{}, each_lane);
      vector carry = pick_lanes<0, 0>(vector{before}, vector{}, each_lane);
      for (; index + lanes <= count; index += lanes) {
        if (index % (cache_line_bytes / sizeof(State)) == 0) prefetch_past(items + index, 1);
        vector local;
        std::memcpy(&local, items + index, sizeof(local));
        if constexpr (requires { fold.flip; }) {
          if constexpr (Fold::is_float) {
            local *= fold.flip;
          } else {
            local ^= fold.flip;
          }
        }
        local = scan_lanes<lanes>(fold, identity, local);
        const vector scanned = combine_lanes(fold, carry, local);
        std::memcpy(states + index, &scanned, sizeof(scanned));
        // Taken from `local`, so that the next step waits for one operation and not for a shuffle too.
        carry = combine_lanes(fold, carry, pick_lanes<lanes - 1, 0>(local, local, each_lane));
      }
      running = carry[0];
    } else {
      for (constexpr int line_items = cache_line_bytes / sizeof(State); index + line_items <= count;
           index += line_items) {
        prefetch_past(items + index, 1);
        for (int item = 0; item < line_items; ++item) {
          states[index + item] = running = fold(running, fold.lift(items[index + item], 0));
        }
      }
    }
    for (; index < count; ++index) states[index] = running = fold(running, fold.lift(items[index], 0));
  });
}

/// out[i] is `carry` combined with states[i]. `out` may be `states`.
template <class Fold, class State = typename Fold::state>
[[gnu::noinline]] void finish_block(Fold fold, State carry, const State* states, int count, State* out) {
  vectorized([=] {
#pragma omp simd
    for (int index = 0; index < count; ++index) out[index] = fold.finish(fold(carry, states[index]));
  });
}

/// The same, with streaming stores for all whole cache lines.
template <class Fold, class State = typename Fold::state>
void stream_block(Fold fold, State carry, const State* states, int count, State* out) {
  constexpr int line_items = cache_line_bytes / sizeof(State);
  const int head = detail::smaller(count, (line_items - items_past_boundary(out, cache_line_bytes)) % line_items);
  const int tail = count - (count - head) % line_items;
  finish_block(fold, carry, states, head, out);
  vectorized([=] {
    for (int first = head; first < tail; first += line_items) {
      State line[line_items];
#pragma omp simd simdlen(16 / sizeof(State))
      for (int index = 0; index < line_items; ++index) line[index] = fold.finish(fold(carry, states[first + index]));
      stream_line(out + first, line);
    }
  });
  finish_block(fold, carry, states + tail, count - tail, out + tail);
}

}  // namespace lanewise::patterns::scan
