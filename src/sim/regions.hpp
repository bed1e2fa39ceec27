// memory.hpp from the inside.
#pragma once

#include <mutex>
#include <vector>

#include "sim/memory.hpp"

namespace lanewise::sim {

struct shadow_page;

/// An allocation or a variable.
struct region : extent {
  std::size_t gap = 0;    ///< A stray access this close to either end harms nothing.
  bool on_device = true;  ///< False for a variable that no kernel has named.
  bool written = true;    ///< False for an allocation until something is put in it.

  // Only while a kernel that uses it runs.
  std::vector<shadow_page*> shadow{};
  bool written_now = false;
  std::ptrdiff_t shared_offset = -1;

  std::size_t offset_of(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start);
  }
  bool holds(const void* address, std::size_t size) const {
    return offset_of(address) < bytes && size <= bytes - offset_of(address);
  }
};

/// Held for the whole of a launch, and by each function of memory.hpp.
std::unique_lock<std::recursive_mutex> lock_device();

/// The region that holds this address, or that it has missed narrowly, or null.
region* region_near(const void* address);

/// A quick test that needs no lock: false means that no allocation is there.
bool may_be_allocated(const void* address);

/// Each launch sets its size.
region& dynamic_shared_region();

/// Whether it is a constant of the program or of one of its libraries.
bool is_literal(const void* address);

}  // namespace lanewise::sim
