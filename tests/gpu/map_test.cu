// The map template for nvcc users.
#include "gpu/map_checks.cuh"

namespace lanewise::tests {
namespace {

TEST(map_template, runs_own_functions_on_own_types) {
  const context ctx = context::best();
  if (ctx.device().kind == device_kind::cpu) GTEST_SKIP() << "no GPU";
  for (const std::int64_t size : {0, 1, 33, 4096, 1'000'003}) {
    for (const int offset : {0, 1, 6}) check_own_functions(ctx, size, offset, [](auto&&... all) { gpu::map(all...); });
  }
}

TEST(map_template, refuses_a_cpu_context) {
  std::vector<pixel> image(3);
  std::vector<int> gray(3);
  EXPECT_THROW(gpu::map(context::cpu(), gray, brightness{}, image), device_error);
}

}  // namespace
}  // namespace lanewise::tests
