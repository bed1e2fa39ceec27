// The rules by which select_tiles.cuh chooses items. Each tells a warp which items of its span to keep.
//
// `load` asks for whatever the rule needs beside the items, and `mark` returns a bit for each of the thread's items,
// row by row. Bits for items past the end of the input may be anything.
#pragma once

#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/warp.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// Sets bit `row * pack_items + item` where `keeps(row, item)` holds.
template <class Tiling, class Keeps>
__device__ typename Tiling::marks mark_each(Keeps keeps) {
  typename Tiling::marks marks = 0;
#pragma unroll
  for (int row = 0; row < Tiling::rows; ++row) {
    const auto keeps_item = keeps(row);
#pragma unroll
    for (int item = 0; item < Tiling::pack_items; ++item) {
      if (keeps_item(item)) marks |= typename Tiling::marks{1} << (row * Tiling::pack_items + item);
    }
  }
  return marks;
}

/// Keeps the items for which `predicate(item)` holds.
template <class Predicate>
struct by_predicate {
  Predicate predicate;

  template <class Tiling>
  struct loaded {};

  template <class Tiling>
  __device__ void load(loaded<Tiling>& /*into*/, const typename Tiling::item* /*in*/, std::int64_t /*first*/,
                       std::int64_t /*size*/) const {}

  template <class Tiling>
  __device__ typename Tiling::marks mark(const typename Tiling::share& share, const loaded<Tiling>& /*nothing*/,
                                         std::int64_t /*first*/) const {
    return mark_each<Tiling>([&](int row) {
      return [this, items = share.rows[row].unpack()](int item) { return predicate(items.items[item]); };
    });
  }
};

/// Keeps the items whose flag is not zero.
struct by_flags {
  const std::uint8_t* flags;

  template <class Tiling>
  struct loaded {
    pack<std::uint8_t, Tiling::pack_items> rows[Tiling::rows];
  };

  template <class Tiling>
  __device__ void load(loaded<Tiling>& into, const typename Tiling::item* /*in*/, std::int64_t first,
                       std::int64_t size) const {
    load_rows(into.rows, flags + first, size - first, std::uint8_t{0});
  }

  template <class Tiling>
  __device__ typename Tiling::marks mark(const typename Tiling::share& /*share*/, const loaded<Tiling>& bytes,
                                         std::int64_t /*first*/) const {
    return mark_each<Tiling>([&](int row) {
      return [row_flags = bytes.rows[row].unpack()](int item) { return row_flags.items[item] != 0; };
    });
  }
};

/// Keeps the first item, and each for which `equal(the item before, item)` does not hold.
template <class Equal>
struct by_change {
  Equal equal;

  template <class Tiling>
  struct loaded {
    typename Tiling::item before_span;
  };

  template <class Tiling>
  __device__ void load(loaded<Tiling>& into, const typename Tiling::item* in, std::int64_t first,
                       std::int64_t size) const {
    into.before_span = in[clamped<std::int64_t>(first - 1, 0, size - 1)];
  }

  template <class Tiling>
  __device__ typename Tiling::marks mark(const typename Tiling::share& share, const loaded<Tiling>& edge,
                                         std::int64_t first) const {
    const int lane = lane_index();
    auto last_above = edge.before_span;
    const auto marks = mark_each<Tiling>([&](int row) {
      // Each lane hands its last item to the next. The last lane hands the first one its item of the row above.
      const auto items = share.rows[row].unpack();
      const auto last = items.items[Tiling::pack_items - 1];
      const auto before = shuffle_from(lane == warp_size - 1 ? last_above : last, (lane + warp_size - 1) % warp_size);
      last_above = last;
      return [this, items, before](int item) {
        return !equal(item == 0 ? before : items.items[larger(item - 1, 0)], items.items[item]);
      };
    });
    return marks | (first == 0 && lane == 0 ? 1U : 0U);
  }
};

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
