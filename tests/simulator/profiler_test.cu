// The simulator's counts against those that ncu measured on an H100. docs/simulator.md explains the differences.
#include <fstream>
#include <map>

#include "simulator/fixture.hpp"
#include "simulator/probes.cuh"

namespace lanewise::sim {
namespace {

using counters = std::map<std::string, std::int64_t>;

counters under_ncu_names(const traffic& counted) {
  counters named;
  for (const auto& [way, global, shared] : {std::tuple{"ld", counted.global_loads, counted.shared_loads},
                                            std::tuple{"st", counted.global_stores, counted.shared_stores}}) {
    named[std::string("l1tex__t_requests_pipe_lsu_mem_global_op_") + way] = global.requests;
    named[std::string("l1tex__t_sectors_pipe_lsu_mem_global_op_") + way] = global.sectors;
    named[std::string("smsp__inst_executed_op_shared_") + way] = shared.requests;
    named[std::string("l1tex__data_pipe_lsu_wavefronts_mem_shared_op_") + way] = shared.wavefronts;
    named[std::string("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_") + way] = shared.conflicts;
  }
  return named;
}

using profiler = simulation;

TEST_F(profiler, CountsAgreeWithAnH100s) {
  std::map<std::string, counters> measured;
  std::ifstream file(LANEWISE_MEASURED_COUNTERS);
  for (std::string kernel, metric; file >> kernel >> metric;) file >> measured[kernel][metric];

  machine.options.counting = true;
  const float* in = make<float>(probes::side * probes::side);
  auto* out = make<float>(probes::side * probes::side);
  probes::launch_all([&](auto kernel, dim3 grid, dim3 block) { run(kernel, {grid, block}, in, out); });
  ASSERT_EQ(machine.results.kernels.size(), measured.size());
  std::set<std::string> different;
  for (const kernel_counts& kernel : machine.results.kernels) {
    for (const auto& [metric, count] : under_ncu_names(kernel.memory)) {
      if (count != measured.at(kernel.name).at(metric)) different.insert(kernel.name + ' ' + metric);
    }
  }
  const std::set<std::string> explained = {
      // nvcc loads once what the source loads twice.
      "square l1tex__t_requests_pipe_lsu_mem_global_op_ld", "square l1tex__t_sectors_pipe_lsu_mem_global_op_ld",
      // ncu counts an instruction even if its predicate is false in every lane.
      "strided_reduce smsp__inst_executed_op_shared_ld", "strided_reduce smsp__inst_executed_op_shared_st",
      // nvcc joins four loads from a row into one.
      "tiled_matmul smsp__inst_executed_op_shared_ld", "tiled_matmul l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld"};
  EXPECT_EQ(different, explained);
  EXPECT_EQ(take_findings(), "");
}

}  // namespace
}  // namespace lanewise::sim
