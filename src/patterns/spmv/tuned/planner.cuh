// Makes the tuned product's plan for a matrix, on its device.
#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/detail/execute.hpp>
#include <lanewise/scan.hpp>
#include <lanewise/sort.hpp>

#include <memory>
#include <utility>
#include <vector>

#include "patterns/spmv/plan_keeper.hpp"
#include "patterns/spmv/tuned/launches.cuh"
#include "patterns/spmv/tuned/plan_kernels.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {
namespace {

struct owned_layout {
  span_layout layout;
  std::vector<buffer<std::byte>> memory;
};

template <class Policy>
class planner {
 public:
  planner(const context& ctx, const sparse_form& a)
      : context_(ctx),
        limits_(call(ctx.backend()).limits()),
        a_(a),
        columns_(index_array::of(a.column_indices, a)),
        counts_(zeros<plan_counts>(1)) {
    const std::int64_t share = a.entries / (std::int64_t{limits_.processors} * Policy::least_spans);
    const int tile_entries = Policy::lane_bytes / size_of(a.value_type) * warp_size;
    layout().span_entries = power_of_two_below(clamped<std::int64_t>(share, tile_entries, most_span_entries));
    layout().spans = divide_up(a.entries, layout().span_entries);
  }

  std::shared_ptr<const void> make() {
    if (a_.entries > 0) {
      describe_rows();
      if (a_.columns > Policy::most_32_bit_size) {
        code<std::int64_t>(column_coding::wide, nullptr);
      } else if (!try_diagonals() && !try_hot_columns() && !try_tables<column_coding::paged>()) {
        code<int>(column_coding::plain, nullptr);
      }
    }
    context_.synchronize();  // Other streams may use the plan.
    return {made_, &layout()};
  }

 private:
  span_layout& layout() { return made_->layout; }
  std::int64_t padded_entries() { return layout().spans * layout().span_entries; }
  plan_counts counts() const { return to_host(context_, counts_)[0]; }

  template <class T>
  buffer<std::byte> room_for(std::int64_t count) const {
    return {context_, count * std::int64_t{sizeof(T)}};
  }

  /// The plan owns the memory from now on.
  template <class T>
  T* keep(buffer<std::byte> memory) {
    return reinterpret_cast<T*>(made_->memory.emplace_back(std::move(memory)).data());
  }

  template <class T>
  T* keep(std::int64_t count) {
    return keep<T>(room_for<T>(count));
  }

  template <class T>
  void clear(T* items, std::int64_t count) const {
    execute(context_, "plan_spmv", {}, [&](call& run) { run.zero(items, count * sizeof(T)); });
  }

  template <class T>
  buffer<T> zeros(std::int64_t count) const {
    buffer<T> items(context_, count);
    clear(items.data(), count);
    return items;
  }

  template <class... Parameters>
  void launch_threads(std::int64_t threads, void (*kernel)(Parameters...),
                      typename exactly<Parameters>::type... arguments) const {
    execute(context_, "plan_spmv", {},
            [&](call& run) { launch(run, kernel, {divide_up(threads, 256), 256}, arguments...); });
  }

  void describe_rows() {
    const index_array offsets = index_array::of(a_.offsets, a_);
    const std::int64_t spans = layout().spans;
    auto* const row_ends = keep<unsigned>(padded_entries() / 32);
    clear(row_ends, padded_entries() / 32);
    buffer<std::uint8_t> filled(context_, a_.rows + 1);
    buffer<std::int64_t> ranks(context_, a_.rows + 1);
    launch_threads(a_.rows + 1, mark_rows, offsets, a_.rows, filled.data(), row_ends);
    exclusive_scan(context_, filled, ranks);

    auto* const starts = keep<span_start>(spans);
    auto* const cuts = keep<cut_row>(spans);
    const bool small = spans <= std::int64_t{limits_.processors} * Policy::least_spans;
    launch_threads(spans, describe_spans, offsets, ranks.data(), a_.rows, spans, layout().span_entries,
                   small ? Policy::most_head_if_small : Policy::most_head, Policy::most_thread_spans, starts, cuts,
                   counts_.data());
    const plan_counts found = counts();
    layout().row_ends = row_ends;
    layout().starts = starts;
    layout().short_cuts = cuts;
    layout().short_cut_count = static_cast<std::int64_t>(found.short_cuts);
    layout().long_cuts = cuts + spans - found.long_cuts;
    layout().long_cut_count = static_cast<std::int64_t>(found.long_cuts);

    layout().filled_rows = to_host(context_, std::span(ranks).last(1))[0];
    if (layout().filled_rows == a_.rows) return;
    const bool wide = a_.rows > Policy::most_32_bit_size;
    with_index_type(wide ? dtype::i64 : dtype::i32, [&]<class Index>(Index) {
      auto* const rows_by_rank = keep<Index>(a_.rows);
      launch_threads(a_.rows, order_rows<Index>, ranks.data(), a_.rows, rows_by_rank);
      layout().rows_by_rank = {rows_by_rank, wide};
    });
  }

  template <column_coding Coding>
  bool try_tables() {
    using code_type = code_of<Coding>;
    buffer<std::byte> codes = room_for<code_type>(padded_entries());
    buffer<std::byte> tables = room_for<int>(layout().spans * warp_size);
    clear(counts_.data(), 1);
    launch_threads(layout().spans * warp_size, tabulate_columns<Coding>, columns_, a_.entries, layout(),
                   reinterpret_cast<code_type*>(codes.data()), reinterpret_cast<int*>(tables.data()), counts_.data());
    layout().table_size = static_cast<int>(counts().table_size);
    if (layout().table_size > warp_size) return false;
    layout().coding = Coding;
    layout().codes = keep<code_type>(std::move(codes));
    layout().tables = keep<int>(std::move(tables));
    return true;
  }

  bool try_diagonals() {
    return layout().filled_rows == a_.rows && a_.rows <= Policy::most_32_bit_size &&
           try_tables<column_coding::banded>();
  }

  bool columns_are_scattered() {
    launch_threads(layout().spans * warp_size, sample_lines, columns_, a_.entries, layout().spans,
                   layout().span_entries, 128 / size_of(a_.value_type), counts_.data());
    return static_cast<std::int64_t>(counts().sampled_lines) > layout().spans * Policy::most_local_lines;
  }

  use_limits within(std::int64_t bytes, int least_uses) const {
    return {static_cast<int>(smaller(a_.columns, bytes / size_of(a_.value_type))), static_cast<unsigned>(least_uses)};
  }

  bool try_hot_columns() {
    const int room = dynamic_shared_limit(call(context_.backend())) - hot_sums_bytes<Policy>;
    // Counting would cost a very wide matrix more memory than it has itself.
    if (a_.entries < larger(Policy::least_hot_entries, a_.columns) || room <= 0 || !columns_are_scattered())
      return false;
    buffer<unsigned> uses = zeros<unsigned>(a_.columns);
    buffer<int> by_use(context_, a_.columns);
    launch_threads(a_.entries, count_uses, columns_, a_.entries, uses.data());
    argsort(context_, uses, by_use, {.descending = true});
    const use_limits hot = within(smaller(Policy::most_hot_bytes, room), Policy::least_hot_uses * limits_.processors);
    const bool cached = a_.columns * size_of(a_.value_type) <= limits_.cache_bytes * Policy::most_cached_percent / 100;
    const use_limits warm =
        within(cached ? 0 : limits_.cache_bytes * Policy::most_warm_percent / 100, Policy::least_warm_uses);
    launch_threads(larger(hot.most_columns, warm.most_columns), count_used_columns, by_use.data(), uses.data(), hot,
                   warm, counts_.data());
    const plan_counts found = counts();
    if (static_cast<std::int64_t>(found.hot_entries) * 100 <= a_.entries * Policy::least_hot_percent) return false;

    const auto count = static_cast<int>(found.warm_columns);
    int* const warm_columns = keep<int>(count);
    copy(context_, std::span(by_use).first(count), std::span(warm_columns, count));
    buffer<int> warm_codes = zeros<int>(a_.columns);
    launch_threads(count, number_warm_columns, warm_columns, count, warm_codes.data());
    layout().warm_columns = warm_columns;
    layout().warm_count = count;
    layout().hot_count = static_cast<int>(found.hot_columns);
    code<int>(column_coding::hot, warm_codes.data());
    return true;
  }

  template <class Code>
  void code(column_coding coding, const int* warm_codes) {
    auto* const codes = keep<Code>(padded_entries());
    launch_threads(padded_entries(), code_columns<Code>, columns_, a_.entries, padded_entries(), warm_codes, codes);
    layout().coding = coding;
    layout().codes = codes;
  }

  const context& context_;
  device_limits limits_;
  const sparse_form& a_;
  index_array columns_;
  buffer<plan_counts> counts_;
  std::shared_ptr<owned_layout> made_ = std::make_shared<owned_layout>();
};

template <class Policy>
void make_plan(const context& ctx, const problem& job) {
  job.keeper->plan = planner<Policy>(ctx, job.a).make();
}

}  // namespace
}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
