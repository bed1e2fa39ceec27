// Lanes run one at a time, but a GPU runs them together. So each lane's branches and accesses are recorded, and then
// replayed in lock step: always the lanes in the deepest call, and of those the ones earliest in the code. Unoptimised
// code lies in source order, so lanes that part at a branch meet again where it ends.
#pragma once

#include <deque>

#include "sim/sites.hpp"
#include "sim/threads.hpp"

namespace lanewise::sim {

struct event {
  std::uint64_t order;  ///< The lowest goes first.
  site* where;
  std::uintptr_t address;
  std::uint32_t bytes;  ///< None for a branch.
  access_kind kind;
  memory_kind space;
};

struct warp_trace {
  std::array<std::vector<event>, lanes_per_warp> lanes;
};

class lockstep {
 public:
  explicit lockstep(site_table& sites) : sites_(sites) {}

  void record(const thread_state& thread, site& where, const void* frame, const access& made = {},
              memory_kind space = {}) {
    if (thread.warp->trace == nullptr) lend_trace(*thread.warp);
    const std::uint64_t height = static_cast<const std::byte*>(frame) - thread.stack;
    thread.warp->trace->lanes[thread.lane].push_back(
        {height << 40 | (reinterpret_cast<std::uintptr_t>(where.address) & 0xff'ffff'ffff), &where,
         reinterpret_cast<std::uintptr_t>(made.address), static_cast<std::uint32_t>(made.bytes), made.kind, space});
  }

  /// As far as is certain: not past a point at which a lane that can still run might join in.
  void replay(warp_state& warp);

  /// Adds the launch's lines to the kernel's.
  void add_to(kernel_counts& kernel, report& results);

 private:
  void lend_trace(warp_state& warp);
  void run_branch(warp_state& warp, site& where, unsigned lanes);

  site_table& sites_;
  std::deque<warp_trace> traces_;
  std::vector<warp_trace*> spare_traces_;
  std::int64_t divergent_warps_ = 0;
};

}  // namespace lanewise::sim
