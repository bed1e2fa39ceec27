#include <lanewise/detail/arrays.hpp>
#include <lanewise/detail/execute.hpp>
#include <lanewise/error.hpp>

#include <memory>

#include "runtime/backend.hpp"
#include "runtime/message.hpp"

namespace lanewise::detail {
namespace {

// Gives a sizing run addresses that are aligned and not null, like those of the real run.
alignas(call::alignment) std::byte nowhere[1];

std::size_t padded_total(const call& sized) {
  const std::size_t total = sized.scratch_bytes() + sized.zeroed_bytes();
  return total == 0 ? 0 : total + call::alignment;
}

std::byte* allocate_scratch(backend& device, const char* operation, std::size_t bytes) {
  void* memory = device.allocate_in_order(bytes);
  if (memory == nullptr) throw_out_of_memory(device, operation, bytes);
  return static_cast<std::byte*>(memory);
}

/// Returns whether the pool had to be replaced.
bool reserve(backend& device, const char* operation, backend::pool& pool, std::size_t bytes) {
  if (bytes <= pool.bytes) return false;
  device.release_in_order(std::exchange(pool, {}).memory);
  pool = {allocate_scratch(device, operation, bytes), bytes};
  return true;
}

void run_in_pools(backend& device, const char* operation, const call& sized, call_body body) {
  reserve(device, operation, device.scratch, sized.scratch_bytes());
  const bool fresh = reserve(device, operation, device.zeroed, sized.zeroed_bytes());
  try {
    if (fresh) device.zero(device.zeroed.memory, device.zeroed.bytes);
    call real(device, device.scratch.memory, device.zeroed.memory);
    body(real);
  } catch (...) {
    // The kernel that would have put the zeros back may not have run.
    device.release_in_order(std::exchange(device.zeroed, {}).memory);
    throw;
  }
}

void run_in(backend& device, std::byte* memory, const call& sized, call_body body) {
  call real(device, memory + sized.zeroed_bytes(), memory);
  real.zero(memory, sized.zeroed_bytes());
  body(real);
}

std::byte* aligned_workspace(const context& ctx, const char* operation, const view<std::byte>& workspace,
                             std::size_t needed) {
  check_output(ctx, operation, {"workspace", workspace});
  check_dense(operation, {"workspace", workspace});
  auto space = static_cast<std::size_t>(workspace.size());
  if (space < needed) {
    throw value_error(message(operation, ": workspace has ", space, " bytes; this call needs ", needed));
  }
  void* start = workspace.data();
  return static_cast<std::byte*>(std::align(call::alignment, needed - call::alignment, start, space));
}

}  // namespace

call::call(backend& device) : call(device, nowhere, nowhere) { sizing_ = true; }

call::call(backend& device, std::byte* scratch, std::byte* zeroed)
    : backend_(&device),
      limits_{device.info.processors, device.info.threads_per_processor,
              static_cast<int>(device.info.shared_bytes_per_block), static_cast<std::int64_t>(device.info.cache_bytes),
              device.features},
      stream_(device.stream),
      sizing_(false),
      scratch_{scratch},
      zeroed_{zeroed} {}

void call::zero(void* to, std::size_t bytes) const {
  if (!sizing_ && bytes > 0) backend_->zero(to, bytes);
}

void call::copy(const void* from, void* to, std::size_t bytes) const {
  if (!sizing_ && bytes > 0) backend_->copy(from, to, bytes);
}

void call::gather(const void* from, const index_map& map, void* to, std::int64_t count, int item_bytes) const {
  if (map.dense()) {
    copy(from, to, count * item_bytes);
  } else if (!sizing_ && count > 0) {
    backend_->gather(*this, from, map, to, count, item_bytes);
  }
}

bool call::first_use(const void* kernel) const { return backend_->kernels_used.insert(kernel).second; }

void throw_device_error(const char* action, const char* reason) {
  throw device_error(message("CUDA could not ", action, ": ", reason));
}

std::size_t workspace_bytes(const context& ctx, call_body body) {
  call sized(ctx.backend());
  body(sized);
  return padded_total(sized);
}

void execute(const context& ctx, const char* operation, const view<std::byte>& workspace, call_body body) {
  backend& device = ctx.backend();
  const entered scope(device, operation);
  call sized(device);
  body(sized);

  const std::size_t needed = padded_total(sized);
  if (needed > 0 && workspace.data() != nullptr) {
    run_in(device, aligned_workspace(ctx, operation, workspace, needed), sized, body);
  } else if (needed > 0 && device.lender && (needed > backend::most_kept_bytes || device.capturing())) {
    run_in(device, aligned_workspace(ctx, operation, device.lender(needed), needed), sized, body);
  } else if (needed > 0 && device.capturing()) {
    // A graph may be replayed after the pools have been replaced, or while another call uses them.
    const auto release = [&](std::byte* memory) { device.release_in_order(memory); };
    const std::unique_ptr<std::byte, decltype(release)> memory(allocate_scratch(device, operation, needed), release);
    run_in(device, memory.get(), sized, body);
  } else {
    run_in_pools(device, operation, sized, body);
  }
}

}  // namespace lanewise::detail
