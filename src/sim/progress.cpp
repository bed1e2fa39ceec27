// Whether a launch can still end.
#include <cstring>
#include <string_view>

#include "sim/grid.hpp"

namespace lanewise::sim {
namespace {

constexpr std::int64_t polls_before_deadlock = 1 << 16;
constexpr unsigned polls_per_hash = 8;

/// Of the frames from the kernel's down to `caller`'s. Unoptimised code keeps every variable there.
std::size_t hash_of_locals(const thread_state& thread, call_site caller) {
  call_site callee{nullptr, __builtin_frame_address(0)};
  while (caller_of(callee).frame != caller.frame) callee = caller_of(callee);
  return std::hash<std::string_view>{}(
      {static_cast<const char*>(callee.frame), static_cast<const char*>(thread.kernel_frame)});
}

}  // namespace

void grid::note_poll(thread_state& thread, const access& made, call_site caller) {
  std::uint64_t value = 0;
  std::memcpy(&value, made.address, std::min(made.bytes, sizeof(value)));
  if (made.address == thread.polled) {
    if (value == thread.polled_value) {
      ++thread.block->vain_polls;
      // A search that checks a flag also reads one value over and over, but its own variables move on.
      if (++thread.same_polls % polls_per_hash == 0) {
        const std::size_t hash = hash_of_locals(thread, caller);
        if (std::exchange(thread.stack_hash, hash) != hash) note_activity();
      }
    } else {
      note_activity();
    }
  } else if (thread.polled != nullptr && ++thread.other_polls < 64) {
    return;  // A loop may poll several addresses. One of them is enough to watch.
  }
  thread.polled = made.address;
  thread.polled_value = value;
  thread.other_polls = 0;
}

void grid::check_progress() {
  if (const auto milestone = tasks_done_ + static_cast<std::int64_t>(shadow_.pages()); milestone != last_milestone_) {
    last_milestone_ = milestone;
    steps_at_milestone_ = steps_;
    note_activity();
  }
  if (std::exchange(active_, false)) {
    for (block_state& block : blocks_) block.vain_polls = 0;
  }
  const auto only_waits = [](const block_state& block) {
    return block.alive == 0 || block.vain_polls > polls_before_deadlock;
  };
  if (std::ranges::all_of(blocks_, only_waits)) {
    const std::string advice =
        blocks_started_ == block_count_
            ? ""
            : sentence(" Only ", blocks_started_, " of the ", block_count_,
                       " blocks have started, and CUDA does not promise that the rest will until these end.");
    report_stall(finding_kind::deadlock, blocks_,
                 "Threads wait in a loop for a value that no running thread will write." + advice);
  } else if (steps_ - steps_at_milestone_ > owner_.options.step_limit) {
    report_stall(finding_kind::limit, blocks_,
                 sentence("It seems to be endless: in ", owner_.options.step_limit,
                          " steps no thread ended or reached new memory. If it is only slow, raise --step-limit."));
  }
}

void grid::report_stall(finding_kind kind, std::span<block_state> blocks, const std::string& message) {
  // The lines of the threads that still run come first: the others only wait for them.
  std::vector<const line_record*> lines;
  for (const bool running : {true, false}) {
    for (const block_state& block : blocks) {
      for (const thread_state& thread : block.threads) {
        const unsigned lanes = running ? thread.warp->ready : thread.warp->alive;
        if (thread.kernel_frame == nullptr || (lanes >> thread.lane & 1) == 0) continue;
        if (lines.size() < 4 && std::ranges::count(lines, thread.waits_at->line) == 0)
          lines.push_back(thread.waits_at->line);
      }
    }
  }
  if (lines.empty()) lines.push_back(kernel_line_);
  find(kind, severity::fault, lines, [&] { return message; });
  stopped_ = true;
}

}  // namespace lanewise::sim
