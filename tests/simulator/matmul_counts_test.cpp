// What each of matmul's rungs says that it saves, as the simulator counts it.
#include <gtest/gtest.h>

#include <lanewise/buffer.hpp>
#include <lanewise/matmul.hpp>

#include "runtime/backend.hpp"
#include "sim/simulator.hpp"

namespace lanewise {
namespace {

sim::traffic traffic_of(const matmul_options& options, std::int64_t m, std::int64_t n, std::int64_t k) {
  const context ctx = context::sim();
  sim::simulator& machine = detail::simulator_of(ctx);
  machine.options.counting = true;
  buffer<float> a = to_device(ctx, std::vector<float>(m * k, 1));
  buffer<float> b = to_device(ctx, std::vector<float>(k * n, 1));
  buffer<float> c(ctx, m * n);
  using matrix = view<float, 2>;
  matmul(ctx, options.transpose_a ? matrix(a.data(), {k, m}) : matrix(a.data(), {m, k}),
         options.transpose_b ? matrix(b.data(), {n, k}) : matrix(b.data(), {k, n}), matrix(c.data(), {m, n}), options);
  EXPECT_EQ(to_host(ctx, c), std::vector<float>(m * n, k));
  return machine.results.kernels.back().memory;
}

constexpr std::int64_t side = 32;
constexpr std::int64_t terms = side * side * side;

sim::traffic traffic_of(const matmul_options& options) { return traffic_of(options, side, side, side); }

// A warp's two loads take 32 sectors and 1 with a row each, and 1 and 4 with a column each.
TEST(matmul_counts, a_thread_for_each_column_is_coalesced_and_one_for_each_row_is_not) {
  EXPECT_EQ(traffic_of({.variant = "thread_per_row"}).global_loads.sectors, terms / 32 * 33);
  EXPECT_EQ(traffic_of({.variant = "thread_per_column"}).global_loads.sectors, terms / 32 * 5);
}

TEST(matmul_counts, tiling_divides_the_global_loads_by_the_side_of_a_tile) {
  EXPECT_EQ(traffic_of({.variant = "thread_per_element"}).global_loads.bytes, 8 * terms);
  for (const int tile : {2, 4, 16, 32}) {
    EXPECT_EQ(traffic_of({.variant = "tiled", .tile = tile}).global_loads.bytes, 8 * terms / tile);
  }
  EXPECT_EQ(traffic_of({.variant = "device_tiles", .tile = 8}).global_loads.bytes, 8 * terms / 8);
}

TEST(matmul_counts, deeper_tiles_take_fewer_barriers) {
  EXPECT_EQ(traffic_of({.variant = "tiled", .tile = 32}, side, side, 4 * side).barriers, 8);
  EXPECT_EQ(traffic_of({.variant = "device_tiles"}, side, side, 4 * side).barriers, 2);
}

TEST(matmul_counts, corner_turning_coalesces_a_column_major_operand) {
  constexpr std::int64_t items = side * side;  // Of each operand. Eight fill a sector.
  EXPECT_EQ(traffic_of({.transpose_b = true, .variant = "tiled", .tile = 32}).global_loads.sectors, items / 8 + items);
  const sim::traffic turned = traffic_of({.transpose_b = true, .variant = "corner_turning"});
  EXPECT_EQ(turned.global_loads.sectors, 2 * items / 8);
  EXPECT_EQ(turned.shared_stores.conflicts + turned.shared_loads.conflicts, 0);
  EXPECT_EQ(traffic_of({.transpose_a = true, .variant = "corner_turning"}).global_loads.sectors, 2 * items / 8);
}

TEST(matmul_counts, coarsening_loads_five_tiles_in_place_of_eight) {
  EXPECT_EQ(traffic_of({.variant = "corner_turning"}, side, 4 * side, side).global_loads.bytes, 8 * side * side * 4);
  EXPECT_EQ(traffic_of({.variant = "coarsened"}, side, 4 * side, side).global_loads.bytes, 5 * side * side * 4);
}

TEST(matmul_counts, register_tiles_read_a_byte_for_each_term_and_warp_tiles_with_no_conflict) {
  const sim::shared_traffic in_registers = traffic_of({.variant = "register_tiles"}, 128, 128, 16).shared_loads;
  const sim::shared_traffic by_warps = traffic_of({.variant = "warp_tiles"}, 128, 128, 16).shared_loads;
  EXPECT_EQ(in_registers.bytes, 128 * 128 * 16);
  EXPECT_EQ(by_warps.bytes, 128 * 128 * 16);
  EXPECT_GT(in_registers.conflicts, 0);
  EXPECT_EQ(by_warps.conflicts, 0);
}

}  // namespace
}  // namespace lanewise
