#include "conformance/cases.hpp"
#include "conformance/segment_cases.hpp"
#include "harness/key_fillers.hpp"
#include "runtime/message.hpp"

namespace lanewise::tests {
namespace {

using detail::message;

std::vector<operand> operands_of(const sort_case& job) {
  std::vector<operand> operands{{"keys", job.type, job.extents, job.in, job.fill}};
  if (job.index_type) {
    operands.push_back({"indices", *job.index_type, job.extents, at_offset(job.out_offset)});
  } else {
    operands.push_back({"keys_out", job.type, job.extents, at_offset(job.out_offset), {}, job.keys_in_place ? 0 : -1});
  }
  if (job.value_type) {
    const dtype type = *job.value_type;
    operands.push_back({"values", type, job.extents, job.values_in, random_bits()});
    operands.push_back(
        {"values_out", type, job.extents, at_offset(job.values_out_offset), {}, job.values_in_place ? 2 : -1});
  }
  if (!job.segments.empty()) operands.push_back(offsets_of(job.segments, operands[0].size(), job.out_offset / 2));
  return operands;
}

std::string title_of(const sort_case& job) {
  std::string title = job.index_type ? "argsort" : job.value_type ? "sort_pairs" : "sort";
  if (job.descending) title += " descending";
  if (job.start_bit != 0) title += message(" from bit ", job.start_bit);
  if (job.end_bit) title += message(" to bit ", *job.end_bit);
  if (job.axis) title += message(" axis ", *job.axis);
  return title;
}

}  // namespace

trial trial_of(const sort_case& job) {
  const bool positions = job.index_type.has_value();
  const bool pairs = job.value_type.has_value();
  const auto options = [job](const call_site& at) {
    return at.complete(sort_options{.descending = job.descending,
                                    .axis = job.axis,
                                    .segments = job.segments.empty() ? any_view() : at.arrays.back(),
                                    .start_bit = job.start_bit,
                                    .end_bit = job.end_bit});
  };
  const auto call = [=](const call_site& at) {
    const std::vector<any_view>& a = at.arrays;
    if (positions) return argsort(at.ctx, a[0], a[1], options(at));
    pairs ? sort_pairs(at.ctx, a[0], a[2], a[1], a[3], options(at)) : sort(at.ctx, a[0], a[1], options(at));
  };
  const auto workspace_bytes = [=](const call_site& at) {
    const std::vector<any_view>& a = at.arrays;
    if (positions) return argsort_workspace_bytes(at.ctx, a[0], a[1], options(at));
    return pairs ? sort_pairs_workspace_bytes(at.ctx, a[0], a[2], a[1], a[3], options(at))
                 : sort_workspace_bytes(at.ctx, a[0], a[1], options(at));
  };
  const auto check = [=](const call_site& at) {
    const std::vector<any_view>& a = at.arrays;
    if (positions) return workloads::check_argsort(a[0], a[1], options(at)).fault;
    return workloads::check_sort(a[0], pairs ? a[2] : any_view(), a[1], pairs ? a[3] : any_view(), options(at)).fault;
  };
  return {title_of(job), operands_of(job), true, call, workspace_bytes, {check}};
}

std::vector<trial> sort_samples() {
  using enum dtype;
  const sort_case cases[] = {
      {u32, {200}},
      {u32, {9001}},
      {u32, {3'000'001}},
      {u8, {70'001}},
      {u32, {100'003}, equal_top_bytes(4)},
      {u64, {70'001}, clustered(100, 8), u32},
      {f32, {100'003}, with_specials(mixed(), 100)},
      {.type = f64, .extents = {12'001}, .fill = mixed(), .index_type = i64, .descending = true},
      {.type = i16, .extents = {70'001}, .value_type = f64, .start_bit = 3, .in = {order::reversed}},
      {.type = u32, .extents = {100'003}, .end_bit = 24, .keys_in_place = true},
      {.type = i32, .extents = {100, 70}, .index_type = i32, .axis = 0},
      {.type = u32, .extents = {100'003}, .value_type = u16, .segments = {0, 5, 700, 40'001, 1, 3000}}};
  std::vector<trial> samples;
  for (const sort_case& each : cases) samples.push_back(trial_of(each));
  return samples;
}

}  // namespace lanewise::tests
