// The tuned sparse matrix-vector product for the CPU. Memory bounds it, so it reads as little as it can: in a band,
// only the values and x. Threads take the plan's tasks in turn, and the plan alone fixes the order of each sum.
#include <lanewise/context.hpp>

#include "patterns/cpu_threads.hpp"
#include "patterns/cpu_vectors.hpp"
#include "patterns/spmv/cpu_plan.hpp"
#include "patterns/spmv/plan_keeper.hpp"
#include "patterns/spmv/problem.hpp"
#include "patterns/spmv/typed_form.hpp"

namespace lanewise::patterns::spmv {
namespace {

constexpr int together = 4;  // Sums that do not wait for each other.

template <class T, class Index>
struct product {
  const Index* offsets;
  const Index* columns;
  const T* values;
  const T* x;
  row_writer<T> y;

  T sum_of_entries(std::int64_t at, std::int64_t end) const {
    T sum{};
    if (at == end) return sum;
    if (end - at >= 4 * together) {
      T parts[together] = {};
      for (; at + together <= end; at += together) {
        prefetch_past(values + at, 1);
        prefetch_past(columns + at, 1);
#pragma GCC unroll together
        for (int part = 0; part < together; ++part) parts[part] += values[at + part] * x[columns[at + part]];
      }
      sum = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
    for (; at < end; ++at) sum += values[at] * x[columns[at]];
    return sum;
  }

  void multiply_rows(std::int64_t row, std::int64_t end_row) const {
    for (std::int64_t at = offsets[row]; row < end_row; ++row) {
      const std::int64_t end = offsets[row + 1];
      y.write(row, sum_of_entries(at, end));
      at = end;
    }
  }

  /// `Rows` rows of a band, from its row number `first` on.
  template <int Rows>
  void multiply_in_band(const band& rows, std::int64_t first) const {
    const std::int64_t length = rows.row_length;
    const T* own_values = values + rows.first_entry + first * length;
    prefetch_past(own_values, Rows * length);
    T sums[Rows] = {};
    for (std::int64_t place = 0; place < length; ++place) {
      const T* neighbours = x + columns[rows.first_entry + place] + first;
#pragma GCC unroll 8
      for (int row = 0; row < Rows; ++row) sums[row] += own_values[row * length + place] * neighbours[row];
    }
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) y.write(rows.first_row + first + row, sums[row]);
  }

  void multiply(const row_task& task) const {
    std::int64_t row = task.first_row;
    for (const band& rows : task.bands) {
      multiply_rows(row, rows.first_row);
      row = rows.first_row + rows.rows;
      // The hardware cannot foresee where the indices will next be read.
      __builtin_prefetch(offsets + row);
      __builtin_prefetch(columns + rows.first_entry + rows.rows * rows.row_length);
      int done = 0;
      for (; done + together <= rows.rows; done += together) multiply_in_band<together>(rows, done);
      for (; done < rows.rows; ++done) multiply_in_band<1>(rows, done);
    }
    multiply_rows(row, task.end_row);
  }
};

/// It works on a copy, which no store to y could change, so that its members stay in registers.
template <class T, class Index>
[[gnu::flatten, gnu::noinline]] void multiply_task(const product<T, Index>& all, const row_task& task) {
  const product<T, Index> own = all;
  own.multiply(task);
}

template <class T, class Index>
void solve_for(call& run, const problem& job, const typed_form<T, Index>& a) {
  const auto& plan = *static_cast<const cpu_plan*>(job.plan);
  const std::int64_t pieces = std::ssize(plan.pieces);
  T* piece_sums = run.scratch<T>(pieces);
  if (run.sizing()) return;

  const product<T, Index> all{a.offsets, a.column_indices, a.values, static_cast<const T*>(job.x),
                              row_writer<T>::of(job)};
  const auto work = [&](std::int64_t task, int /*worker*/) {
    if (task >= pieces) return multiply_task(all, plan.whole[task - pieces]);
    piece_sums[task] = all.sum_of_entries(plan.pieces[task].first_entry, plan.pieces[task].end_entry);
  };
  for_each_task(threads_for(run, a.rows + a.listed), pieces + std::ssize(plan.whole), work);

  for (std::int64_t piece = 0; piece < pieces;) {
    const std::int64_t row = plan.pieces[piece].row;
    T sum{};
    for (; piece < pieces && plan.pieces[piece].row == row; ++piece) sum += piece_sums[piece];
    all.y.write(row, sum);
  }
}

void prepare(const context& ctx, const problem& job) {
  job.keeper->plan = std::make_shared<cpu_plan>(make_cpu_plan(job.a, ctx.device().processors));
}

void solve(call& run, const problem& job) {
  with_typed_form(job.a, [&](const auto& a) { solve_for(run, job, a); });
}

}  // namespace

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Threads share equal tasks, and banded rows are read without their columns.",
                                  .improves_on = "reference",
                                  .prepare = prepare,
                                  .run = solve};

}  // namespace lanewise::patterns::spmv
