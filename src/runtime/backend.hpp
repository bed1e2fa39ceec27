// What each kind of device provides to a context.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/detail/call.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <functional>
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

  backend(device_info description, CUstream_st* queue, kernel_features usable = {})
      : info(std::move(description)), stream(queue), features(usable) {}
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

  /// Copies from host memory that may change or go as soon as this returns. A graph keeps the bytes as they are now.
  virtual void upload(const void* from, void* to, std::size_t bytes) { copy(from, to, bytes); }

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
  const kernel_features features;
  std::unordered_set<const void*> kernels_used;
  pool scratch;
  pool zeroed;  ///< All zero bytes between calls.

  /// Whether the caller knows where its arrays are, as DLPack does. Asking CUDA takes time, and fails after a fork.
  bool trusts_addresses = false;

  /// If set, this supplies the scratch of a call that needs more than `most_kept_bytes` or is being captured. The
  /// memory must last until the call's work is done. It lets Python take scratch from the caller's own allocator.
  std::function<view<std::byte>(std::size_t bytes)> lender;
  static constexpr std::size_t most_kept_bytes = std::size_t{8} << 20;
};

/// Keeps the device current while it lives.
class entered {
 public:
  entered(backend& device, const char* operation) : device_(device), previous_(device.enter(operation)) {}
  entered(const entered&) = delete;
  entered& operator=(const entered&) = delete;
  ~entered() { device_.leave(previous_); }

 private:
  backend& device_;
  int previous_;
};

/// Throws memory_error with the bytes needed and free.
[[noreturn]] void throw_out_of_memory(backend& device, const char* operation, std::size_t bytes);

/// The tests lower the limit to send a large GPU down the paths that a small one takes.
std::size_t shared_memory_limit(std::size_t device_limit);

// names.cpp. Each is a clause, such as "nvcc was not found".
std::string_view why_no_cuda() noexcept;
std::string_view why_no_sim() noexcept;

// cpu.cpp
std::shared_ptr<backend> make_cpu_backend(int threads);

// cuda.cpp, or no_cuda.cpp in a build without it.
std::vector<device_info> cuda_devices();
bool has_kernels_for(const device_info& device);
std::shared_ptr<backend> make_cuda_backend(int device);
std::shared_ptr<backend> make_cuda_backend(int device, CUstream_st* stream);
int current_gpu();
bool is_gpu_memory(const void* address);

// sim.cpp, or no_sim.cpp in a build without it.
std::vector<device_info> sim_devices();
std::shared_ptr<backend> make_sim_backend(std::uint64_t seed);

/// The settings and the report of a context from context::sim.
sim::simulator& simulator_of(const context& ctx);

}  // namespace lanewise::detail
