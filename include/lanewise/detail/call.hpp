// What a variant gets from the runtime: the device's limits, a stream and scratch memory.
//
// A variant runs twice. The first run only adds up the scratch that it asks for: launches, `zero`, `copy` and
// `gather` do nothing, and scratch pointers must not be followed. So the code that uses scratch is also the code that
// sizes it, and a call that cannot get its memory fails before it has written anything.
#pragma once

#include <lanewise/detail/host_device.hpp>
#include <lanewise/detail/lines.hpp>

#include <cstddef>
#include <cstdint>

struct CUstream_st;

namespace lanewise::detail {

class backend;

/// Which instructions a kernel may count on.
struct kernel_features {
  /// What the loaded kernels were compiled for, as in 90, which may be older than the GPU. The simulator says 80.
  int architecture = 0;
  bool has_wgmma = false;  ///< The GPU is sm_90 itself, and so are the loaded kernels.
  bool fast_f64 = false;   ///< It has tensor cores that multiply f64 as fast as its other cores do f32.
};

/// The numbers of device_info that kernels are sized by. Apart from it so that a kernel file needs no <string>.
struct device_limits {
  int processors = 1;
  int threads_per_processor = 0;
  int shared_bytes_per_block = 0;
  std::int64_t cache_bytes = 0;
  kernel_features features{};
};

class call {
 public:
  static constexpr std::size_t alignment = 256;

  /// A run that only sizes scratch.
  explicit call(backend& device);

  /// A real run.
  call(backend& device, std::byte* scratch, std::byte* zeroed);

  /// Kernels need not ask, since `launch` does. CPU code takes its scratch, then returns if this is true.
  bool sizing() const noexcept { return sizing_; }

  const device_limits& limits() const noexcept { return limits_; }
  CUstream_st* stream() const noexcept { return stream_; }
  backend& device() const noexcept { return *backend_; }

  /// `count` items that may hold anything.
  template <class T>
  T* scratch(std::int64_t count) {
    return static_cast<T*>(take(scratch_, count * sizeof(T)));
  }

  /// `count` items of zero bytes, which the kernels must leave as they found them. That saves the next call a memset,
  /// and on a small input a memset costs as much as the work.
  template <class T>
  T* zeroed_scratch(std::int64_t count) {
    return static_cast<T*>(take(zeroed_, count * sizeof(T)));
  }

  void zero(void* to, std::size_t bytes) const;
  void copy(const void* from, void* to, std::size_t bytes) const;

  /// Copies `count` items of 1, 2, 4 or 8 bytes from a strided array to a dense one.
  void gather(const void* from, const index_map& map, void* to, std::int64_t count, int item_bytes) const;

  /// True the first time that this context is asked about `kernel`: for set-up that lasts.
  bool first_use(const void* kernel) const;

  std::size_t scratch_bytes() const noexcept { return scratch_.used; }
  std::size_t zeroed_bytes() const noexcept { return zeroed_.used; }

 private:
  struct arena {
    std::byte* start = nullptr;
    std::size_t used = 0;
  };

  static void* take(arena& from, std::size_t bytes) noexcept {
    void* taken = from.start + from.used;
    from.used += round_up(bytes, alignment);
    return taken;
  }

  backend* backend_;
  device_limits limits_;
  CUstream_st* stream_;
  bool sizing_;
  arena scratch_;
  arena zeroed_;
};

/// Throws device_error: `action` failed, for the driver's `reason`.
[[noreturn]] void throw_device_error(const char* action, const char* reason);

}  // namespace lanewise::detail
