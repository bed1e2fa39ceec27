#include "conformance/map_cases.hpp"

#include "workloads/check_map.hpp"

namespace lanewise::tests {

trial trial_of(const map_case& job) {
  const bool multiplies = job.multiplies;
  return {multiplies ? "multiply" : "add",
          {{"a", job.type, job.a_extents.value_or(job.extents), job.a, job.a_fill},
           {"b", job.type, job.b_extents.value_or(job.extents), job.b, job.b_fill},
           {"out", job.type, job.extents, job.out, {}, job.replaces}},
          true,
          [=](const call_site& at) {
            (multiplies ? multiply : add)(at.ctx, at.arrays[0], at.arrays[1], at.arrays[2], at.complete(map_options{}));
          },
          [](const call_site& at) {
            return map_workspace_bytes(at.ctx, at.arrays[0], at.arrays[1], at.arrays[2], at.complete(map_options{}));
          },
          {[=](const call_site& at) {
            return workloads::check_map(multiplies, at.arrays[0], at.arrays[1], at.arrays[2]).fault;
          }}};
}

std::vector<trial> map_samples() {
  using enum dtype;
  map_case cases[] = {{f32, {2001}},
                      {f32, {3'000'001}, false},
                      {.type = f16, .extents = {40'003}, .b = at_offset(3), .replaces = 0},
                      {.type = f64, .extents = {70, 1001}, .b_extents = shape{1001}},
                      {.type = u8, .extents = {301, 299}, .b = {order::transposed}},
                      {u32, {0}}};
  std::vector<trial> samples;
  for (map_case& each : cases) {
    each.a_fill = each.b_fill = mixed();  // The contracts compare bits, and the payload of a NaN may vary.
    samples.push_back(trial_of(each));
  }
  return samples;
}

}  // namespace lanewise::tests
