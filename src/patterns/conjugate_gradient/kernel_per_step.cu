// The method as the textbook writes it, with a kernel for each line and the scalars on the host. Besides the product,
// an iteration makes five launches, goes over a vector 12 times, and twice leaves the GPU idle while the host fetches a
// dot product. The tuned variant fuses the lines, and keeps the scalars on the device.
#include "patterns/conjugate_gradient/chores.cuh"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND {
namespace {

constexpr int most_sums = 1024;

/// Each block writes the sum of its share, and the host adds those up.
template <class Real>
__global__ void dot_kernel(const Real* a, const Real* b, std::int64_t size, double* block_sums) {
  auto* partial = dynamic_shared<double>();
  double sum = 0;
  for (std::int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
    sum += double{a[i]} * b[i];
  }
  partial[threadIdx.x] = sum;
  for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();  // The previous step's sums are written.
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
  }
  if (threadIdx.x == 0) block_sums[blockIdx.x] = partial[0];
}

/// out = a + factor b
template <class Real>
__global__ void add_multiple(Real* out, const Real* a, Real factor, const Real* b, std::int64_t size) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) out[i] = a[i] + factor * b[i];
}

template <class Real>
__global__ void precondition(Real* z, const Real* inverse_diagonal, const Real* r, std::int64_t size) {
  const std::int64_t i = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) z[i] = inverse_diagonal[i] * r[i];
}

void iterate(const call& run, const problem& job, const any_vectors& memory, recurrence& state) {
  const int threads = block_size_or(job.rung, 256);
  const launch_shape each_item{divide_up(job.size, threads), threads};
  const std::int64_t sums = smaller(each_item.blocks, smaller<std::int64_t>(most_blocks(run), most_sums));

  with_reals(job, memory, [&]<class Real>(const vectors<Real>& all) {
    const auto dot = [&](const Real* a, const Real* b) {
      auto* block_sums = reinterpret_cast<double*>(all.partials);
      launch(run, dot_kernel<Real>, {sums, threads, bytes_of<double>(threads)}, a, b, all.size, block_sums);
      double on_host[most_sums];
      fetch(run, block_sums, on_host, sums * sizeof(double));
      double total = 0;
      for (int block = 0; block < sums; ++block) total += on_host[block];
      return total;
    };
    const bool jacobi = all.inverse_diagonal != nullptr;
    Real* r = all.residual;
    Real* p = all.direction;
    Real* q = all.product;
    Real* z = jacobi ? q : r;  // q has been used by the time that z is made.

    while (state.running()) {
      multiply(job, memory);
      state.choose_step(dot(p, q));
      if (!state.running()) return;
      launch(run, add_multiple<Real>, each_item, all.correction, all.correction, state.alpha, p, all.size);
      launch(run, add_multiple<Real>, each_item, r, r, -state.alpha, q, all.size);
      if (jacobi) launch(run, precondition<Real>, each_item, z, all.inverse_diagonal, r, all.size);
      const double r_dot_r = dot(r, r);
      state.choose_direction(r_dot_r, jacobi ? dot(r, z) : r_dot_r);
      launch(run, add_multiple<Real>, each_item, p, z, state.beta, p, all.size);
      announce(job, state);
    }
  });
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  return first_unmet({options_in_range(job.rung), block_size_is_power_of_two(job.rung)});
}

}  // namespace

extern const variant<problem> kernel_per_step{
    .name = "kernel_per_step",
    .idea = "A kernel for each line of the method, and the host reads back each dot product.",
    .takes_block_size = true,
    .declines = declines,
    .run = [](call& run, const problem& job) { solve_on_device(run, job, iterate); }};

}  // namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND
