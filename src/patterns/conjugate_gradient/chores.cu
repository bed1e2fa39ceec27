// The passes before and after the iterations, and the diagonal of a matrix, on a GPU.
#include "patterns/conjugate_gradient/chores.cuh"
#include "patterns/conjugate_gradient/chores.hpp"
#include "patterns/conjugate_gradient/sums.cuh"

namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND {
namespace {

constexpr int threads = 256;

/// The totals end up in the first of the partial sums.
template <class Real>
__global__ void __launch_bounds__(threads) chore_kernel(const problem job, const vectors<Real> all, const chore work) {
  totals sums;
  const std::int64_t stride = std::int64_t{gridDim.x} * threads;
  for (std::int64_t i = blockIdx.x * threads + threadIdx.x; i < all.size; i += stride) {
    sums = sums + do_item(job, all, work, i);
  }
  if (work.has_totals() && grid_sum<threads>(sums, all.partials, all.arrivals)) all.partials[0] = sums;
}

/// A thread searches a short row, and the whole warp a long one.
template <class Real, class Index>
__global__ void __launch_bounds__(threads) diagonal_kernel(const sparse_form a, int parts, Real* diagonal) {
  const std::int64_t row = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  const auto* offsets = static_cast<const Index*>(a.offsets);
  const Index first = row < a.rows ? offsets[row] : 0;
  const Index end = row < a.rows ? offsets[row + 1] : 0;
  const bool is_long = end - first > 2 * warp_size;
  Real item = is_long ? 0 : sum_in_column<Real, Index>(a, parts, row, first, end, 1);
  for (unsigned waiting = __ballot_sync(all_lanes, is_long); waiting != 0; waiting &= waiting - 1) {
    const int owner = __ffs(static_cast<int>(waiting)) - 1;
    const std::int64_t start = shuffle_from(first, owner);
    const Real part = sum_in_column<Real, Index>(a, parts, row - lane_index() + owner, start + lane_index(),
                                                 shuffle_from(end, owner), warp_size);
    const Real sum = uniform(warp_fold(part, [](Real one, Real other) { return one + other; }));
    if (lane_index() == owner) item = sum;
  }
  if (row < a.rows) diagonal[row * parts] = item;
}

totals do_chore(const call& run, const problem& job, const any_vectors& memory, const chore& work) {
  const std::int64_t blocks = smaller(divide_up(job.size, threads), most_blocks(run));
  with_reals(job, memory, [&]<class Real>(const vectors<Real>& all) {
    launch(run, chore_kernel<Real>, {blocks, threads}, job, all, work);
  });
  totals sums;
  if (work.has_totals()) fetch(run, memory.partials, &sums, sizeof sums);
  return sums;
}

void find_diagonal(const call& run, const sparse_form& a, void* diagonal) {
  with_matrix_types(a, [&]<class Real, class Index>(Real, Index, int parts) {
    launch(run, diagonal_kernel<Real, Index>, {divide_up(a.rows, threads), threads}, a, parts,
           static_cast<Real*>(diagonal));
  });
}

}  // namespace

void solve_on_device(call& run, const problem& job, decltype(steps::iterate) iterate) {
  solve(run, job, {most_blocks(run), do_chore, find_diagonal, iterate});
}

}  // namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND
