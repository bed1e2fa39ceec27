#include "conformance/matvec_cases.hpp"

#include "workloads/check_matvec.hpp"

namespace lanewise::tests {

trial matvec_trial(const matmul_case& job) {
  const matvec_options options{job.options.alpha, job.options.beta, job.options.transpose_a};
  trial result = trial_of(job);
  result.title.replace(0, 6, "matvec");
  for (operand& vector : std::span(result.operands).subspan(1)) {
    vector.extents.pop_back();
    vector.name = &vector == &result.operands[1] ? "x" : vector.is_output() ? "y" : "y_before";
  }
  result.call = [=](const call_site& at) {
    matvec(at.ctx, at.arrays[0], at.arrays[1], at.arrays.back(), at.complete(options));
  };
  result.workspace_bytes = [=](const call_site& at) {
    return matvec_workspace_bytes(at.ctx, at.arrays[0], at.arrays[1], at.arrays.back(), at.complete(options));
  };
  result.inspections = {[=](const call_site& at) {
    return workloads::check_matvec(at.arrays[0], at.arrays[1], at.arrays[2], at.arrays.back(), options).fault;
  }};
  return result;
}

std::vector<trial> matvec_samples() {
  using enum dtype;
  constexpr matmul_options turned{.transpose_a = true};
  const matmul_case cases[] = {{f32, 20, 1, 200},
                               {f32, 4, 1, 20'000},
                               {f64, 6, 1, 10'000, false, turned},
                               {f16, 40, 1, 33, true, {.beta = 2, .transpose_a = true}},
                               {.type = f32, .m = 3, .n = 1, .k = 9000, .a_batches = {2, 1}, .b_batches = {3}},
                               {bf16, 100, 1, 40'000, true},
                               {f32, 2000, 1, 3000, false, turned}};
  std::vector<trial> samples;
  for (const matmul_case& each : cases) samples.push_back(matvec_trial(each));
  return samples;
}

}  // namespace lanewise::tests
