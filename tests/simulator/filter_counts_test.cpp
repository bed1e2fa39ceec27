// What each of the filter's rungs says that it saves, as the simulator counts it.
#include <gtest/gtest.h>

#include <lanewise/buffer.hpp>
#include <lanewise/filter.hpp>

#include "runtime/backend.hpp"
#include "sim/simulator.hpp"

namespace lanewise {
namespace {

constexpr std::int64_t side = 64;
constexpr std::int64_t results = side * side;

struct loads {
  std::int64_t global = 0;
  std::int64_t shared = 0;
};

/// In items, for a blur of 7 × 7 with four tiles.
loads loads_of(std::string_view variant) {
  const context ctx = context::sim();
  sim::simulator& machine = detail::simulator_of(ctx);
  machine.options.counting = true;
  buffer<float> in = to_device(ctx, std::vector<float>(results, 1));
  buffer<float> out(ctx, results);
  box_blur(ctx, view<float, 2>(in.data(), {side, side}), view<float, 2>(out.data(), {side, side}), 3,
           {.variant = variant});
  loads total;
  for (const auto& kernel : machine.results.kernels) {
    total.global += kernel.memory.global_loads.bytes / 4;
    total.shared += kernel.memory.shared_loads.bytes / 4;
  }
  return total;
}

TEST(filter_counts, constant_weights_halve_the_global_loads) {
  EXPECT_EQ(loads_of("basic").global, 2 * 49 * results);
  EXPECT_EQ(loads_of("constant_weights").global, 49 * results);
}

TEST(filter_counts, a_tile_and_its_halo_are_loaded_once) {
  const loads tiled = loads_of("tiled");
  EXPECT_EQ(tiled.global, 4 * 38 * 38);
  EXPECT_EQ(tiled.shared, 49 * results);
}

TEST(filter_counts, a_cached_halo_is_loaded_for_each_term) {
  constexpr std::int64_t inside = 32 * 7 - 2 * (1 + 2 + 3);  // The terms along one side that stay in the tile.
  const loads cached = loads_of("cached_halo");
  EXPECT_EQ(cached.shared, 4 * inside * inside);
  EXPECT_EQ(cached.global, results + 49 * results - cached.shared);
}

TEST(filter_counts, two_passes_make_14_terms_in_place_of_49) {
  const loads passes = loads_of("two_passes");
  EXPECT_EQ(passes.shared, 14 * results);
  EXPECT_EQ(passes.global, 2 * 4 * 32 * 38);
}

}  // namespace
}  // namespace lanewise
