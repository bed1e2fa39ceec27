// How the CPU variants walk strided arrays: in short dense blocks, and across lines when that follows memory.
#pragma once

#include <lanewise/detail/lines.hpp>

#include <cstdint>
#include <cstdlib>

namespace lanewise::patterns {

/// Calls `function(offset, done, count)` for each evenly spaced run among the items from `first` on.
template <class Function>
void for_each_run(const detail::index_map& map, std::int64_t first, std::int64_t count, Function function) {
  const std::int64_t extent = map.extents[map.rank - 1];
  for (std::int64_t done = 0; done < count;) {
    const std::int64_t run = map.rank == 1 ? count : detail::smaller(count - done, extent - (first + done) % extent);
    function(map(first + done), done, run);
    done += run;
  }
}

/// `count` items that are `stride` apart, side by side: where they are, or else copied to `spare`.
template <class T>
const T* dense_run(const T* items, std::int64_t stride, std::int64_t count, T* spare) {
  if (stride == 1) return items;
  for (std::int64_t index = 0; index < count; ++index) spare[index] = items[index * stride];
  return spare;
}

/// The same for the items of any map, from `first` on.
template <class T>
[[gnu::noinline]] const T* dense_block(const T* items, const detail::index_map& map, std::int64_t first,
                                       std::int64_t count, T* spare) {
  if (map.dense()) return items + first;
  const std::int64_t stride = map.inner_stride();
  for_each_run(map, first, count, [=](std::int64_t offset, std::int64_t done, std::int64_t run) {
    for (std::int64_t index = 0; index < run; ++index) spare[done + index] = items[offset + index * stride];
  });
  return spare;
}

/// The reverse: copies a dense block to its places.
template <class T>
[[gnu::noinline]] void scatter_block(const T* block, T* items, const detail::index_map& map, std::int64_t first,
                                     std::int64_t count) {
  const std::int64_t stride = map.inner_stride();
  for_each_run(map, first, count, [=](std::int64_t offset, std::int64_t done, std::int64_t run) {
    for (std::int64_t index = 0; index < run; ++index) items[offset + index * stride] = block[done + index];
  });
}

/// How many lines in a row start at even distances.
inline std::int64_t lines_abreast(const detail::lines& array) { return array.start.extents[array.start.rank - 1]; }

/// Lines this short cost more to start one by one than to work on.
inline constexpr std::int64_t short_line = 32;

/// Whether to advance many lines together, a row at a time, as for the columns of a matrix.
inline bool better_abreast(const detail::lines& array, std::int64_t abreast) {
  if (array.length < short_line) return abreast > 1;
  return abreast >= 8 && std::abs(array.start.inner_stride()) < std::abs(array.item.inner_stride());
}

/// Cuts `count` lines into panels of at most `width` neighbours. None crosses a multiple of `abreast`.
struct panels {
  std::int64_t count;
  std::int64_t abreast;
  std::int64_t width;

  std::int64_t per_group() const { return detail::divide_up(abreast, width); }
  std::int64_t size() const { return count / abreast * per_group(); }
  std::int64_t first_line(std::int64_t panel) const { return panel / per_group() * abreast + column(panel); }
  int width_of(std::int64_t panel) const { return static_cast<int>(detail::smaller(width, abreast - column(panel))); }
  std::int64_t column(std::int64_t panel) const { return panel % per_group() * width; }
};

}  // namespace lanewise::patterns
