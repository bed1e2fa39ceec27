#include "apps/heat/slices.hpp"

#include <lanewise/detail/host_device.hpp>
#include <lanewise/stencil.hpp>

#include <algorithm>

namespace lanewise::heat {

slices::slices(const shape& extents, std::int64_t longest) {
  const std::int64_t interval = detail::divide_up(std::ranges::max(extents), longest);
  const any_const_view dense(nullptr, dtype::f32, extents);
  const auto add = [&](std::string label, std::int64_t first, int down, int across) {
    const shape sides{detail::divide_up(extents[down], interval), detail::divide_up(extents[across], interval)};
    const shape strides{dense.strides()[down] * interval, dense.strides()[across] * interval};
    // The samples keep as far from one edge as from the other.
    for (const int axis : {down, across}) first += (extents[axis] - 1) % interval / 2 * dense.strides()[axis];
    all_.push_back({std::move(label), first, frame_cells_, sides, strides});
    frame_cells_ += sides[0] * sides[1];
  };
  if (extents.size() == 2) {
    add("", 0, 0, 1);
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t middle = extents[axis] / 2;
    add("zyx"[axis] + (" = " + std::to_string(middle)), middle * dense.strides()[axis], axis == 0 ? 1 : 0,
        axis == 2 ? 1 : 2);
  }
}

void slices::record(const context& ctx, const any_const_view& grid, const any_view& frames, std::int64_t frame) const {
  const dtype type = grid.type();
  for (const slice& each : all_) {
    const auto* from = static_cast<const std::byte*>(grid.data()) + each.first_in_grid * size_of(type);
    auto* to = static_cast<std::byte*>(frames.data()) + (frame * frame_cells_ + each.first_in_frame) * size_of(type);
    // With no steps, a stencil is a copy that takes any strides.
    stencil(ctx, {from, type, each.extents, each.strides}, {to, type, each.extents}, {1, 0}, {.steps = 0});
  }
}

}  // namespace lanewise::heat
