// Where threads wait for each other: block barriers and warp operations.
#include <functional>

#include "sim/grid.hpp"

namespace lanewise::sim {
namespace {

bool is_shuffle(warp_operation operation) {
  return operation >= warp_operation::shuffle && operation <= warp_operation::shuffle_xor;
}

/// A lane whose source would be outside its group of `width` lanes keeps its own value.
int source_of(const thread_state& thread) {
  const int first = thread.lane & -thread.width;
  const int last = first + thread.width - 1;
  const int operand = static_cast<int>(thread.source_lane % lanes_per_warp);
  switch (thread.operation) {
    case warp_operation::shuffle_up: return thread.lane - operand >= first ? thread.lane - operand : thread.lane;
    case warp_operation::shuffle_down: return thread.lane + operand <= last ? thread.lane + operand : thread.lane;
    case warp_operation::shuffle_xor: return (thread.lane ^ operand) <= last ? thread.lane ^ operand : thread.lane;
    default: return first + operand % thread.width;
  }
}

std::uint64_t combined(warp_operation operation, std::uint64_t one, std::uint64_t other) {
  switch (operation) {
    case warp_operation::add: return one + other;
    case warp_operation::minimum: return std::min<std::int64_t>(one, other);
    case warp_operation::maximum: return std::max<std::int64_t>(one, other);
    case warp_operation::bit_and: return one & other;
    case warp_operation::bit_xor: return one ^ other;
    default: return one | other;
  }
}

/// Not the address: one line of a template may be compiled several times.
bool same_position(const site& one, const site& other) {
  return &one == &other || (one.line == other.line && one.place.row->column == other.place.row->column);
}

}  // namespace

void grid::check_clock(const block_state& block, const site& where) {
  if (block.clock + lanes_per_warp < ordering_.clock_limit()) return;
  find(finding_kind::limit, severity::fault, {where.line}, [&] {
    return sentence("In a grid of this size, the simulator follows a block through ", ordering_.clock_limit(),
                    " barriers and fences. Use fewer blocks.");
  });
  abandon();
}

// Two threads are at the same barrier if each call on the way to it is at the same place in the source.
void grid::compare_barriers(const thread_state& thread, call_site caller) {
  const thread_state& first = *thread.block->first_at_barrier;
  for (call_site theirs = thread.block->barrier_call;; caller = caller_of(caller), theirs = caller_of(theirs)) {
    if (caller.return_address != theirs.return_address) {
      const site& mine = sites_.blame(caller);
      const site& other = sites_.blame(theirs);
      if (!same_position(mine, other)) {
        return find(finding_kind::barrier_divergence, severity::fault, {other.line, mine.line}, [&] {
          return sentence(
              who(first), " waits at this barrier, and ", name_of_thread(thread.id), " at another, on ",
              position_of(*mine.line, *other.line),
              ". All the threads of a block must reach the same barrier: move it out of the branch or loop.");
        });
      }
    }
    if (caller.frame == thread.kernel_frame || theirs.frame == first.kernel_frame) return;
  }
}

votes grid::barrier(thread_state& thread, bool vote, call_site caller) {
  block_state& block = *thread.block;
  const site& where = sites_.blame(caller);
  check_clock(block, where);
  if (block.at_barrier == 0) {
    block.barrier = &where;
    block.first_at_barrier = &thread;
    block.barrier_call = caller;
  } else {
    compare_barriers(thread, caller);
  }
  thread.waits_at = &where;
  thread.has_returned = false;
  thread.warp->ready &= ~(1U << thread.lane);
  block.in_favour += vote ? 1 : 0;
  if (++block.at_barrier == block.alive) release_barrier(block);
  suspend();
  return {block.last_in_favour, block.alive};
}

void grid::release_barrier(block_state& block) {
  if (const thread_state* absent = block.departed) {
    const severity level = absent->has_returned ? severity::warning : severity::fault;
    find(finding_kind::barrier_divergence, level, {block.barrier->line}, [&] {
      if (level == severity::warning) {
        return sentence(who(*absent),
                        " returned before this barrier. GPUs do not wait for a thread that has ended, "
                        "but whatever it would have put in shared memory is missing.");
      }
      return sentence(who(*block.first_at_barrier), " waits at this barrier, but ", name_of_thread(absent->id),
                      " went past it. All the threads of a block must reach it: move it out of the branch or loop.");
    });
  }
  ++block.barrier->line->counts.memory.barriers;
  ordering::pass_barrier(block);
  block.last_in_favour = std::exchange(block.in_favour, 0);
  block.at_barrier = 0;
  for (warp_state& warp : block.warps) {
    if (counting_) lockstep_.replay(warp);
    warp.ready = warp.alive;
    warp.busy_turns = 0;
  }
}

void grid::fence(thread_state& thread, call_site caller) {
  check_clock(*thread.block, sites_.blame(caller));
  ordering_.fence(thread);
  yield(thread, caller);
}

std::uint64_t grid::meet(thread_state& thread, call_site caller) {
  warp_state& warp = *thread.warp;
  thread.waits_at = &sites_.blame(caller);
  check_clock(*thread.block, *thread.waits_at);
  if ((thread.mask >> thread.lane & 1) == 0) {
    stop(finding_kind::warp_mask, caller, [&] {
      return sentence(who(thread), " is lane ", thread.lane, ", which its mask 0x", std::hex, thread.mask,
                      " leaves out. Every lane that makes the call must be in the mask.");
    });
  }
  if (thread.width < 1 || thread.width > lanes_per_warp || !std::has_single_bit(static_cast<unsigned>(thread.width))) {
    stop(finding_kind::warp_mask, caller, [&] {
      return sentence(who(thread), " shuffles with a width of ", thread.width, ". It must be 1, 2, 4, 8, 16 or 32.");
    });
  }
  warp.ready &= ~(1U << thread.lane);
  warp.meeting |= 1U << thread.lane;
  try_meeting(warp, thread.lane);
  suspend();
  return thread.value;
}

void grid::try_meeting(warp_state& warp, int lane) {
  const thread_state& thread = warp.lanes[lane];
  const unsigned lanes = thread.mask & warp.alive;
  if ((lanes & ~warp.meeting) != 0 || thread.operation == warp_operation::active_mask) return;
  bool agreed = true;
  for_each_lane(lanes, [&](int other) {
    agreed &= warp.lanes[other].operation == thread.operation && (warp.lanes[other].mask & warp.alive) == lanes;
  });
  if (agreed) hold_meeting(warp, lanes);
}

// The lanes that are active together are those that came to the same call in this turn of their warp.
void grid::group_active_lanes(warp_state& warp) {
  for_each_lane(warp.meeting, [&](int lane) {
    const thread_state& thread = warp.lanes[lane];
    if (thread.operation != warp_operation::active_mask || (warp.meeting >> lane & 1) == 0) return;
    unsigned together = 0;
    for_each_lane(warp.meeting, [&](int other) {
      if (warp.lanes[other].waits_at == thread.waits_at) together |= 1U << other;
    });
    hold_meeting(warp, together);
  });
}

void grid::hold_meeting(warp_state& warp, unsigned lanes) {
  const warp_operation operation = warp.lanes[std::countr_zero(lanes)].operation;
  std::array<std::uint64_t, lanes_per_warp> brought{};
  for_each_lane(lanes, [&](int lane) { brought[lane] = warp.lanes[lane].value; });
  const auto lanes_that_brought = [&](std::uint64_t value) {
    unsigned found = 0;
    for_each_lane(lanes, [&](int lane) { found |= brought[lane] == value ? 1U << lane : 0; });
    return found;
  };
  const auto give_all = [&](std::uint64_t result) {
    for_each_lane(lanes, [&](int lane) { warp.lanes[lane].value = result; });
  };

  if (is_shuffle(operation)) {
    for_each_lane(lanes, [&](int lane) {
      thread_state& thread = warp.lanes[lane];
      const int source = source_of(thread);
      thread.value = brought[source];
      if ((lanes >> source & 1) != 0) return;
      find(finding_kind::warp_mask, severity::warning, {thread.waits_at->line}, [&] {
        return sentence(who(thread), " shuffles from lane ", source,
                        ", which takes no part. The value is undefined, so it must go unused; here it is zero.");
      });
    });
  } else if (operation == warp_operation::barrier) {
    ordering::sync_lanes(warp, lanes);
  } else if (operation == warp_operation::ballot) {
    give_all(lanes_that_brought(1));
  } else if (operation == warp_operation::match) {
    for_each_lane(lanes, [&](int lane) { warp.lanes[lane].value = lanes_that_brought(brought[lane]); });
  } else if (operation == warp_operation::active_mask) {
    give_all(lanes);
  } else {
    std::uint64_t total = brought[std::countr_zero(lanes)];
    for_each_lane(lanes & (lanes - 1), [&](int lane) { total = combined(operation, total, brought[lane]); });
    give_all(total);
  }
  warp.meeting &= ~lanes;
  warp.ready |= lanes;
}

}  // namespace lanewise::sim
