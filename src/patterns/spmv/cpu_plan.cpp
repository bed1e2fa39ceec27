#include "patterns/spmv/cpu_plan.hpp"

#include <algorithm>
#include <atomic>
#include <new>

#include "patterns/cpu_threads.hpp"
#include "patterns/sparse/values.hpp"

namespace lanewise::patterns::spmv {
namespace {

using detail::first_reached;
using detail::smaller;

constexpr std::int64_t task_work = 1 << 15;  // Rows and entries together, since an empty row takes time too.
constexpr int least_band_rows = 8;

template <class Index>
cpu_plan cut_into_tasks(const Index* offsets, std::int64_t rows) {
  cpu_plan plan;
  for (std::int64_t row = 0; row < rows;) {
    const std::int64_t start = offsets[row];
    const std::int64_t end_row = first_reached(row, smaller(rows, row + task_work), [&](std::int64_t last) {
      return last - row + (offsets[last + 1] - start) > task_work;
    });
    if (end_row > row) {
      plan.whole.push_back({row, end_row});
      row = end_row;
      continue;
    }
    const std::int64_t end = offsets[row + 1];
    for (std::int64_t at = start; at < end; at += task_work) {
      plan.pieces.push_back({row, at, smaller(at + task_work, end)});
    }
    ++row;
  }
  return plan;
}

template <class Index>
void find_bands(const Index* offsets, const Index* columns, row_task& task) {
  const auto follows_row_above = [&](std::int64_t row) {
    return std::equal(columns + offsets[row - 1], columns + offsets[row], columns + offsets[row],
                      columns + offsets[row + 1], [](Index above, Index own) { return own - 1 == above; });
  };
  for (std::int64_t row = task.first_row; row < task.end_row;) {
    const std::int64_t first = row++;
    while (row < task.end_row && follows_row_above(row)) ++row;
    if (row - first < least_band_rows) continue;
    const auto length = static_cast<int>(offsets[first + 1] - offsets[first]);
    task.bands.push_back({first, offsets[first], static_cast<int>(row - first), length});
  }
}

}  // namespace

cpu_plan make_cpu_plan(const sparse_form& a, int threads) {
  return with_index_type(a.index_type, [&]<class Index>(Index) {
    const auto* offsets = static_cast<const Index*>(a.offsets);
    cpu_plan plan = cut_into_tasks(offsets, a.rows);
    std::atomic<bool> out_of_memory = false;  // An exception may not leave a parallel region.
    for_each_task(threads, std::ssize(plan.whole), [&](std::int64_t index, int /*worker*/) {
      try {
        find_bands(offsets, static_cast<const Index*>(a.column_indices), plan.whole[index]);
      } catch (const std::bad_alloc&) {
        out_of_memory = true;
      }
    });
    if (out_of_memory) throw std::bad_alloc();
    return plan;
  });
}

}  // namespace lanewise::patterns::spmv
