// A CPU runs only its best micro-kernel, so the others are called here.
#include "conformance/matmul_suite.hpp"
#include "patterns/matmul/checks.hpp"
#include "patterns/matmul/cpu_kernels.hpp"
#include "runtime/ladder.hpp"

namespace lanewise::tests {
namespace {

using patterns::instruction_set;

trial on_set(instruction_set set, const matmul_case& job) {
  trial changed = trial_of(job);
  changed.call = [set, options = job.options](const call_site& at) {
    const patterns::matmul::products all(at.ctx, "matmul", {"a", at.arrays[0]}, {"b", at.arrays[1]},
                                         {"c", at.arrays[2]}, options);
    detail::execute(at.ctx, "matmul", {}, [&](detail::call& run) { solve_with(set, run, all.first()); });
  };
  return changed;
}

class matmul_micro_kernels : public matmul_suite {};

TEST_P(matmul_micro_kernels, each_is_right_and_those_that_fuse_agree) {
  for (const dtype type : matmul_types) {
    for (const matmul_case& shaped : {matmul_case{type, 25, 67, 530}, {type, 1100, 20, 9}, {type, 9, 600, 257}}) {
      const matmul_case job = in_layout(shaped, roll(4));
      attempt(trial_of(job).describe(), [&]() -> std::string {
        std::string fused;
        for (const instruction_set set : {instruction_set::portable, instruction_set::avx2, instruction_set::avx512}) {
          if (set > patterns::best_instruction_set()) break;
          staged arrays(on_set(set, job), ctx(), variant());
          if (const std::string fault = arrays.run(1); !fault.empty())
            return message("set ", static_cast<int>(set), ": ", fault);
          if (set == instruction_set::avx512 && arrays.output_bytes() != fused) return "AVX2 and AVX-512 differ";
          fused = arrays.output_bytes();
        }
        return {};
      });
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, matmul_micro_kernels, testing::Values(target{"matmul", device_kind::cpu, "tuned"}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace lanewise::tests
