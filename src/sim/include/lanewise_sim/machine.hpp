// What kernels ask of the simulator, besides the hooks that the compiler puts before each load, store and branch.
//
// All of this folder counts as part of its caller: what happens here is reported at the line that called it.
#pragma once

#include <cstddef>
#include <cstdint>

/// For a function whose own loads and stores are not the kernel's.
#define LANEWISE_SIM_UNWATCHED __attribute__((no_sanitize("thread", "undefined")))

namespace lanewise::sim {

struct index3 {
  unsigned x, y, z;
};

/// A function's caller. It is good until that function returns.
struct call_site {
  const void* return_address;
  const void* frame;
};

struct launch {
  index3 grid;
  index3 block;
  std::size_t dynamic_shared_bytes;
  /// Run by every thread. It calls one `__global__` function, and nothing is watched until that begins.
  void (*body)(const void* arguments);
  const void* arguments;
  call_site caller{};  ///< Where a launch that is refused gets reported.
};

#define LANEWISE_SIM_CALLER \
  (::lanewise::sim::call_site{__builtin_return_address(0), *static_cast<void* const*>(__builtin_frame_address(0))})

/// The tables that the compiler's last step adds to each object.
struct module_table;
bool register_module(const module_table& table) noexcept;

/// Every `extern __shared__` array starts here.
extern unsigned char dynamic_shared_memory[];

/// False in host code.
bool in_kernel() noexcept;

struct votes {
  int in_favour;
  int threads;
};

votes block_barrier(bool vote) noexcept;

enum class warp_operation : std::uint8_t {
  barrier,
  shuffle,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  ballot,
  match,
  active_mask,
  add,
  minimum,  ///< Of signed 64-bit values, as is the maximum.
  maximum,
  bit_and,
  bit_or,
  bit_xor,
};

/// Waits for the lanes of `mask` that have not ended. `lane` and `width` are a shuffle's.
std::uint64_t warp_exchange(warp_operation operation, unsigned mask, std::uint64_t value = 0, unsigned lane = 0,
                            int width = 32) noexcept;

/// Call it just before an atomic update, which can then be plain code: no other thread runs until the next hook.
void begin_atomic(const volatile void* address, unsigned bytes) noexcept;

void fence() noexcept;

/// Lets other threads run.
void pause() noexcept;

/// One of a finite number of tasks is done, so the launch is not endless yet.
void task_done() noexcept;

/// A clock that counts the launch's steps.
std::int64_t steps_taken() noexcept;

/// Ends the launch with a `trap` finding.
[[noreturn]] void trap(const char* message) noexcept;

}  // namespace lanewise::sim
