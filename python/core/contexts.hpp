// The contexts behind Python's calls, which name only a device and a stream.
#pragma once

#include <lanewise/context.hpp>

#include <cstdint>
#include <string>
#include <thread>

namespace lanewise::python {

/// A device, and on a GPU the stream that orders the work.
struct place {
  device_kind kind = device_kind::cpu;
  int index = 0;
  std::uintptr_t stream = 0;

  bool operator==(const place&) const = default;

  /// "cpu", "cuda:0" or "sim".
  std::string device() const;
};

/// A context of that place, for this thread alone until the lease ends. Then it is kept for the next call, so calls
/// stay warm, and threads neither share scratch nor wait for each other. Throws value_error if there is no such device.
class lease {
 public:
  struct key {
    place where;
    int cpu_threads = 0;
    std::thread::id only_for{};

    bool operator==(const key&) const = default;
  };

  explicit lease(const place& where);
  lease(const lease&) = delete;
  lease& operator=(const lease&) = delete;
  ~lease();

  const context& operator*() const noexcept { return context_; }
  const context* operator->() const noexcept { return &context_; }

 private:
  key key_;
  context context_;
};

/// Call these around a fork, from the thread that forks.
void before_fork();
void after_fork();

}  // namespace lanewise::python
