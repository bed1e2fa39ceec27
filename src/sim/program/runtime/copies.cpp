// Copies and fills, of allocations and of variables on the device.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <set>

#include "sim/program/runtime/call.hpp"

using namespace lanewise::sim;

namespace {

/// Variables whose address on the device the program has. For any other, `&variable` is only the host's stand-in.
std::set<const void*> addressable;

/// One end of a copy.
struct side {
  const char* role;
  const void* start;
  std::size_t pitch = 0;
  bool is_symbol = false;
};

struct rectangle {
  std::size_t row_bytes;
  std::size_t rows = 1;
};

enum class place : std::uint8_t { host, device, either };

bool is_allocation(const extent& memory) {
  return memory.kind == memory_kind::device || memory.kind == memory_kind::managed ||
         memory.kind == memory_kind::pinned;
}

cudaError_t check_side(const runtime_call& call, const side& end, rectangle size, place expected) {
  const std::string subject = std::string("Its ") + end.role;
  const auto invalid = [&](const std::string& reason) { return call.fail(cudaErrorInvalidValue, subject + reason); };
  if (end.start == nullptr) return invalid(" is null. Check that it was allocated.");
  if (size.rows > 1 && end.pitch < size.row_bytes) {
    return call.fail(cudaErrorInvalidPitchValue, subject + " has a pitch of " + std::to_string(end.pitch) +
                                                     " bytes, which is less than a row's " +
                                                     std::to_string(size.row_bytes) + ". Both are in bytes.");
  }
  std::optional<extent> memory = extent_near(end.start);
  const bool is_allocated = memory && is_allocation(*memory);
  if (memory && !contains(*memory, end.start) && !end.is_symbol && !(is_allocated && expected == place::device)) {
    memory.reset();
  }
  const bool has_address = end.is_symbol || (memory && (is_allocated || addressable.contains(memory->start)));
  if (expected == place::device && !has_address) {
    return invalid(
        " should be on the device, and did not come from cudaMalloc. Check the order of the arguments and "
        "the direction. A __device__ or __constant__ variable needs cudaMemcpyToSymbol or cudaMemcpyFromSymbol.");
  }
  if (!memory || memory->kind == memory_kind::literal) return cudaSuccess;
  if (memory->freed) return invalid(" is " + described(*memory) + ", which has been freed.");

  const std::ptrdiff_t offset = static_cast<const std::byte*>(end.start) - memory->start;
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(size.rows - 1, end.pitch, &bytes) ||
      __builtin_add_overflow(bytes, size.row_bytes, &bytes)) {
    bytes = SIZE_MAX;
  }
  if (!contains(*memory, end.start) || bytes > memory->bytes - offset) {
    return invalid(" is " + std::to_string(bytes) + " bytes from byte " + std::to_string(offset) + " of " +
                   (memory->name.empty() ? "an allocation" : memory->name) + ", which has " +
                   std::to_string(memory->bytes) + ". Check both sizes: they are in bytes, not in items.");
  }
  if (expected == place::host && memory->kind == memory_kind::device) {
    call.warn(subject + " should be on the host, and is " + described(*memory) +
              " on the device. Check the direction.");
  }
  return cudaSuccess;
}

cudaError_t copy(const runtime_call& call, side to, side from, rectangle size, cudaMemcpyKind kind,
                 cudaStream_t stream = nullptr) {
  const auto place_of = [&](int bit) {
    return kind == cudaMemcpyDefault ? place::either : (kind & bit) != 0 ? place::device : place::host;
  };
  const place to_place = place_of(cudaMemcpyHostToDevice);
  const place from_place = place_of(cudaMemcpyDeviceToHost);
  if (kind < 0 || kind > cudaMemcpyDefault || (to.is_symbol && to_place == place::host) ||
      (from.is_symbol && from_place == place::host)) {
    return call.fail(cudaErrorInvalidMemcpyDirection, "This call cannot copy in that direction. Check its arguments.");
  }
  if (const cudaError_t error = check_stream(call, stream)) return error;
  if (size.row_bytes == 0 || size.rows == 0) return cudaSuccess;
  // The side that should be on the device goes first: with the two swapped, that is an error and the other a warning.
  const bool source_first = kind == cudaMemcpyDeviceToHost;
  for (const bool is_source : {source_first, !source_first}) {
    const cudaError_t error = check_side(call, is_source ? from : to, size, is_source ? from_place : to_place);
    if (error != cudaSuccess) return error;
  }
  for (std::size_t row = 0; row < size.rows; ++row) {
    std::memmove(static_cast<std::byte*>(const_cast<void*>(to.start)) + row * to.pitch,
                 static_cast<const std::byte*>(from.start) + row * from.pitch, size.row_bytes);
  }
  mark_written(to.start);
  return cudaSuccess;
}

cudaError_t fill(const runtime_call& call, void* to, std::size_t pitch, int byte, rectangle size,
                 cudaStream_t stream = nullptr) {
  if (const cudaError_t error = check_stream(call, stream)) return error;
  if (size.row_bytes == 0 || size.rows == 0) return cudaSuccess;
  if (const cudaError_t error = check_side(call, {"destination", to, pitch}, size, place::device)) return error;
  for (std::size_t row = 0; row < size.rows; ++row) {
    std::memset(static_cast<std::byte*>(to) + row * pitch, byte, size.row_bytes);
  }
  mark_written(to);
  return cudaSuccess;
}

/// Calls `use` with the variable, if it is one.
template <class Use>
cudaError_t with_symbol(const runtime_call& call, const void* symbol, const Use& use) {
  if (const std::optional<extent> variable = adopt_variable(symbol)) return use(*variable);
  return call.fail(cudaErrorInvalidSymbol,
                   "Its symbol is not a __constant__ variable, or a __device__ one without const. Pass the variable "
                   "itself: not its address, one of its items, or its name in quotes.");
}

/// g++ puts a `const __constant__` variable in pages that cannot be written, and CUDA does not.
void make_writable(const extent& variable) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(variable.start) % getpagesize();
  mprotect(variable.start - into_page, variable.bytes + into_page, PROT_READ | PROT_WRITE);
}

cudaError_t copy_symbol(const runtime_call& call, const void* symbol, std::size_t offset, bool to_symbol,
                        const void* other, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream = nullptr) {
  return with_symbol(call, symbol, [&](const extent& variable) {
    if (offset > variable.bytes || bytes > variable.bytes - offset) {
      return call.fail(cudaErrorInvalidValue, "It copies " + std::to_string(bytes) + " bytes from byte " +
                                                  std::to_string(offset) + " of " + described(variable) +
                                                  ", which has " + std::to_string(variable.bytes) + '.');
    }
    if (to_symbol) make_writable(variable);
    const side inside{"symbol", variable.start + offset, 0, true};
    return to_symbol ? copy(call, inside, {"source", other}, {bytes}, kind, stream)
                     : copy(call, {"destination", other}, inside, {bytes}, kind, stream);
  });
}

cudaError_t check_managed(const runtime_call& call, const void* start, std::size_t bytes) {
  const std::optional<extent> memory = extent_near(start);
  if (memory && (memory->kind == memory_kind::managed || addressable.contains(memory->start))) {
    return check_side(call, {"range", start}, {bytes}, place::either);
  }
  return call.fail(cudaErrorInvalidValue, "That memory is not managed. Allocate it with cudaMallocManaged.");
}

}  // namespace

bool lanewise::sim::adopt_managed(const volatile void* variable) noexcept {
  addressable.insert(const_cast<const void*>(variable));
  return adopt_variable(const_cast<const void*>(variable)).has_value();
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return copy(LANEWISE_THIS_CALL, {"destination", to}, {"source", from}, {bytes}, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(LANEWISE_THIS_CALL, {"destination", to}, {"source", from}, {bytes}, kind, stream);
}

cudaError_t cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t row_bytes, std::size_t rows, cudaMemcpyKind kind) {
  return copy(LANEWISE_THIS_CALL, {"destination", to, to_pitch}, {"source", from, from_pitch}, {row_bytes, rows}, kind);
}

cudaError_t cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                              std::size_t row_bytes, std::size_t rows, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(LANEWISE_THIS_CALL, {"destination", to, to_pitch}, {"source", from, from_pitch}, {row_bytes, rows}, kind,
              stream);
}

cudaError_t cudaMemset(void* to, int byte, std::size_t bytes) { return fill(LANEWISE_THIS_CALL, to, 0, byte, {bytes}); }

cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t stream) {
  return fill(LANEWISE_THIS_CALL, to, 0, byte, {bytes}, stream);
}

cudaError_t cudaMemset2D(void* to, std::size_t pitch, int byte, std::size_t row_bytes, std::size_t rows) {
  return fill(LANEWISE_THIS_CALL, to, pitch, byte, {row_bytes, rows});
}

cudaError_t cudaMemset2DAsync(void* to, std::size_t pitch, int byte, std::size_t row_bytes, std::size_t rows,
                              cudaStream_t stream) {
  return fill(LANEWISE_THIS_CALL, to, pitch, byte, {row_bytes, rows}, stream);
}

cudaError_t cudaMemPrefetchAsync(const void* managed, std::size_t bytes, int /*device*/, cudaStream_t stream) {
  const runtime_call call = LANEWISE_THIS_CALL;
  if (const cudaError_t error = check_stream(call, stream)) return error;
  return check_managed(call, managed, bytes);
}

cudaError_t cudaMemAdvise(const void* managed, std::size_t bytes, cudaMemoryAdvise /*advice*/, int /*device*/) {
  return check_managed(LANEWISE_THIS_CALL, managed, bytes);
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* managed, std::size_t bytes, unsigned /*flags*/) {
  const runtime_call call = LANEWISE_THIS_CALL;
  if (const cudaError_t error = check_stream(call, stream)) return error;
  return check_managed(call, managed, bytes);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                               cudaMemcpyKind kind) {
  return copy_symbol(LANEWISE_THIS_CALL, symbol, offset, true, from, bytes, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(LANEWISE_THIS_CALL, symbol, offset, true, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_symbol(LANEWISE_THIS_CALL, symbol, offset, false, to, bytes, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_symbol(LANEWISE_THIS_CALL, symbol, offset, false, to, bytes, kind, stream);
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  const runtime_call call = LANEWISE_THIS_CALL;
  return with_symbol(call, symbol, [&](const extent& variable) {
    addressable.insert(variable.start);
    return call.give(address, variable.start);
  });
}

cudaError_t cudaGetSymbolSize(std::size_t* bytes, const void* symbol) {
  const runtime_call call = LANEWISE_THIS_CALL;
  return with_symbol(call, symbol, [&](const extent& variable) { return call.give(bytes, variable.bytes); });
}
