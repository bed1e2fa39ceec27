#include <lanewise/buffer.hpp>
#include <lanewise/context.hpp>
#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "runtime/backend.hpp"
#include "runtime/message.hpp"

namespace lanewise {

std::vector<device_info> devices() {
  std::vector<device_info> found = detail::cuda_devices();
  found.insert(found.begin(), context::cpu().device());
  for (const device_info& simulated : detail::sim_devices()) found.push_back(simulated);
  return found;
}

context context::best() {
  for (const device_info& device : detail::cuda_devices()) {
    if (detail::has_kernels_for(device)) return cuda(device.index);
  }
  return cpu();
}

context context::cpu(int threads) {
  constexpr int max_threads = 4096;
  if (threads < 0 || threads > max_threads) {
    throw value_error(
        detail::message("context::cpu: threads is ", threads, "; give 1 to ", max_threads, ", or 0 for all cores"));
  }
  return context(detail::make_cpu_backend(threads));
}

context context::cuda(int device) { return context(detail::make_cuda_backend(device)); }

context context::cuda_stream(CUstream_st* stream) { return cuda_stream(stream, detail::current_gpu()); }

context context::cuda_stream(CUstream_st* stream, int device) {
  return context(detail::make_cuda_backend(device, stream));
}

context context::sim(std::uint64_t seed) { return context(detail::make_sim_backend(seed)); }

const device_info& context::device() const noexcept { return backend_->info; }

CUstream_st* context::stream() const noexcept { return backend_->stream; }

void context::synchronize() const { backend_->synchronize(); }

std::size_t context::scratch_bytes() const noexcept { return backend_->scratch.bytes + backend_->zeroed.bytes; }

void context::release_scratch() const {
  backend_->refuse_capture("release_scratch");
  backend_->release_in_order(std::exchange(backend_->scratch, {}).memory);
  backend_->release_in_order(std::exchange(backend_->zeroed, {}).memory);
}

namespace detail {

void backend::refuse_capture(const char* operation) {
  if (!capturing()) return;
  throw value_error(
      message(operation, ": the stream is being captured, and a graph cannot wait; call it before or after"));
}

std::size_t shared_memory_limit(std::size_t device_limit) {
  constexpr std::size_t smallest_gpu = std::size_t{64} << 10;
  const char* lowered = std::getenv("LANEWISE_SHARED_MEMORY_LIMIT");
  if (lowered == nullptr) return device_limit;
  return std::min(device_limit, std::max<std::size_t>(std::strtoull(lowered, nullptr, 10), smallest_gpu));
}

void throw_out_of_memory(backend& device, const char* operation, std::size_t bytes) {
  throw memory_error(message(operation, ": out of memory on ", device.info.name, ": ", bytes, " bytes are needed and ",
                             device.free_bytes(), " are free; use a smaller array or free some memory"));
}

void* allocate(const context& ctx, std::int64_t count, std::size_t item_bytes) {
  if (count < 0) throw value_error(message("buffer: size is ", count, "; it cannot be negative"));
  if (count == 0) return nullptr;
  if (static_cast<std::size_t>(count) > std::numeric_limits<std::int64_t>::max() / item_bytes) {
    throw memory_error(message("buffer: ", count, " items of ", item_bytes, " bytes are past any memory; ",
                               ctx.backend().free_bytes(), " bytes are free"));
  }
  void* memory = ctx.backend().allocate(count * item_bytes);
  if (memory == nullptr) throw_out_of_memory(ctx.backend(), "buffer", count * item_bytes);
  return memory;
}

void release(const context& ctx, void* memory) noexcept {
  if (memory != nullptr) ctx.backend().release(memory);
}

void copy_items(const context& ctx, const void* from, std::int64_t from_count, void* to, std::int64_t to_count,
                std::size_t item_bytes) {
  if (from_count != to_count) {
    throw value_error(message("copy: from has ", from_count, " items and to has ", to_count, "; they must be equal"));
  }
  if (from_count == 0 || from == to) return;
  const std::int64_t bytes = from_count * static_cast<std::int64_t>(item_bytes);
  check_disjoint("copy", {"from", view(static_cast<const std::byte*>(from), bytes)},
                 {"to", view(static_cast<const std::byte*>(to), bytes)});
  if (ctx.device().kind == device_kind::cpu && (is_gpu_memory(from) || is_gpu_memory(to))) {
    throw value_error("copy: an array is in GPU memory but the context is the CPU's; pass the GPU's context");
  }
  ctx.backend().copy(from, to, bytes);
}

}  // namespace detail
}  // namespace lanewise
