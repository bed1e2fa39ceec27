// The checks on a thread's own variables. The compiler fills one that has no initialiser with `unset_word`.
#include "sim/grid.hpp"

namespace lanewise::sim {

// Some stores to the stack have no hook, so a short run of those bytes may be data.
void grid::check_local_read(const thread_state& thread, const std::byte* address, call_site caller) {
  constexpr std::ptrdiff_t longest_unwatched_store = 16;
  const auto* frame = static_cast<const std::byte*>(caller.frame);
  if (address >= frame || stack_pool::stamp(thread.stack, address - thread.stack) == thread.stack_stamp) return;
  const std::byte* first = address;
  const std::byte* last = address;
  while (last - first <= longest_unwatched_store && last < frame && *last == std::byte{0xfe}) ++last;
  while (last - first <= longest_unwatched_store && first[-1] == std::byte{0xfe}) --first;
  const site& where = sites_.at(caller.return_address);
  if (last - first <= longest_unwatched_store || where.place.borrowed()) return;
  find(finding_kind::uninitialized_read, severity::fault, {where.line}, [&] {
    return sentence(who(thread),
                    " reads local memory that it never wrote. Each thread has its own copy of a local array; "
                    "one for the whole block must be __shared__.");
  });
}

// The bounds of an array that is reached by a pointer are unknown, but it cannot include what its frame returns by.
void grid::check_local_write(const thread_state& thread, const access& made, call_site caller) {
  constexpr int link_bytes = 16;
  const auto* frame = static_cast<const std::byte*>(caller.frame);
  for (; frame + link_bytes <= made.address; frame = static_cast<const std::byte*>(caller_of({nullptr, frame}).frame)) {
    if (frame == thread.kernel_frame) return;  // The kernel's larger parameters are above it.
  }
  if (made.address + made.bytes <= frame) return;
  stop(finding_kind::out_of_bounds, caller, [&] { return who(thread) + " writes past the end of a local array."; });
}

// A scalar has no hook at all. But as a float the mark is so large that it survives what is added to it.
void grid::check_stored_value() {
  const auto [thread, address, where] = std::exchange(last_store_, {});
  if (stopped_ || data_looks_unset_ || !holds_unset_word(address)) return;
  find(finding_kind::uninitialized_read, severity::warning, {where->line}, [&] {
    return who(*thread) +
           " stores the value of a variable that was never set. Look for a sum that does not start at 0.";
  });
}

}  // namespace lanewise::sim
