#include "conformance/merge_cases.hpp"

#include <lanewise/merge_sort.hpp>

#include "harness/key_fillers.hpp"
#include "runtime/types.hpp"
#include "workloads/check_merge.hpp"
#include "workloads/items.hpp"

namespace lanewise::tests {
namespace {

/// By the radix sort, so that a merge must agree with its order. A filler writes in the order of addresses.
filler in_order(const filler& base, bool descending, const placement& place) {
  const bool backwards = place.layout == order::reversed || place.layout == order::flipped;
  return {"sorted " + base.name, [=](const any_view& to, std::uint64_t seed) {
            base.fill(to, seed);
            sort(workloads::serial_context(), to, to, {.descending = descending});
            if (!backwards) return;
            detail::with_width(size_of(to.type()), [&]<class T>(T) {
              std::ranges::reverse(std::span(static_cast<T*>(to.data()), to.size()));
            });
          }};
}

std::string title_of(const char* operation, bool pairs, bool descending) {
  return std::string(operation) + (pairs ? "_pairs" : "") + (descending ? " descending" : "");
}

}  // namespace

trial trial_of(const merge_case& job) {
  const bool pairs = job.value_type.has_value();
  const shape merged{job.a_size + job.b_size};
  std::vector<operand> operands{
      {"a", job.type, {job.a_size}, job.a_place, in_order(job.a, job.descending, job.a_place)},
      {"keys_out", job.type, merged, at_offset(job.out_offset)},
      {"b", job.type, {job.b_size}, job.b_place, in_order(job.b, job.descending, job.b_place)}};
  if (job.value_type) {
    operands.push_back({"a_values", *job.value_type, {job.a_size}, job.b_place, random_bits()});
    operands.push_back({"values_out", *job.value_type, merged, at_offset(job.out_offset / 2)});
    operands.push_back({"b_values", *job.value_type, {job.b_size}, job.a_place, random_bits()});
  }
  const merge_options options{.descending = job.descending};
  const auto call = [=](const call_site& at) {
    const std::vector<any_view>& x = at.arrays;
    if (!pairs) return merge(at.ctx, x[0], x[2], x[1], at.complete(options));
    merge_pairs(at.ctx, x[0], x[3], x[2], x[5], x[1], x[4], at.complete(options));
  };
  const auto workspace_bytes = [=](const call_site& at) {
    const std::vector<any_view>& x = at.arrays;
    if (!pairs) return merge_workspace_bytes(at.ctx, x[0], x[2], x[1], at.complete(options));
    return merge_pairs_workspace_bytes(at.ctx, x[0], x[3], x[2], x[5], x[1], x[4], at.complete(options));
  };
  const auto check = [=](const call_site& at) {
    std::vector<any_view> x = at.arrays;
    x.resize(6);
    return workloads::check_merge(x[0], x[3], x[2], x[5], x[1], x[4], options).fault;
  };
  return {title_of("merge", pairs, job.descending), operands, true, call, workspace_bytes, {check}};
}

trial trial_of(const merge_sort_case& job) {
  const bool pairs = job.value_type.has_value();
  std::vector<operand> operands{
      {"keys", job.type, job.extents, job.in, job.fill},
      {"keys_out", job.type, job.extents, at_offset(job.out_offset), {}, job.keys_in_place ? 0 : -1}};
  if (job.value_type) {
    operands.push_back({"values", *job.value_type, job.extents, job.values_in, random_bits()});
    operands.push_back(
        {"values_out", *job.value_type, job.extents, at_offset(job.out_offset / 2), {}, job.values_in_place ? 2 : -1});
  }
  const merge_sort_options options{.descending = job.descending};
  const auto call = [=](const call_site& at) {
    const std::vector<any_view>& x = at.arrays;
    if (!pairs) return merge_sort(at.ctx, x[0], x[1], at.complete(options));
    merge_sort_pairs(at.ctx, x[0], x[2], x[1], x[3], at.complete(options));
  };
  const auto workspace_bytes = [=](const call_site& at) {
    const std::vector<any_view>& x = at.arrays;
    if (!pairs) return merge_sort_workspace_bytes(at.ctx, x[0], x[1], at.complete(options));
    return merge_sort_pairs_workspace_bytes(at.ctx, x[0], x[2], x[1], x[3], at.complete(options));
  };
  const auto check = [=](const call_site& at) {
    std::vector<any_view> x = at.arrays;
    x.resize(4);
    return workloads::check_sort(x[0], x[2], x[1], x[3], {.descending = options.descending}).fault;
  };
  return {title_of("merge_sort", pairs, job.descending), operands, true, call, workspace_bytes, {check}};
}

std::vector<trial> merge_samples() {
  using enum dtype;
  const merge_case cases[] = {
      {u32, 120, 80},
      {u32, 9001, 5000},
      {.type = u64, .a_size = 3'000'001, .b_size = 2'000'000, .value_type = u8},
      {.type = f32, .a_size = 30'001, .b_size = 700, .a = with_specials(mixed(), 10), .descending = true},
      {.type = i16, .a_size = 4001, .b_size = 8000, .value_type = f64, .a_place = {order::reversed}}};
  std::vector<trial> samples;
  for (const merge_case& each : cases) samples.push_back(trial_of(each));
  return samples;
}

std::vector<trial> merge_sort_samples() {
  using enum dtype;
  const merge_sort_case cases[] = {
      {u32, {200}},
      {u32, {9001}},
      {u64, {3'000'001}, few(1000), u8},
      {.type = f32, .extents = {20'001}, .fill = with_specials(mixed(), 10), .descending = true, .keys_in_place = true},
      {.type = i16, .extents = {30, 70}, .value_type = f64, .in = {order::transposed}, .values_in_place = true}};
  std::vector<trial> samples;
  for (const merge_sort_case& each : cases) samples.push_back(trial_of(each));
  return samples;
}

}  // namespace lanewise::tests
