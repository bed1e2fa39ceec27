#include "conformance/segment_cases.hpp"

#include <lanewise/detail/host_device.hpp>

#include <numeric>
#include <random>

#include "runtime/message.hpp"

namespace lanewise::tests {

using detail::message;

operand offsets_of(const shape& lengths, std::int64_t size, int offset) {
  const std::int64_t round = std::max<std::int64_t>(std::reduce(lengths.begin(), lengths.end()), 1);
  const std::int64_t count = std::max<std::int64_t>(detail::divide_up(size, round), 1) * std::ssize(lengths);
  const filler offsets{message("of lengths ", std::span(lengths)), [=](const any_view& to, std::uint64_t) {
                         auto* starts = static_cast<std::int64_t*>(to.data());
                         starts[0] = 0;
                         for (std::int64_t segment = 0; segment < count; ++segment) {
                           starts[segment + 1] = std::min(starts[segment] + lengths[segment % lengths.size()], size);
                         }
                       }};
  return {"segments", size % 3 == 0 ? dtype::u64 : dtype::i64, {count + 1}, at_offset(offset), offsets};
}

operand skewed_offsets(std::int64_t count, std::int64_t size) {
  const auto fill = [=](const any_view& to, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    auto* starts = static_cast<std::int64_t*>(to.data());
    starts[0] = 0;
    for (std::int64_t segment = 0; segment < count; ++segment) {
      starts[segment + 1] = starts[segment] + static_cast<std::int64_t>((1 << 20) / (1 + random() % (1 << 20)));
    }
    const std::int64_t total = starts[count];
    for (std::int64_t segment = 1; segment <= count; ++segment) starts[segment] = starts[segment] * size / total;
  };
  return {"segments", dtype::i64, {count + 1}, {}, {"of skewed lengths", fill}};
}

trial trial_of(const fold_case& job, const operand& offsets) {
  const operand in{"in", job.what.in, job.extents, job.in, job.fill};
  const op operation = job.what.operation;
  if (job.what.kind == fold_kind::reduce) {
    const auto options = [=](const call_site& at) {
      return at.complete(reduce_options{.op = operation, .segments = at.arrays[2]});
    };
    return {
        message("segmented reduce ", operation),
        {in, {"out", job.what.out, {offsets.size() - 1}, job.out}, offsets},
        true,
        [=](const call_site& at) { reduce(at.ctx, at.arrays[0], at.arrays[1], options(at)); },
        [=](const call_site& at) { return reduce_workspace_bytes(at.ctx, at.arrays[0], at.arrays[1], options(at)); },
        {[=](const call_site& at) { return workloads::check_reduce(at.arrays[0], at.arrays[1], options(at)).fault; }}};
  }
  const bool exclusive = job.what.kind == fold_kind::exclusive;
  const auto scan = exclusive ? exclusive_scan : inclusive_scan;
  const auto options = [=](const call_site& at) {
    return at.complete(scan_options{.op = operation, .segments = at.arrays[2]});
  };
  return {message("segmented ", exclusive ? "exclusive_scan " : "inclusive_scan ", operation),
          {in, {"out", job.what.out, job.extents, job.out, {}, job.in_place ? 0 : -1}, offsets},
          true,
          [=](const call_site& at) { scan(at.ctx, at.arrays[0], at.arrays[1], options(at)); },
          [=](const call_site& at) { return scan_workspace_bytes(at.ctx, at.arrays[0], at.arrays[1], options(at)); },
          {[=](const call_site& at) {
            return workloads::check_scan(at.arrays[0], at.arrays[1], exclusive, options(at)).fault;
          }}};
}

std::vector<trial> segmented_samples(fold_kind kind, const fold& other) {
  const fold f32{kind, op::sum, dtype::f32, dtype::f32};
  return {trial_of({f32, {300}}, skewed_offsets(20, 300)), trial_of({f32, {9001}}, skewed_offsets(90, 9001)),
          trial_of({f32, {2'000'003}}, skewed_offsets(3001, 2'000'003)),
          trial_of({.what = other, .extents = {70'001}, .in = {order::reversed}}, skewed_offsets(20'001, 70'001))};
}

}  // namespace lanewise::tests
