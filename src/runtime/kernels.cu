// The runtime's own kernel.
#include <lanewise/detail/launch.cuh>

#include "runtime/types.hpp"

namespace lanewise::detail::inline LANEWISE_BACKEND {
namespace {

template <class T>
__global__ void gather_items(const T* from, const __grid_constant__ index_map map, T* to, std::int64_t count) {
  const std::int64_t stride = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < count; index += stride) {
    to[index] = from[map(index)];
  }
}

}  // namespace

/// All kernels are compiled alike, so a GPU that can load this one can load them all.
const void* any_kernel() { return reinterpret_cast<const void*>(&gather_items<std::uint8_t>); }

void gather(const call& run, const void* from, const index_map& map, void* to, std::int64_t count, int item_bytes) {
  constexpr int threads = 256;
  const std::int64_t blocks = smaller<std::int64_t>(divide_up(count, threads), 64 * run.limits().processors);
  with_width(item_bytes, [&]<class T>(T) {
    launch(run, gather_items<T>, {blocks, threads}, static_cast<const T*>(from), map, static_cast<T*>(to), count);
  });
}

}  // namespace lanewise::detail::inline LANEWISE_BACKEND
