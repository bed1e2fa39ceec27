// The contexts that all tests share, and memory that is reused from case to case: cudaMalloc and cudaFree take longer
// than a small case does.
#pragma once

#include <lanewise/context.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace lanewise::tests {

/// Throws device_error if there is no such device.
const context& shared_context(device_kind kind);

/// Whether each array gets an allocation that ends where it does, in place of guard bands: a sanitizer or the simulator
/// then sees reads past the end too.
bool has_exact_memory(device_kind kind);

/// Aligned to 256 bytes, and holding anything.
std::shared_ptr<std::byte> borrow_bytes(device_kind kind, std::int64_t size);

/// Call it before main returns, while CUDA is still there.
void release_shared_state();

}  // namespace lanewise::tests
