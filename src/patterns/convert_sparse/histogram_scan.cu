// COO to CSR from three primitives. A histogram of the rows gives their lengths, a scan of those gives where each row
// starts, and a scatter sends each entry to the next free place in its row. Atomics hand out the places in any order,
// so each row is then sorted, and a thread for each row adds up the entries that are in one place.
//
// The atomics queue on a long row, whose thread is then the last to finish, and the scatter writes all over memory.
// The tuned variant sorts once by row and column, and shares out the entries and not the rows.
#include <lanewise/buffer.hpp>
#include <lanewise/histogram.hpp>
#include <lanewise/scan.hpp>
#include <lanewise/sort.hpp>

#include "patterns/convert_sparse/problem.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND {
namespace {

// A key has an entry's column above its position, so sorted keys keep duplicates in their given order.
__device__ int column_of(std::uint64_t key) { return static_cast<int>(key >> 32); }
__device__ int position_of(std::uint64_t key) { return static_cast<int>(key & 0xffffffff); }

__global__ void scatter_entries(const int* rows, const int* columns, std::int64_t entries, counter* next_places,
                                std::uint64_t* keys) {
  const std::int64_t entry = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (entry >= entries) return;
  const counter place = atomicAdd(&next_places[rows[entry]], counter{1});
  keys[place] = static_cast<std::uint64_t>(columns[entry]) << 32 | entry;
}

__global__ void count_columns(const std::int64_t* starts, const std::uint64_t* keys, std::int64_t rows, int* counts) {
  const std::int64_t row = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  int count = 0;
  for (std::int64_t i = starts[row]; i < starts[row + 1]; ++i) {
    if (i == starts[row] || column_of(keys[i]) != column_of(keys[i - 1])) ++count;
  }
  counts[row] = count;
}

template <class T>
__global__ void write_rows(const std::int64_t* starts, const std::uint64_t* keys, std::int64_t rows, const T* given,
                           const int* offsets, int* columns, T* values) {
  const std::int64_t row = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  const std::int64_t end = starts[row + 1];
  int place = offsets[row];
  for (std::int64_t i = starts[row]; i < end; ++place) {
    const int column = column_of(keys[i]);
    T sum = given[position_of(keys[i])];
    for (++i; i < end && column_of(keys[i]) == column; ++i) sum += given[position_of(keys[i])];
    columns[place] = column;
    values[place] = sum;
  }
}

template <class T>
void convert_as(const context& ctx, const problem& job) {
  const call run(ctx.backend(), nullptr, nullptr);
  const sparse_form& in = job.in;
  const auto* rows = static_cast<const int*>(in.row_indices);
  const int threads = block_size_or(job.rung, 256);
  const launch_shape for_entries{divide_up(in.entries, threads), threads};
  const launch_shape for_rows{divide_up(in.rows, threads), threads};

  buffer<std::int64_t> starts(ctx, in.rows + 1);  // The last bin stays empty, so the scan leaves the total there.
  lanewise::histogram(ctx, view(rows, in.entries), starts, {.range = bin_range{0, static_cast<double>(starts.size())}});
  exclusive_scan(ctx, starts, starts);
  buffer<counter> next_places(ctx, in.rows);
  run.copy(starts.data(), next_places.data(), in.rows * sizeof(counter));
  buffer<std::uint64_t> keys(ctx, in.entries);
  launch(run, scatter_entries, for_entries, rows, static_cast<const int*>(in.column_indices), in.entries,
         next_places.data(), keys.data());
  lanewise::sort(ctx, keys, keys, {.segments = starts});

  result& out = *job.out;
  auto* offsets = static_cast<int*>(out.add(&sparse_form::offsets, dtype::i32, in.rows + 1));
  run.zero(offsets + in.rows, sizeof(int));
  launch(run, count_columns, for_rows, starts.data(), keys.data(), in.rows, offsets);
  exclusive_scan(ctx, view(offsets, in.rows + 1), view(offsets, in.rows + 1));
  const std::int64_t entries = out.form.entries = out.form.listed = to_host(ctx, std::span(offsets + in.rows, 1))[0];
  auto* columns = static_cast<int*>(out.add(&sparse_form::column_indices, dtype::i32, entries));
  auto* values = static_cast<T*>(out.add(&sparse_form::values, in.value_type, entries));
  launch(run, write_rows<T>, for_rows, starts.data(), keys.data(), in.rows, static_cast<const T*>(in.values), offsets,
         columns, values);
}

void convert(const context& ctx, const problem& job) {
  job.in.value_type == dtype::f32 ? convert_as<float>(ctx, job) : convert_as<double>(ctx, job);
}

const char* declines(const device_limits& /*limits*/, const problem& job) {
  const sparse_form& in = job.in;
  const sparse_form& out = job.out->form;
  return first_unmet(
      {options_in_range(job.rung),
       {in.format == sparse_format::coo && out.format == sparse_format::csr && !job.transpose,
        "it takes COO to CSR, with no transpose"},
       {in.value_type == dtype::f32 || in.value_type == dtype::f64, "it takes f32 and f64 values"},
       {in.index_type == dtype::i32 && out.index_type == dtype::i32, "it takes i32 indices"},
       {in.rows < max_bins, "it has a bin of a histogram for each row, so it takes fewer than 2^24 rows"}});
}

}  // namespace

extern const variant<problem> histogram_scan{
    .name = "histogram_scan",
    .idea = "COO to CSR: a histogram of the rows, a scan into offsets, and a scatter with atomics.",
    .takes_block_size = true,
    .declines = declines,
    .prepare = convert,
    .run = nullptr};

}  // namespace lanewise::patterns::convert_sparse::inline LANEWISE_BACKEND
