// Coarsening: each thread combines 2 * tile items in a register before the tree starts.
// That loop has no barrier and no idle thread, and there are `tile` times fewer trees and atomics. Nothing in it is
// particular to sums, so this rung takes its operator as an argument. The tree still costs a barrier a round;
// warp_shuffle.cu needs one in all.
#include "patterns/reduce/operators.cuh"

namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND {
namespace {

template <class In, class T, class Operator>
__global__ void coarsened_reduce(const In* in, std::int64_t size, int tile, Operator combine,
                                 typename Operator::total* result) {
  T* partial = dynamic_shared<T>();
  const unsigned t = threadIdx.x;
  const std::int64_t segment = 2 * tile * blockDim.x;
  const std::int64_t first = segment * blockIdx.x;
  const std::int64_t end = smaller(first + segment, size);
  T value = combine.identity;
  for (std::int64_t i = first + t; i < end; i += blockDim.x) value = combine(value, in[i]);
  partial[t] = value;

  for (unsigned stride = blockDim.x / 2; stride >= 1; stride /= 2) {
    __syncthreads();  // The values that this round reads are written.
    if (t < stride) partial[t] = combine(partial[t], partial[t + stride]);
  }
  if (t == 0) combine.atomically(result, partial[0]);
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  const bool wants_position = job.operation == op::argmin || job.operation == op::argmax;
  return unmet(job, requirement{!wants_position, "it takes sum, min and max"}, block_size_is_power_of_two(job.rung));
}

template <class T, class In, class Operator>
void reduce_with(call& run, const problem& job, const In* in, Operator combine, typename Operator::total* result) {
  const int threads = block_size_or(job.rung, 256);
  const int tile = tile_or(job.rung, 16);
  const launch_shape grid{divide_up(size_in(job), 2 * tile * threads), threads, bytes_of<T>(threads)};
  launch(run, coarsened_reduce<In, T, Operator>, grid, in, size_in(job), tile, combine, result);
}

void solve(call& run, const problem& job) {
  if (job.operation == op::sum) {
    return with_arrays(run, job, [&]<class In, class Sum>(const In* in, Sum* out) {
      through_total(run, out, [&](total_for<Sum>* total) { reduce_with<Sum>(run, job, in, add<Sum>{}, total); });
    });
  }
  with_type(job.in_type, [&]<class T>(T) {
    if constexpr (sizeof(T) >= 4) {
      const auto* in = static_cast<const T*>(dense_input(run, job));
      T* best = run.scratch<T>(1);
      run.copy(in, best, sizeof(T));  // Any item will do as the one to beat.
      reduce_with<T>(run, job, in, extreme<T>::make(job.operation == op::max), best);
      run.copy(best, job.out, sizeof(T));
    }
  });
}

}  // namespace

extern const variant<problem> coarsened{.name = "coarsened",
                                        .idea = "Each thread combines many items in a register before the tree.",
                                        .improves_on = "many_blocks",
                                        .takes_block_size = true,
                                        .takes_tile = true,
                                        .declines = declines,
                                        .run = solve};

}  // namespace lanewise::patterns::reduce::inline LANEWISE_BACKEND
