// The shipped iterations of conjugate gradient.
//
// Each dot product must be complete before the next update can start, so an iteration is three kernels besides the
// product, which go over a vector 10 times. The last block to finish a sum works out the scalar that follows from it
// and leaves it in device memory. So the host enqueues many iterations without waiting, and once the recurrence has
// ended, the kernels that are still in the queue do nothing. Vectors that fit one block's registers need one kernel.
#pragma once

#include <lanewise/detail/pack.cuh>

#include <cmath>

#include "patterns/conjugate_gradient/chores.cuh"
#include "patterns/conjugate_gradient/sums.cuh"

namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND {

/// A tile of each vector: so many threads, with so many packs each.
template <int Threads, int Packs>
struct tiling {
  static constexpr int threads = Threads;
  static constexpr int packs = Packs;
};

struct iteration_policy {
  using many_blocks = tiling<256, 2>;
  using one_block = tiling<512, 4>;
  static constexpr int blocks_per_processor = 4;
  static constexpr int longest_batch = 64;  ///< The most iterations between two looks by the host.
};

template <class Real, class Tiling>
inline constexpr int tile_items = Tiling::threads * Tiling::packs * pack<Real>::count;

/// A thread's items of one tile of a vector. Those past the end are zero.
template <class Real, class Tiling>
struct share {
  static constexpr int width = pack<Real>::count;
  static constexpr int count = Tiling::packs * width;

  Real items[count] = {};

  share() = default;

  __device__ share(const Real* vector, std::int64_t tile, std::int64_t size) {
#pragma unroll
    for (int row = 0; row < Tiling::packs; ++row) {
      if (start(tile, row) >= size) continue;
      const auto loaded = pack<Real>::load(vector + start(tile, row)).unpack();
#pragma unroll
      for (int item = 0; item < width; ++item) items[row * width + item] = loaded.items[item];
    }
  }

  __device__ void store(Real* vector, std::int64_t tile, std::int64_t size) const {
#pragma unroll
    for (int row = 0; row < Tiling::packs; ++row) {
      unpacked<Real, width> stored;
#pragma unroll
      for (int item = 0; item < width; ++item) stored.items[item] = items[row * width + item];
      if (start(tile, row) >= size) continue;
      store_global(reinterpret_cast<uint4*>(vector + start(tile, row)), pack<Real>::of(stored).bits);
    }
  }

  __device__ static std::int64_t start(std::int64_t tile, int row) {
    return tile * tile_items<Real, Tiling> + (row * Tiling::threads + static_cast<int>(threadIdx.x)) * width;
  }

  __device__ double dot(const share& other) const {
    double sum = 0;
#pragma unroll
    for (int item = 0; item < count; ++item) sum += double{items[item]} * other.items[item];
    return sum;
  }

  __device__ share plus(Real factor, const share& other) const {
    share result;
#pragma unroll
    for (int item = 0; item < count; ++item) result.items[item] = items[item] + factor * other.items[item];
    return result;
  }

  /// z, if this is r. Making it again costs less than storing it.
  __device__ share preconditioned(const vectors<Real>& all, std::int64_t tile) const {
    if (all.inverse_diagonal == nullptr) return *this;
    share result(all.inverse_diagonal, tile, all.size);
#pragma unroll
    for (int item = 0; item < count; ++item) result.items[item] *= items[item];
    return result;
  }
};

struct residual_sums {
  double r_dot_r = 0;
  double r_dot_z = 0;

  __device__ residual_sums operator+(const residual_sums& other) const {
    return {r_dot_r + other.r_dot_r, r_dot_z + other.r_dot_z};
  }
};

template <class Real, class Tiling>
__device__ residual_sums sums_of(const vectors<Real>& all, const share<Real, Tiling>& r, const share<Real, Tiling>& z) {
  const double r_dot_r = r.dot(r);
  return {r_dot_r, all.inverse_diagonal != nullptr ? r.dot(z) : r_dot_r};
}

// The three kernels go backwards, forwards and backwards. Each then starts with what the one before left in L2.

/// alpha, from p . q
template <class Real, class Tiling>
__global__ void __launch_bounds__(Tiling::threads) choose_step(const vectors<Real> all, std::int64_t tiles) {
  using mine = share<Real, Tiling>;
  if (!all.scalars->running()) {
    if (blockIdx.x == 0 && threadIdx.x == 0) all.scalars->stepping = false;
    return;
  }
  double sum = 0;
  for (std::int64_t tile = tiles - 1 - blockIdx.x; tile >= 0; tile -= gridDim.x) {
    sum += mine(all.direction, tile, all.size).dot(mine(all.product, tile, all.size));
  }
  if (grid_sum<Tiling::threads>(sum, reinterpret_cast<double*>(all.partials), all.arrivals)) {
    all.scalars->choose_step(sum);
  }
}

/// r -= alpha q; then beta and whether to stop, from r . r and r . z
template <class Real, class Tiling>
__global__ void __launch_bounds__(Tiling::threads) update_residual(const vectors<Real> all, std::int64_t tiles) {
  using mine = share<Real, Tiling>;
  if (!all.scalars->stepping) return;
  const auto alpha = static_cast<Real>(all.scalars->alpha);
  residual_sums sums;
  for (std::int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    const mine r = mine(all.residual, tile, all.size).plus(-alpha, mine(all.product, tile, all.size));
    sums = sums + sums_of(all, r, r.preconditioned(all, tile));
    r.store(all.residual, tile, all.size);
  }
  if (grid_sum<Tiling::threads>(sums, reinterpret_cast<residual_sums*>(all.partials), all.arrivals)) {
    all.scalars->choose_direction(sums.r_dot_r, sums.r_dot_z);
  }
}

/// e += alpha p, which has waited until now so that p is read once; and p = z + beta p
template <class Real, class Tiling>
__global__ void __launch_bounds__(Tiling::threads) update_direction(const vectors<Real> all, std::int64_t tiles) {
  using mine = share<Real, Tiling>;
  if (!all.scalars->stepping) return;
  const auto alpha = static_cast<Real>(all.scalars->alpha);
  const auto beta = static_cast<Real>(all.scalars->beta);
  const std::int64_t tile = tiles - 1 - blockIdx.x;
  const mine p(all.direction, tile, all.size);
  const mine e(all.correction, tile, all.size);
  const mine z = mine(all.residual, tile, all.size).preconditioned(all, tile);
  e.plus(alpha, p).store(all.correction, tile, all.size);
  z.plus(beta, p).store(all.direction, tile, all.size);
}

/// All three, for vectors of one tile.
template <class Real, class Tiling>
__global__ void __launch_bounds__(Tiling::threads) whole_iteration(const vectors<Real> all) {
  using mine = share<Real, Tiling>;
  __shared__ shared_slot<recurrence> slot;
  auto& state = *reinterpret_cast<recurrence*>(slot.bytes);
  if (threadIdx.x == 0) state = *all.scalars;
  const mine p(all.direction, 0, all.size);
  const mine q(all.product, 0, all.size);
  const mine e(all.correction, 0, all.size);
  mine r(all.residual, 0, all.size);

  const double p_dot_q = block_sum<Tiling::threads>(p.dot(q));
  if (threadIdx.x == 0) {
    state.stepping = false;
    if (state.running()) state.choose_step(p_dot_q);
    if (!state.stepping) *all.scalars = state;
  }
  __syncthreads();  // alpha is chosen.
  if (!state.stepping) return;
  const auto alpha = static_cast<Real>(state.alpha);
  r = r.plus(-alpha, q);
  const mine z = r.preconditioned(all, 0);
  r.store(all.residual, 0, all.size);
  e.plus(alpha, p).store(all.correction, 0, all.size);

  const residual_sums sums = block_sum<Tiling::threads>(sums_of(all, r, z));
  if (threadIdx.x == 0) {
    state.choose_direction(sums.r_dot_r, sums.r_dot_z);
    *all.scalars = state;
  }
  __syncthreads();  // beta is chosen.
  z.plus(static_cast<Real>(state.beta), p).store(all.direction, 0, all.size);
}

template <class Policy, class Real>
void enqueue_iteration(const call& run, const vectors<Real>& all) {
  using one = typename Policy::one_block;
  using many = typename Policy::many_blocks;
  if (all.size <= tile_items<Real, one>) return launch(run, whole_iteration<Real, one>, {1, one::threads}, all);
  const std::int64_t tiles = divide_up(all.size, tile_items<Real, many>);
  const std::int64_t resident = Policy::blocks_per_processor * run.limits().processors;
  const launch_shape summing{smaller(tiles, smaller(resident, most_blocks(run))), many::threads};
  launch(run, choose_step<Real, many>, summing, all, tiles);
  launch(run, update_residual<Real, many>, summing, all, tiles);
  launch(run, update_direction<Real, many>, {tiles, many::threads}, all, tiles);
}

/// How many iterations to enqueue before looking again. A look leaves the GPU idle, but the product is wasted in each
/// iteration past the end. So this is half of what the pace so far needs, and no more than have been done.
inline std::int64_t next_batch(const recurrence& start, const recurrence& now, int longest) {
  const auto done = static_cast<double>(now.iterations - start.iterations);
  const double gained = std::log(start.r_dot_r / now.r_dot_r);
  const double needed = gained > 0 ? done * std::log(now.r_dot_r / now.goal) / gained : done;
  const double batch = clamped<double>(smaller(needed / 2, done), 2, longest);
  return smaller(static_cast<std::int64_t>(batch), now.limit - now.iterations);
}

template <class Policy>
void iterate_in_batches(const call& run, const problem& job, const any_vectors& memory, recurrence& state) {
  const recurrence start = state;
  run.copy(&start, memory.scalars, sizeof start);
  while (state.running()) {
    for (std::int64_t left = next_batch(start, state, Policy::longest_batch); left > 0; --left) {
      multiply(job, memory);
      with_reals(job, memory, [&](const auto& all) { enqueue_iteration<Policy>(run, all); });
    }
    fetch(run, memory.scalars, &state, sizeof state);
    announce(job, state);
  }
}

template <class Policy>
void solve_in_batches(call& run, const problem& job) {
  solve_on_device(run, job, iterate_in_batches<Policy>);
}

}  // namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND
