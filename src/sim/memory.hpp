// The memory that kernels may use. It belongs to the process, as a GPU's does, and any thread may call these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace lanewise::sim {

enum class memory_kind : std::uint8_t {
  device,
  managed,   ///< Host code may use it too.
  pinned,    ///< The same.
  variable,  ///< One at namespace scope. Kernels may use it once a kernel names it, or after `adopt_variable`.
  constant,
  shared,
  literal,  ///< Strings, tables of constants and the like: any code may read them.
};

/// Zeros, on a 256-byte boundary, or null past model::memory_bytes in all. `name` is for messages: "'d_a'", say.
void* allocate(std::size_t bytes, memory_kind kind = memory_kind::device, std::string name = {});

/// False if no allocation starts there.
bool release(void* start);

std::size_t allocated_bytes();

/// Lets kernels use host memory that belongs to the caller, as `pinned`. `release` undoes it.
void pin(void* start, std::size_t bytes);

struct extent {
  std::byte* start;
  std::size_t bytes;
  memory_kind kind;
  std::string name;  ///< May be empty.
  bool freed;
};

/// The allocation or variable that holds this address, or that it has missed narrowly.
std::optional<extent> extent_near(const void* address);

/// Marks a variable as one that kernels may use. Nothing if no variable starts there.
std::optional<extent> adopt_variable(const void* start);

/// A copy or a fill has reached the allocation that holds this address, so reading it is no longer suspect.
void mark_written(const void* address);

}  // namespace lanewise::sim
