// Which tuned kernel takes a product.
#pragma once

#include <type_traits>

#include "patterns/matmul/tuned/direct.cuh"
#include "patterns/matmul/tuned/hopper.cuh"
#include "patterns/matmul/tuned/narrow_tiles.cuh"
#include "patterns/matmul/tuned/repack.cuh"
#include "patterns/matmul/tuned/wide_tiles.cuh"
#include "patterns/matvec/tuned.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND {

struct matmul_policy {
  using medium_wide = wide_shape<2, 2, 1, 32, 64, 4, 3>;
  using one_warp = wide_shape<1, 1, 1, 32, 64, 3, 12>;

  /// Only a GPU with f64 tensor cores is sure to have shared memory enough for a fourth stage of f64.
  template <class T, bool Tensor>
  using deep_wide = wide_shape<1, 1, 4, 32, 128, (Tensor ? 4 : 3) + (sizeof(T) == 4 ? 2 : 0), 3>;

  /// Only f32 sums leave registers enough for the largest tile.
  template <class T, bool Tensor>
  using wide =
      std::conditional_t<sizeof(T) == 4 && !Tensor,
                         shapes<wide_shape<2, 4, 1, 64, 64, 3, 2>, medium_wide, deep_wide<T, Tensor>, one_warp>,
                         shapes<medium_wide, deep_wide<T, Tensor>, one_warp>>;
  using narrow = shapes<narrow_shape<128, 128>, narrow_shape<64, 64>>;
  using split = narrow_shape<64, 64, 2>;

  static kernel_features features(const call& run) { return run.limits().features; }

  static bool suits_no_tile(const problem& job) { return is_too_thin_for_tiles(job); }

  /// Splitting takes three more kernels, which a small or skinny product does not repay.
  static bool worth_splitting(const problem& job) {
    return smaller(job.m, smaller(job.n, job.k)) >= 256 &&
           job.batches * job.m * job.n >= larger<std::int64_t>(768 * 768, (1 << 30) / job.k);
  }
};

/// Fitted to measured times. A processor needs about eight warps, or a second block, to stay busy.
template <class T, class Shape>
tile_cost wide_cost(Shape /*shape*/) {
  constexpr int depth = Shape::depth(sizeof(T));
  return {.rows = Shape::rows,
          .columns = Shape::columns,
          .depth = depth,
          .step_nanoseconds = depth * (0.004 * Shape::rows * Shape::columns + 0.03 * (Shape::rows + Shape::columns)),
          .end_nanoseconds = (Shape::deep > 1 ? 1.1 : 0.35) * Shape::rows * Shape::columns,
          .least_tiles = larger(1.3, 256.0 / Shape::threads - 0.7)};
}

/// Calls `use` with std::true_type if the f64 tensor cores should multiply.
template <class Policy, class Use>
void with_wide_cores(const call& run, Use use) {
  if (Policy::features(run).fast_f64) return use(std::true_type{});
  use(std::false_type{});
}

/// The TMA counts in 32 bits, and tiles reach a little past the edges.
template <class Policy>
bool suits_hopper(const call& run, const problem& job) {
  return Policy::features(run).has_wgmma && larger(larger(job.m, job.n), larger(job.k, 2 * job.batches)) < 1 << 30;
}

/// c is of type T, or is narrower and gets its sums by way of slices.
template <class Policy, class T>
void multiply_wide(call& run, const problem& job) {
#ifdef LANEWISE_BACKEND_IS_CUDA
  // Its tiles are large, and an operand may need a copy first.
  const bool fills_its_tiles = smaller(job.m, job.n) > 32 && job.m * job.n > 64 * 64 && job.k >= 32 &&
                               job.batches * job.m * job.n > 400'000'000 / job.k;
  if (suits_hopper<Policy>(run, job) && Policy::features(run).fast_f64 && fills_its_tiles) {
    return hopper::multiply_wide<T>(run, job, prepare_operands(run, job, job.in_type, dense_axis::either));
  }
#endif
  with_wide_cores<Policy>(run, [&]<bool Tensor>(std::bool_constant<Tensor>) {
    const auto cost = [](auto choice) { return wide_cost<T>(choice); };
    const auto use = [&]<class Shape>(Shape, const tiling& tiles) {
      const auto multiply = [&](const output& out) { launch_wide_tiles<T, Tensor, Shape>(run, job, tiles, out); };
      if (job.out_type == dtype_of<T>) return into_c(run, job, tiles.slices, multiply);
      through_slices(run, job, tiles.slices, multiply);
    };
    with_quickest(typename Policy::template wide<T, Tensor>{}, job, run.limits(), cost, use);
  });
}

/// `Item` is half, bfloat16, or float for TF32.
template <class Policy, class Item>
void multiply_narrow(call& run, const problem& job) {
  constexpr bool is_tf32 = sizeof(Item) == 4;
#ifdef LANEWISE_BACKEND_IS_CUDA
  if (suits_hopper<Policy>(run, job)) {
    // The TMA rounds to TF32 as it loads.
    const dense_axis allowed = is_tf32 ? dense_axis::k : dense_axis::either;
    return hopper::multiply_narrow<Item>(run, job, prepare_operands(run, job, dtype_of<Item>, allowed));
  }
#endif
  const operands from = is_tf32 ? tf32_operands(run, job) : prepare_operands(run, job, dtype_of<Item>, dense_axis::k);
  const auto cost = []<class Shape>(Shape) { return Shape::template cost<Item>(); };
  with_quickest(typename Policy::narrow{}, job, run.limits(), cost, [&]<class Shape>(Shape, const tiling& tiles) {
    into_c(run, job, tiles.slices, [&](const output& out) { launch_narrow_tiles<Item, Shape>(run, from, tiles, out); });
  });
}

/// For a GPU whose tensor cores do not take bf16.
template <class Policy>
void multiply_widened(call& run, const problem& job) {
  const operands from = prepare_operands(run, job, dtype::f32, dense_axis::k);
  const auto lines_of = [](const operand& copy) {
    return matrices<const void>{copy.data, copy.planes_per_batch * copy.plane_stride, copy.pitch, 1};
  };
  problem wide = job;
  wide.in_type = dtype::f32;
  wide.a = lines_of(from.a);
  wide.b = lines_of(from.b).transposed();
  multiply_wide<Policy, float>(run, wide);
}

template <class Policy>
void multiply_split(call& run, const problem& job) {
  const bool on_hopper = suits_hopper<Policy>(run, job);
  split_state split{};
  const operands from = split_operands(run, job, on_hopper ? dense_axis::either : dense_axis::k, split);
#ifdef LANEWISE_BACKEND_IS_CUDA
  if (on_hopper) hopper::multiply_split(run, job, from, split);
#endif
  if (!on_hopper) {
    using shape = typename Policy::split;
    const tiling tiles = tile(job, run.limits(), shape::template cost<half>(), false);
    launch_narrow_tiles<half, shape>(run, from, tiles, output::of(job), split);
  }
  using again = typename Policy::medium_wide;
  const tiling tiles = tile(job, run.limits(), wide_cost<float>(again{}), false);
  with_wide_cores<Policy>(run, [&]<bool Tensor>(std::bool_constant<Tensor>) {
    launch_wide_tiles<float, Tensor, again>(run, job, tiles, output::of(job), split.redo);
  });
}

template <class Policy>
void solve_tuned(call& run, const problem& given) {
  // The kernels write along the rows of c.
  const bool by_columns = given.c.row_stride == 1 && given.c.column_stride != 1 && given.n > 1;
  const problem job = by_columns ? given.transposed() : given;
  if (job.k == 0) return add_slices(run, job, {}, 0);
  if (job.m == 1 || job.n == 1) return matvec::solve_tuned(run, job.n == 1 ? job : job.transposed());
  if (Policy::suits_no_tile(job)) {
    return with_any_float(job.in_type, [&]<class In>(In /*item*/) { launch_directly<In>(run, job); });
  }

  if (job.in_type == dtype::f64) return multiply_wide<Policy, double>(run, job);
  if (job.kept == precision::split && Policy::worth_splitting(job)) return multiply_split<Policy>(run, job);
  if (narrow_type(job) == dtype::f16) return multiply_narrow<Policy, half>(run, job);
  if (Policy::features(run).architecture >= 80) {
    if (narrow_type(job) == dtype::bf16) return multiply_narrow<Policy, bfloat16>(run, job);
    if (job.kept == precision::tf32) return multiply_narrow<Policy, float>(run, job);
  }
  if (job.in_type == dtype::bf16) return multiply_widened<Policy>(run, job);
  multiply_wide<Policy, float>(run, job);
}

}  // namespace lanewise::patterns::matmul::inline LANEWISE_BACKEND
