// The map template's kernels on the simulator, which sees any read outside an array.
#include "runtime/sim_launch.hpp"
// After it, so that kernels go to the simulator.
#include "gpu/map_checks.cuh"

namespace lanewise::tests {
namespace {

TEST(own_maps, keep_inside_their_arrays) {
  const auto map = [](const context& ctx, auto&& out, auto function, const auto&... in) {
    detail::map_views(ctx, std::index_sequence_for<decltype(in)...>{}, view(out), function, view(in)...);
  };
  for (const std::int64_t size : {0, 1, 33, 2501}) {
    for (const int offset : {0, 1, 6}) check_own_functions(context::sim(), size, offset, map);
  }
}

}  // namespace
}  // namespace lanewise::tests
