// The rules by which select_tiles.cuh chooses items. A warp calls `mark` with each thread's share of a span, and each
// thread gets a bit for each of its items, row by row. Bits for items past the end of the input may be anything.
#pragma once

#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/warp.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// A warp's items start at `in[first]`, which may lie past the end.
template <class T>
struct span_of {
  const T* in;
  std::int64_t size;
  std::int64_t first;

  __device__ std::int64_t available() const { return size - first; }
};

/// Sets bit `row * pack_items + item` where `test_for(row)(item)` holds.
template <class Tiling, class TestFor>
__device__ typename Tiling::marks mark_each(TestFor test_for) {
  typename Tiling::marks marks = 0;
#pragma unroll
  for (int row = 0; row < Tiling::rows; ++row) {
    const auto keeps = test_for(row);
#pragma unroll
    for (int item = 0; item < Tiling::pack_items; ++item) {
      if (keeps(item)) marks |= typename Tiling::marks{1} << (row * Tiling::pack_items + item);
    }
  }
  return marks;
}

/// Keeps the items for which `predicate(item)` holds.
template <class Predicate>
struct by_predicate {
  Predicate predicate;

  template <class Tiling, class T>
  __device__ typename Tiling::marks mark(const pack<T> (&rows)[Tiling::rows], const span_of<T>& /*span*/) const {
    return mark_each<Tiling>(
        [&](int row) { return [this, own = rows[row].unpack()](int item) { return predicate(own.items[item]); }; });
  }
};

/// Keeps the items whose flag is not zero.
struct by_flags {
  const std::uint8_t* flags;

  template <class Tiling, class T>
  __device__ typename Tiling::marks mark(const pack<T> (& /*rows*/)[Tiling::rows], const span_of<T>& span) const {
    pack<std::uint8_t, Tiling::pack_items> bytes[Tiling::rows];
    load_rows(bytes, flags + span.first, span.available(), std::uint8_t{0});
    return mark_each<Tiling>(
        [&](int row) { return [own = bytes[row].unpack()](int item) { return own.items[item] != 0; }; });
  }
};

/// Keeps the first item, and each for which `equal(the item before, item)` does not hold.
template <class Equal>
struct by_change {
  Equal equal;

  template <class Tiling, class T>
  __device__ typename Tiling::marks mark(const pack<T> (&rows)[Tiling::rows], const span_of<T>& span) const {
    const int lane = lane_index();
    T last_above = span.in[clamped<std::int64_t>(span.first - 1, 0, span.size - 1)];
    const auto marks = mark_each<Tiling>([&](int row) {
      // Each lane hands its last item to the next. The last lane hands the first one its item of the row above.
      const auto own = rows[row].unpack();
      const T last = own.items[Tiling::pack_items - 1];
      const T before = shuffle_from(lane == warp_size - 1 ? last_above : last, (lane + warp_size - 1) % warp_size);
      last_above = last;
      return [this, own, before](int item) {
        return !equal(item == 0 ? before : own.items[larger(item - 1, 0)], own.items[item]);
      };
    });
    return marks | (span.first == 0 && lane == 0 ? 1U : 0U);
  }
};

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
