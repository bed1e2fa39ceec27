// The paths of the tuned CPU stencil that small grids, or this CPU's best instructions, would leave untried.
#include <lanewise/detail/execute.hpp>

#include "conformance/stencil_cases.hpp"
#include "harness/suite.hpp"
#include "patterns/stencil/cpu_kernels.hpp"
#include "patterns/stencil/describe.hpp"

namespace lanewise::tests {
namespace {

using patterns::instruction_set;

class cpu_stencils : public suite {
 protected:
  void run_on(int threads, const trial& job) {
    attempt(message(job.describe(), "; ", threads, " threads"),
            [&] { return staged(job, context::cpu(threads), variant()).run(1); });
  }
};

TEST_P(cpu_stencils, each_instruction_set_gives_the_same_bits) {
  for (const instruction_set set : {instruction_set::portable, instruction_set::avx2, instruction_set::avx512}) {
    if (set > patterns::best_instruction_set()) break;
    for (const stencil_case& job : every_star({3, 4, 37}, 3)) {
      trial forced = trial_of(job);
      forced.call = [=](const call_site& at) {
        const auto dense = patterns::stencil::problem_of(at.arrays[0], at.arrays[1], job.weights, {.steps = job.steps});
        detail::execute(at.ctx, "stencil", {}, [&](detail::call& within) { solve_with(set, within, dense); });
      };
      run_on(1, forced);
    }
  }
}

TEST_P(cpu_stencils, tiles_meet_along_each_axis) {
  for (const shape& inner : {shape{2, 3, 1025}, {2, 290, 30}, {130, 20, 14}, {1, 1500, 20}}) {
    for (const stencil_case& job : every_star(inner, 9)) run_on(pick({2, 5}), trial_of(job));
  }
}

TEST_P(cpu_stencils, output_larger_than_the_cache_is_streamed) {
  run_on(2, trial_of({dtype::f32, {2051, 2053}, uneven_weights(1), 2, {}, at_offset(3)}));
  run_on(2, trial_of({dtype::f64, {30, 140, 515}, uneven_weights(2), 1, {}, {order::padded}}));
}

LANEWISE_RUN_ON(cpu_stencils, std::vector<target>({{"stencil", device_kind::cpu, "tuned"}}));

}  // namespace
}  // namespace lanewise::tests
