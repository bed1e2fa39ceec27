// Linked in place of cuda.cpp when the library is built without nvcc.
#include <lanewise/error.hpp>

#include "runtime/backend.hpp"
#include "runtime/message.hpp"

namespace lanewise::detail {
namespace {

[[noreturn]] void refuse() {
  throw device_error(message("no GPU can be used: Lanewise was built without CUDA, since ", why_no_cuda(),
                             "; use the CPU, or build it again with nvcc on PATH"));
}

}  // namespace

std::vector<device_info> cuda_devices() { return {}; }
bool has_kernels_for(const device_info& /*device*/) { return false; }
std::shared_ptr<backend> make_cuda_backend(int /*device*/) { refuse(); }
std::shared_ptr<backend> make_cuda_backend(int /*device*/, CUstream_st* /*stream*/) { refuse(); }
int current_gpu() { return 0; }
bool is_gpu_memory(const void* /*address*/) { return false; }

}  // namespace lanewise::detail
