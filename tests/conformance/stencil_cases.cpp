#include "conformance/stencil_cases.hpp"

#include "runtime/message.hpp"
#include "workloads/check_stencil.hpp"

namespace lanewise::tests {

std::vector<double> uneven_weights(int radius) {
  const double all[] = {0.41, 0.13, -0.037, 0.011, -0.0029};
  return {all, all + radius + 1};
}

trial trial_of(const stencil_case& job) {
  const stencil_options options{.steps = job.steps};
  const std::vector<double> weights = job.weights;
  return {
      .title = detail::message("stencil radius ", weights.size() - 1, " steps ", job.steps),
      .operands = {{"in", job.type, job.extents, job.in, job.fill},
                   {"out", job.type, job.extents, job.in_place ? job.in : job.out, {}, job.in_place ? 0 : -1}},
      .repeatable = !job.in_place,
      .call = [=](const call_site& at) { stencil(at.ctx, at.arrays[0], at.arrays[1], weights, at.complete(options)); },
      .workspace_bytes =
          [=](const call_site& at) {
            return stencil_workspace_bytes(at.ctx, at.arrays[0], at.arrays[1], weights, at.complete(options));
          },
      .inspections = {[=](const call_site& at) {
        return workloads::check_stencil(at.arrays[0], at.arrays[1], weights, options).fault;
      }}};
}

std::vector<stencil_case> every_star(const shape& inner, std::int64_t steps) {
  std::vector<stencil_case> cases;
  for (const dtype type : {dtype::f32, dtype::f64}) {
    for (const int dimensions : {3, 2}) {
      for (int radius = 1; radius <= 4; ++radius) {
        shape extents(inner.end() - dimensions, inner.end());
        for (std::int64_t& extent : extents) extent += 2 * radius;
        cases.push_back({type, extents, uneven_weights(radius), steps});
      }
    }
  }
  return cases;
}

std::vector<trial> stencil_samples() {
  using enum dtype;
  const stencil_case cases[] = {{f32, {9, 12, 40}, uneven_weights(1), 5},
                                {f64, {40, 70}, uneven_weights(2), 2},
                                {.type = f32, .extents = {30, 45}, .steps = 3, .in_place = true},
                                {f32, {10, 11, 13}, uneven_weights(4), 1, {order::transposed}, {order::spaced}},
                                {f32, {70, 100, 132}, uneven_weights(1), 6},
                                {f64, {700, 1030}, uneven_weights(3), 4}};
  std::vector<trial> samples;
  for (const stencil_case& each : cases) samples.push_back(trial_of(each));
  return samples;
}

}  // namespace lanewise::tests
