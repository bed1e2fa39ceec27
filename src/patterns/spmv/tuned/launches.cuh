// The kernels of the tuned product: the spans, and then the rows that they cut.
#pragma once

#include "patterns/spmv/tuned/span.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {

template <class T>
__device__ void write_empty_rows(const product<T>& job) {
  const std::int64_t stride = std::int64_t{gridDim.x} * blockDim.x;
  std::int64_t rank = job.layout.filled_rows + std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
#pragma unroll 1
  for (; rank < job.rows; rank += stride) job.out.write(job.layout.row_of(rank), T{});
}

template <class Policy, column_coding Coding, class T>
inline constexpr int least_blocks =
    Coding == column_coding::banded && sizeof(T) == 4 ? Policy::least_banded_f32_blocks : Policy::least_blocks;

template <class Policy, column_coding Coding, class T>
__global__ void __launch_bounds__(Policy::threads, (least_blocks<Policy, Coding, T>)) multiply_spans(product<T> job) {
  constexpr int warps = Policy::threads / warp_size;
  __shared__ T sums[warps][lane_entries<Policy, T> * warp_size];
  const std::int64_t span = std::int64_t{blockIdx.x} * warps + uniform(warp_index());
  if (span < job.layout.spans) multiply_span<Policy, Coding, T>(job, span, sums[warp_index()], nullptr);
  write_empty_rows(job);
}

template <class T>
__global__ void gather_warm_items(const T* x, const int* warm_columns, int count, T* warm_x) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count) warm_x[index] = x[warm_columns[index]];
}

/// In a power-law matrix a few columns have most of the entries. A block stays on each multiprocessor with their items
/// of x in shared memory, where a scattered read costs a small part of what it does in L1 or L2.
template <class Policy, class T>
__global__ void __launch_bounds__(Policy::hot_threads, 1) multiply_hot_spans(product<T> job) {
  constexpr int warps = Policy::hot_threads / warp_size;
  constexpr int tile_entries = lane_entries<Policy, T> * warp_size;
  T* const sums = dynamic_shared<T>();
  T* const hot = sums + warps * tile_entries;
#pragma unroll 8
  for (int index = threadIdx.x; index < job.layout.hot_count; index += Policy::hot_threads)
    hot[index] = job.warm_x[index];
  __syncthreads();  // The hot items have arrived.
  const int warp = uniform(warp_index());
  for (std::int64_t span = warp * gridDim.x + blockIdx.x; span < job.layout.spans; span += gridDim.x * warps) {
    multiply_span<Policy, column_coding::hot>(job, span, sums + warp * tile_entries, hot);
    note_progress();
  }
  write_empty_rows(job);
}

/// A block for each long row, and then a thread for each of the others.
template <int Threads, class T>
__global__ void __launch_bounds__(Threads) finish_cut_rows(product<T> job) {
  const span_layout& layout = job.layout;
  if (blockIdx.x >= layout.long_cut_count) {
    const std::int64_t index = (blockIdx.x - layout.long_cut_count) * Threads + threadIdx.x;
    if (index >= layout.short_cut_count) return;
    const cut_row cut = layout.short_cuts[index];
    T sum = job.leads[cut.last];
#pragma unroll 4
    for (std::int64_t span = cut.first; span < cut.last; ++span) sum += job.tails[span];
    job.out.write(cut.row, sum);
    return;
  }
  __shared__ T warp_sums[Threads / warp_size];
  const cut_row cut = layout.long_cuts[blockIdx.x];
  T sum = threadIdx.x == 0 ? job.leads[cut.last] : T{};
#pragma unroll 8
  for (std::int64_t span = cut.first + threadIdx.x; span < cut.last; span += Threads) sum += job.tails[span];
  const auto add = [](const T& a, const T& b) { return a + b; };
  sum = warp_fold(sum, add);
  if (lane_index() == 0) warp_sums[warp_index()] = sum;
  __syncthreads();  // Every warp's sum is written.
  if (threadIdx.x == 0) job.out.write(cut.row, fold_pairwise<Threads / warp_size>(warp_sums, add));
}

/// The shared memory of `multiply_hot_spans` that the hot items cannot have.
template <class Policy>
inline constexpr int hot_sums_bytes = Policy::hot_threads * Policy::lane_bytes;

template <class Policy, class T>
void launch_spans(call& run, product<T>& job) {
  const span_layout& layout = job.layout;
  if (layout.coding == column_coding::hot) {
    T* const warm_x = run.scratch<T>(layout.warm_count);
    job.warm_x = warm_x;
    launch(run, gather_warm_items<T>, {divide_up(layout.warm_count, 256), 256}, job.x, layout.warm_columns,
           layout.warm_count, warm_x);
    const int bytes = hot_sums_bytes<Policy> + layout.hot_count * static_cast<int>(sizeof(T));
    return launch(run, multiply_hot_spans<Policy, T>, {run.limits().processors, Policy::hot_threads, bytes}, job);
  }
  constexpr int empty_rows_per_thread = 4;
  const launch_shape grid{larger(divide_up(layout.spans, Policy::threads / warp_size),
                                 divide_up(job.rows - layout.filled_rows, Policy::threads * empty_rows_per_thread)),
                          Policy::threads};
  switch (layout.coding) {
    case column_coding::banded: return launch(run, multiply_spans<Policy, column_coding::banded, T>, grid, job);
    case column_coding::paged: return launch(run, multiply_spans<Policy, column_coding::paged, T>, grid, job);
    case column_coding::wide: return launch(run, multiply_spans<Policy, column_coding::wide, T>, grid, job);
    default: return launch(run, multiply_spans<Policy, column_coding::plain, T>, grid, job);
  }
}

template <class Policy>
void launch_product(call& run, const problem& job) {
  with_value_type(job.a.value_type, [&]<class T>(T) {
    const row_writer<T> out = row_writer<T>::of(job);
    // With no alpha, every row is as good as empty.
    const span_layout layout = out.reads_sum ? *static_cast<const span_layout*>(job.plan) : span_layout{};
    const std::int64_t finishers = layout.long_cut_count + divide_up(layout.short_cut_count, Policy::finish_threads);
    product<T> typed{.layout = layout,
                     .rows = job.a.rows,
                     .entries = job.a.entries,
                     .columns = index_array::of(job.a.column_indices, job.a),
                     .values = static_cast<const T*>(job.a.values),
                     .x = static_cast<const T*>(job.x),
                     .warm_x = nullptr,
                     .leads = finishers > 0 ? run.scratch<T>(layout.spans) : nullptr,
                     .tails = finishers > 0 ? run.scratch<T>(layout.spans) : nullptr,
                     .out = out};
    launch_spans<Policy>(run, typed);
    launch(run, finish_cut_rows<Policy::finish_threads, T>, {finishers, Policy::finish_threads}, typed);
  });
}

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
