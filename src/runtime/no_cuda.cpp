// Linked in place of cuda.cpp when the library is built without nvcc.
#include <lanewise/error.hpp>

#include "runtime/backend.hpp"

namespace lanewise::detail {
namespace {

[[noreturn]] void refuse() {
  throw device_error(
      "no GPU can be used: Lanewise was built without CUDA; use the CPU, or build it where nvcc is found");
}

}  // namespace

std::vector<device_info> cuda_devices() { return {}; }
bool has_kernels_for(const device_info& /*device*/) { return false; }
std::shared_ptr<backend> make_cuda_backend(int /*device*/) { refuse(); }
std::shared_ptr<backend> make_cuda_backend(CUstream_st* /*stream*/) { refuse(); }
bool is_gpu_memory(const void* /*address*/) { return false; }

}  // namespace lanewise::detail
