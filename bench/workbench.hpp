// The arrays that cases work on. They are kept from one case to the next, since making them takes far longer than
// the kernels do.
#pragma once

#include <lanewise/context.hpp>

#include <cstdint>
#include <memory>
#include <optional>

#include "runtime/array.hpp"
#include "workloads/generate.hpp"

namespace lanewise::bench {

using workloads::distribution;

/// The same items on the device and on the host. On a CPU they are one array.
struct input {
  any_const_view device;
  any_const_view host;
};

struct output {
  any_view device;
  any_view host;  ///< As of the last `fetch`.

  /// Waits.
  any_const_view fetch(const context& ctx) const;
};

class workbench {
 public:
  explicit workbench(const context& ctx);
  ~workbench();

  const context& ctx() const noexcept { return context_; }
  bool on_gpu() const noexcept { return context_.device().kind != device_kind::cpu; }

  /// Ends the life of every view handed out so far.
  void start_case();

  /// The same, and frees the memory too.
  void release();

  /// Two inputs of one case must differ in type, spread or seed.
  input generated(dtype type, const shape& extents, distribution spread = distribution::uniform, int seed = 1);

  /// A copy of the case's own items.
  input given(const any_const_view& items);

  output result(dtype type, const shape& extents);

  /// A result that starts as a copy of `before`, for a call that works in place.
  output overwritten(const input& before, const shape& extents);

  /// Memory on the device that nothing checks.
  void* scratch(std::int64_t bytes);

  /// Zeroes every `result`, so that a run which writes nothing cannot pass on the answer of the run before.
  /// One that is `overwritten` gets its input back.
  void clear_results();

 private:
  struct storage;

  context context_;
  std::unique_ptr<storage> storage_;
};

}  // namespace lanewise::bench
