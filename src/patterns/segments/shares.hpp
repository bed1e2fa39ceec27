// How a segmented reduce or scan is shared out, on the CPU and the GPU alike.
//
// Picture one long path that passes the items in order, and each segment's end just after the segment's last item.
// Equal lengths of this merge path are equal work, whether they hold part of one huge segment or thousands of empty
// ones.
#pragma once

#include <lanewise/detail/host_device.hpp>

#include <cstdint>

namespace lanewise::patterns {

/// Segment s is items `offsets[s]` to `offsets[s + 1] - 1`.
struct segment_list {
  const std::int64_t* offsets = nullptr;
  std::int64_t count = 0;

  bool given() const { return offsets != nullptr; }
};

/// A point on the path: the ends and the items that lie before it.
struct path_point {
  std::int64_t segment;
  std::int64_t item;
};

inline constexpr std::int64_t no_segment = -1;

struct share_bounds {
  path_point first;
  path_point end;

  /// The first segment that ends in the share, or `no_segment`.
  LANEWISE_HOST_DEVICE std::int64_t first_ending() const {
    return first.segment < end.segment ? first.segment : no_segment;
  }

  /// The first item after the share's last end.
  LANEWISE_HOST_DEVICE std::int64_t tail_start(const segment_list& segments) const {
    return detail::clamped(segments.offsets[end.segment], first.item, end.item);
  }
};

/// The path, cut into shares of one length.
struct path_shares {
  /// An end costs an offset and a result, so it is as long as several items.
  static constexpr int end_length = 4;

  segment_list segments;
  std::int64_t items;
  std::int64_t share_length;

  LANEWISE_HOST_DEVICE std::int64_t length() const { return items + end_length * segments.count; }
  LANEWISE_HOST_DEVICE std::int64_t count() const { return detail::divide_up(length(), share_length); }

  LANEWISE_HOST_DEVICE bool ends_before(std::int64_t segment, std::int64_t share) const {
    return segments.offsets[segment + 1] + end_length * segment < share * share_length;
  }

  /// Where a share starts, given how many segments end before it.
  LANEWISE_HOST_DEVICE path_point start_of(std::int64_t share, std::int64_t ended) const {
    const std::int64_t item = detail::larger(share * share_length - end_length * ended, segments.offsets[ended]);
    return {ended, detail::clamped<std::int64_t>(item, 0, items)};
  }
};

/// What a share, or a run of shares, cannot finish alone.
template <class State>
struct loose_ends {
  std::int64_t segment;  ///< The first that ends here, which may have begun earlier; or `no_segment`.
  State head;            ///< The items here of that segment.
  State tail;            ///< The items after the last end here.
};

}  // namespace lanewise::patterns
