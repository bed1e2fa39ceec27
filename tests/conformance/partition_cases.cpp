#include <cmath>

#include "conformance/cases.hpp"
#include "runtime/message.hpp"

namespace lanewise::tests {

trial trial_of(const partition_case& job) {
  std::vector<operand> operands{
      {"keys", job.type, job.extents, job.in, job.fill},
      {"keys_out", job.type, job.extents, at_offset(job.out_offset), {}, job.keys_in_place ? 0 : -1},
      {"offsets", job.hash ? dtype::u64 : dtype::i64, {job.partitions + 1}, at_offset(job.out_offset / 2)}};
  const bool pairs = job.value_type.has_value();
  if (job.value_type) {
    const dtype type = *job.value_type;
    operands.push_back({"values", type, job.extents, job.values_in, drawn(distribution::uniform)});
    operands.push_back(
        {"values_out", type, job.extents, at_offset(job.values_out_offset), {}, job.values_in_place ? 3 : -1});
  }
  const partition_options own{
      .partitions = job.partitions, .start_bit = job.start_bit, .hash = job.hash, .stable = job.stable};
  const auto options = [own](const call_site& at) { return at.complete(own); };
  const auto call = [=](const call_site& at) {
    const std::vector<any_view>& a = at.arrays;
    pairs ? partition_pairs(at.ctx, a[0], a[3], a[1], a[4], a[2], options(at))
          : partition(at.ctx, a[0], a[1], a[2], options(at));
  };
  const auto workspace_bytes = [=](const call_site& at) {
    const std::vector<any_view>& a = at.arrays;
    return pairs ? partition_pairs_workspace_bytes(at.ctx, a[0], a[3], a[1], a[4], a[2], options(at))
                 : partition_workspace_bytes(at.ctx, a[0], a[1], a[2], options(at));
  };
  const auto check = [=](const call_site& at) {
    std::vector<any_view> a = at.arrays;
    a.resize(5);
    return workloads::check_partition(a[0], a[3], a[1], a[4], a[2], options(at)).fault;
  };
  // A second pass gives each of about sqrt(partitions) segments a tile of its own.
  const auto fixed_work = static_cast<std::int64_t>(job.partitions > 2048 ? 10'000 * std::sqrt(job.partitions) : 0);
  return {detail::message("partition ", job.partitions, " from bit ", job.start_bit, job.hash ? " hashed" : "",
                          job.stable ? " stable" : ""),
          operands,
          job.stable,
          call,
          workspace_bytes,
          {check},
          {},
          fixed_work};
}

std::vector<trial> partition_samples() {
  const partition_case cases[] = {
      {dtype::u32, {200}, 4},
      {dtype::u64, {9001}, 100},
      {dtype::u32, {3'000'001}, 1024},
      {dtype::u8, {70'001}, 1},
      {dtype::u32, {200'003}, 256},
      {dtype::u32, {200'003}, 4096, 7},
      {dtype::u64, {150'001}, 100, 0, true, drawn(distribution::zipf)},
      {dtype::u32, {200'003}, 65'536},
      {.type = dtype::i64, .extents = {100'003}, .partitions = 1'000'000, .value_type = dtype::u16},
      {.type = dtype::u16, .extents = {70'001}, .partitions = 31, .value_type = dtype::f64, .in = {order::reversed}},
      {.type = dtype::u32, .extents = {100'003}, .partitions = 1000, .keys_in_place = true},
      {.type = dtype::u32, .extents = {70'001}, .partitions = 100, .hash = true, .stable = true},
      {.type = dtype::u64, .extents = {12'001}, .partitions = 1000, .value_type = dtype::u32, .stable = true}};
  std::vector<trial> samples;
  for (const partition_case& each : cases) samples.push_back(trial_of(each));
  return samples;
}

}  // namespace lanewise::tests
