// What is wrong with an address that is not where a kernel may be.
#include <sys/mman.h>

#include "sim/grid.hpp"

namespace lanewise::sim {
namespace {

bool is_built_in(const void* address) {
  return std::ranges::any_of(
      std::array{&thread_index, &block_index, &block_size, &grid_size}, [&](const index3* variable) {
        return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(variable) < sizeof(index3);
      });
}

bool is_unset(const void* address) { return reinterpret_cast<std::uintptr_t>(address) >> 48 == (unset_word & 0xffff); }

/// Where the access would be if its index were 2^32 less.
const std::byte* unwrapped(const access& made) {
  return std::bit_cast<const std::byte*>(reinterpret_cast<std::uintptr_t>(made.address) - (made.bytes << 32));
}

bool is_mapped(const std::byte* address) {
  return msync(std::bit_cast<void*>(reinterpret_cast<std::uintptr_t>(address) / 4096 * 4096), 1, MS_ASYNC) == 0;
}

}  // namespace

/// The region that the access lies in. Null if there is nothing more to check, and the thread may go on.
region* grid::locate(thread_state& thread, const access& made, site& where) {
  if (is_built_in(made.address)) return nullptr;
  region* place = region_near(made.address);
  const bool inside = place != nullptr && place->holds(made.address, made.bytes);
  if (inside && place->on_device && !place->freed) {
    if (place->kind == memory_kind::literal) return nullptr;
    if (place->kind == memory_kind::shared && place->shared_offset < 0) shared_.add(*place, blocks_);
    return where.last_region = place;
  }
  const auto fault = [&](finding_kind kind, const auto& rest) {
    find(kind, severity::fault, {where.line}, [&] { return sentence(who(thread), ' ', verb(made), ' ', rest()); });
  };
  if (!inside && is_literal(made.address)) {
    if (!made.writes()) return nullptr;
    fault(finding_kind::read_only_write, [] { return "a constant."; });
  } else if (place != nullptr && place->freed) {
    fault(finding_kind::out_of_bounds, [&] { return spot(made, *place) + ", which has been freed."; });
  } else if (place != nullptr && place->on_device) {
    fault(finding_kind::out_of_bounds, [&] {
      const char* advice = place == &dynamic_shared_region() ? ", as the launch's third argument gave it." : ".";
      return sentence(spot(made, *place), ", which has room for ", place->bytes / made.bytes, " items of ", made.bytes,
                      " bytes", advice);
    });
    // In the gap the access is harmless, and the rest of the launch may have more to show.
    if (place->offset_of(made.address) + place->gap + made.bytes <= place->bytes + 2 * place->gap &&
        made.bytes <= place->gap)
      return nullptr;
  } else if (const region* wrapped = region_near(unwrapped(made)); wrapped != nullptr && wrapped->on_device) {
    fault(finding_kind::out_of_bounds, [&] {
      return spot({unwrapped(made), made.bytes, made.kind}, *wrapped) +
             ", but with an unsigned index, which wraps round to about 4 billion. threadIdx and blockIdx are unsigned.";
    });
  } else if (is_unset(made.address)) {
    fault(finding_kind::uninitialized_read, [] { return "through a pointer that was never set."; });
  } else if (stacks_.holds(made.address)) {
    fault(finding_kind::out_of_bounds,
          [] { return "local memory that is not its own. Threads can share only shared and global memory."; });
  } else if (reinterpret_cast<std::uintptr_t>(made.address) < 1 << 20) {
    fault(finding_kind::out_of_bounds, [] { return "through a null pointer."; });
  } else if (!is_mapped(made.address)) {
    fault(finding_kind::out_of_bounds,
          [] { return "an address far outside any allocation. Check the index and the pointer."; });
  } else {
    fault(finding_kind::host_pointer, [&] {
      return sentence(place != nullptr ? place->name + ", a variable of the host's." : "host memory.",
                      " Give a kernel pointers from cudaMalloc, and copy the data there.");
    });
  }
  abandon();
}

void grid::misaligned(const thread_state& thread, const std::byte* address, std::size_t alignment, call_site caller) {
  // Where a local lies is g++'s choice, and on a GPU a small array is in registers. The CPU minds only for 16 bytes.
  if (stacks_.holds(address) && alignment < 16) return;
  if (is_unset(address)) {
    stop(finding_kind::uninitialized_read, caller, [&] { return who(thread) + " uses a pointer that was never set."; });
  }
  stop(finding_kind::misaligned, caller, [&] {
    return sentence(who(thread), " uses an address that is ", reinterpret_cast<std::uintptr_t>(address) % alignment,
                    " bytes past a multiple of ", alignment,
                    ", for a type that must lie on one. Handle the first items one by one, or pad the rows.");
  });
}

}  // namespace lanewise::sim
