// How the teaching rungs learn, between launches, what the last one found.
#pragma once

#include "runtime/variant.hpp"

namespace lanewise::patterns::bfs {

/// Copies up to 8 bytes to the context's pinned mailbox, waits, and returns that.
const void* wait_for_bytes(const call& run, const void* on_device, std::size_t bytes);

/// Waits for the launches so far, and returns the value that they left. Not for a sizing run.
template <class T>
T read_back(const call& run, const T* on_device) {
  static_assert(sizeof(T) <= 8);
  return *static_cast<const T*>(wait_for_bytes(run, on_device, sizeof(T)));
}

}  // namespace lanewise::patterns::bfs
