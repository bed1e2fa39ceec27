// How the map kernels read a thread's neighbouring items, wherever they are.
#pragma once

#include <lanewise/detail/map_layout.hpp>
#include <lanewise/detail/pack.cuh>

namespace lanewise::detail::inline LANEWISE_BACKEND {

/// How many neighbouring items a thread takes: a pack of the widest type.
template <class... Items>
inline constexpr int items_per_map_thread = [] {
  int count = pack_bytes;
  ((count = smaller(count, items_per_pack(sizeof(Items)))), ...);
  return count;
}();

/// `Count` items on their way from memory. Nothing waits for them before `items()`, so all inputs' loads overlap.
template <class T, int Count>
class arriving {
 public:
  using whole = pack<T, Count>;

  /// Neighbours at any address. Out of line with a pack, they come from the two packs that hold them, and the second is
  /// the next thread's first, so L1 serves it. That needs `Count` more items on either side.
  __device__ static arriving neighbours(const T* address) {
    if constexpr (shifts) {
      arriving loaded;
      loaded.shift_ = reinterpret_cast<std::uintptr_t>(address) % pack_bytes;
      const auto* packs = reinterpret_cast<const uint4*>(reinterpret_cast<const char*>(address) - loaded.shift_);
      loaded.low_.bits = packs[0];
      if (loaded.shift_ != 0) loaded.high_.bits = packs[1];
      return loaded;
    } else {
      if (!whole::aligned(address)) return gathered([&](int item) { return address[item]; });
      arriving loaded;
      loaded.low_ = whole::load(address);
      return loaded;
    }
  }

  /// Calls `item_at` for 0 to `Count` - 1, in order.
  template <class Source>
  __device__ static arriving gathered(Source item_at) {
    unpacked<T, Count> each;
#pragma unroll
    for (int item = 0; item < Count; ++item) each.items[item] = item_at(item);
    arriving loaded;
    loaded.low_ = whole::of(each);
    return loaded;
  }

  __device__ unpacked<T, Count> items() const {
    if constexpr (shifts) {
      if (shift_ != 0) return whole{shifted(low_.bits, high_.bits)}.unpack();
    }
    return low_.unpack();
  }

 private:
  /// A type that is aligned to less than its size may be out of line even in place, where other threads write those
  /// packs.
  static constexpr bool shifts = whole::bytes == pack_bytes && alignof(T) == sizeof(T);

  /// Registers cannot be indexed, so it moves by 8 bytes or not, then by 4 or not, and then by the rest.
  __device__ uint4 shifted(const uint4& low, const uint4& high) const {
    unsigned words[] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
    for (int word = 0; word < 6; ++word) words[word] = (shift_ & 8) != 0 ? words[word + 2] : words[word];
#pragma unroll
    for (int word = 0; word < 5; ++word) words[word] = (shift_ & 4) != 0 ? words[word + 1] : words[word];
    if constexpr (sizeof(T) < 4) {
      const unsigned bytes = 0x3210 + 0x1111 * (shift_ % 4);
#pragma unroll
      for (int word = 0; word < 4; ++word) words[word] = __byte_perm(words[word], words[word + 1], bytes);
    }
    return {words[0], words[1], words[2], words[3]};
  }

  whole low_ = {};
  whole high_ = {};
  unsigned shift_ = 0;  ///< In bytes.
};

/// Divides by multiplying, which on a GPU is several times faster.
struct fixed_divisor {
  std::int64_t value;
  std::uint64_t reciprocal = UINT64_MAX / value;

  /// The estimate is short by at most one.
  __device__ std::int64_t quotient(std::int64_t dividend) const {
    const auto estimate = static_cast<std::int64_t>(multiply_high(static_cast<std::uint64_t>(dividend), reciprocal));
    return dividend - estimate * value < value ? estimate : estimate + 1;
  }
};

/// An input of up to three axes, as planes of rows.
template <class T>
class planes {
 public:
  /// The distances among a thread's items must fit an int, which halves the instructions of `walk`.
  static bool can_hold(const index_map& place) {
    std::int64_t reach = 0;
    for (int axis = 0; axis < place.rank; ++axis) {
      // A thread takes few steps along the first axis, but may jump from end to end of another.
      const std::int64_t steps = axis == 0 ? nearby(place.extents[0] - 1) : place.extents[axis] - 1;
      reach += steps * larger(place.strides[axis], -place.strides[axis]);
    }
    return place.rank <= 3 && reach <= INT32_MAX;
  }

  explicit planes(const placed<const T>& array) : first_(array.first), rank_(array.place.rank) {
    const index_map& place = array.place;
    columns_ = {place.extents[rank_ - 1]};
    rows_ = {rank_ > 1 ? place.extents[rank_ - 2] : 1};
    stride_ = place.strides[rank_ - 1];
    row_stride_ = rank_ > 1 ? place.strides[rank_ - 2] : 0;
    plane_stride_ = rank_ > 2 ? place.strides[0] : 0;
    const std::int64_t to_next_row = row_stride_ - (columns_.value - 1) * stride_;
    to_next_row_ = static_cast<int>(to_next_row);
    to_next_plane_ = static_cast<int>(to_next_row + plane_stride_ - rows_.value * row_stride_);
  }

  struct position {
    const T* address;
    std::int64_t row, column;
  };

  __device__ position find(std::int64_t index) const {
    if (rank_ == 1) return {first_ + index * stride_, 0, index};
    std::int64_t row = columns_.quotient(index);
    const std::int64_t column = index - row * columns_.value;
    const T* address = first_ + column * stride_;
    if (rank_ > 2) {
      const std::int64_t plane = rows_.quotient(row);
      row -= plane * rows_.value;
      address += plane * plane_stride_;
    }
    return {address + row * row_stride_, row, column};
  }

  template <int Count>
  __device__ arriving<T, Count> load(std::int64_t index) const {
    using result = arriving<T, Count>;
    const position start = find(index);
    const std::int64_t left = columns_.value - start.column;
    if (left >= Count && stride_ == 1) {
      const bool has_margins = start.column >= Count && left >= 2 * Count;
      if (result::whole::aligned(start.address) || has_margins) return result::neighbours(start.address);
    }
    if (left >= Count && stride_ == 0) return result::gathered([same = *start.address](int) { return same; });
    return rank_ > 2 ? walk<Count, true>(start) : walk<Count, false>(start);
  }

 private:
  __host__ __device__ static int nearby(std::int64_t distance) {
    return static_cast<int>(smaller<std::int64_t>(distance, pack_bytes));
  }

  /// Item by item, across the ends of rows, and of planes if there are several.
  template <int Count, bool SeveralPlanes>
  __device__ arriving<T, Count> walk(const position& start) const {
    int row_end = nearby(columns_.value - start.column);
    int plane_end = nearby((rows_.value - start.row) * columns_.value - start.column);
    int offset = 0;
    return arriving<T, Count>::gathered([&](int item) {
      if (item == 0) return *start.address;
      const bool next_row = item == row_end;
      const bool next_plane = SeveralPlanes && item == plane_end;
      offset += next_plane ? to_next_plane_ : next_row ? to_next_row_ : static_cast<int>(stride_);
      if (next_row) row_end += nearby(columns_.value);
      if (next_plane) plane_end += nearby(rows_.value * columns_.value);
      return start.address[offset];
    });
  }

  const T* first_;
  int rank_;
  fixed_divisor columns_{1}, rows_{1};
  std::int64_t stride_, row_stride_, plane_stride_;
  int to_next_row_, to_next_plane_;  ///< From the last item of one to the first of the next.
};

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
