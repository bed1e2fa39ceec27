// What each kind of device provides to a context.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/detail/call.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

namespace lanewise::sim {
class simulator;
}

namespace lanewise::detail {

class backend {
 public:
  /// Scratch that a context keeps between calls.
  struct pool {
    std::byte* memory = nullptr;
    std::size_t bytes = 0;
  };

  backend(device_info description, CUstream_st* queue) : info(std::move(description)), stream(queue) {}
  backend(const backend&) = delete;
  backend& operator=(const backend&) = delete;
  virtual ~backend() = default;

  /// Aligned to call::alignment; null when there is not enough.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;

  /// The same in stream order, with no wait. During a capture, the memory belongs to the graph.
  virtual void* allocate_in_order(std::size_t bytes) { return allocate(bytes); }
  virtual void release_in_order(void* memory) noexcept { release(memory); }

  virtual std::size_t free_bytes() = 0;
  virtual void zero(void* to, std::size_t bytes) = 0;
  virtual void copy(const void* from, void* to, std::size_t bytes) = 0;
  virtual void gather(const call& run, const void* from, const index_map& map, void* to, std::int64_t count,
                      int item_bytes) = 0;
  virtual void synchronize() {}
  virtual bool capturing() { return false; }

  /// Null if this device can use the address, or else where it is, such as "host memory".
  virtual const char* foreign_memory(const void* address) = 0;

  /// Makes the device current for a call and opens its profiler range. `leave` takes what `enter` returned.
  virtual int enter(const char* /*operation*/) { return 0; }
  virtual void leave(int /*previous_device*/) noexcept {}

  /// Throws value_error during a capture: for calls that wait.
  void refuse_capture(const char* operation);

  /// Eight bytes that both the device and the host can use: for a call that waits for one value.
  virtual void* mailbox() = 0;

  const device_info info;
  CUstream_st* const stream;
  std::unordered_set<const void*> kernels_used;
  pool scratch;
  pool zeroed;  ///< All zero bytes between calls.
};

/// Throws memory_error with the bytes needed and free.
[[noreturn]] void throw_out_of_memory(backend& device, const char* operation, std::size_t bytes);

/// The tests lower the limit to send a large GPU down the paths that a small one takes.
std::size_t shared_memory_limit(std::size_t device_limit);

// cpu.cpp
std::shared_ptr<backend> make_cpu_backend(int threads);

// cuda.cpp, or no_cuda.cpp in a build without it.
std::vector<device_info> cuda_devices();
bool has_kernels_for(const device_info& device);
std::shared_ptr<backend> make_cuda_backend(int device);
std::shared_ptr<backend> make_cuda_backend(CUstream_st* stream);
bool is_gpu_memory(const void* address);

// sim.cpp, or no_sim.cpp in a build without it.
std::vector<device_info> sim_devices();
std::shared_ptr<backend> make_sim_backend(std::uint64_t seed);

/// The settings and the report of a context from context::sim.
sim::simulator& simulator_of(const context& ctx);

}  // namespace lanewise::detail
