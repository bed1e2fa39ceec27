// What is shown of a grid: all of a 2-D one, or the three planes through the middle of a 3-D one.
#pragma once

#include <string>
#include <vector>

#include "runtime/array.hpp"

namespace lanewise::heat {

/// A frame holds the cells of each slice, one slice after another.
class slices {
 public:
  struct slice {
    std::string label;  ///< As in "z = 32". Empty in two dimensions.
    std::int64_t first_in_grid, first_in_frame;
    shape extents, strides;
  };

  /// Of a dense grid. One with more than `longest` cells along an axis is sampled, at the same interval along each.
  slices(const shape& extents, std::int64_t longest);

  const std::vector<slice>& all() const noexcept { return all_; }
  std::int64_t frame_cells() const noexcept { return frame_cells_; }

  /// Enqueues a copy from the grid to one row of `frames`. Both are on the context's device.
  void record(const context& ctx, const any_const_view& grid, const any_view& frames, std::int64_t frame) const;

 private:
  std::vector<slice> all_;
  std::int64_t frame_cells_ = 0;
};

}  // namespace lanewise::heat
