#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct CUstream_st;  // cudaStream_t points to this.

namespace lanewise {

namespace detail {
class backend;
}

enum class device_kind : std::uint8_t { cpu, cuda, sim };

std::string_view name_of(device_kind kind) noexcept;

struct device_info {
  device_kind kind = device_kind::cpu;
  int index = 0;
  std::string name{};
  int processors = 1;  ///< Threads on a CPU, multiprocessors on a GPU.
  std::size_t memory_bytes = 0;
  std::size_t cache_bytes = 0;  ///< The last level.
  // The rest are zero on a CPU.
  int compute_capability = 0;  ///< 90 for sm_90.
  int threads_per_processor = 0;
  std::size_t shared_bytes_per_block = 0;
};

/// The CPU, then each GPU that the driver shows, then the simulator. A build may lack CUDA, the simulator or both.
std::vector<device_info> devices();

/// Where calls run: a device, a stream on it, and the scratch memory that they reuse. Copies share all three.
/// A context serves one thread at a time. Keep it for many calls: on a GPU, the last copy to go waits for the device
/// before it frees the scratch.
class context {
 public:
  /// The first GPU that this build can run on, or else the CPU.
  static context best();

  /// Calls return when they are done. Zero threads means OpenMP's default.
  static context cpu(int threads = 0);

  /// Calls are enqueued on a stream of the context's own. Throws device_error if there is no such GPU.
  static context cuda(int device = 0);

  /// Calls are enqueued on the caller's stream, which belongs to the current device.
  static context cuda_stream(CUstream_st* stream);

  /// The same for a stream of that device, whichever is current.
  static context cuda_stream(CUstream_st* stream, int device);

  /// Runs the GPU's kernels on one CPU thread, slowly, and checks every access. Calls return when they are done, and a
  /// race or other fault is a device_error that names its line. `seed` chooses how blocks and warps take turns.
  /// Its arrays are buffers, as on a GPU. Throws device_error in a build without the simulator.
  static context sim(std::uint64_t seed = 0);

  const device_info& device() const noexcept;

  /// Null except on a GPU.
  CUstream_st* stream() const noexcept;

  /// Waits for everything enqueued so far.
  void synchronize() const;

  /// The scratch memory now held for reuse.
  std::size_t scratch_bytes() const noexcept;

  /// Gives it back; the next call allocates again.
  void release_scratch() const;

  /// Not public API.
  detail::backend& backend() const noexcept { return *backend_; }

 private:
  explicit context(std::shared_ptr<detail::backend> state) : backend_(std::move(state)) {}

  std::shared_ptr<detail::backend> backend_;
};

}  // namespace lanewise
