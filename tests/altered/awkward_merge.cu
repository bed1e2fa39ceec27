// The kernels behind gpu/merge.cuh and gpu/merge_sort.cuh, on items that 16-byte packs do not fit. The templates
// themselves take only a GPU's context.
#include <gtest/gtest.h>

#include <lanewise/detail/execute.hpp>
#include <lanewise/detail/merge_sort_tiles.cuh>
#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <array>
#include <random>

namespace lanewise::detail::inline LANEWISE_BACKEND {
namespace {

struct early_ways : merge_sort_policy {
  static constexpr int most_searching_tiles = 2;
  static constexpr int least_tiles_for_ways = 3;
};

/// Ties are common, and the other words show whether they kept their order.
struct by_low_byte {
  template <class T>
  __host__ __device__ bool operator()(const T& a, const T& b) const {
    return a[0] % 256 < b[0] % 256;
  }
};

/// Sorts two parts and merges them, with each item as its own value. The arrays start one word past an aligned address.
template <int Words>
void sort_and_merge(std::int64_t size) {
  using item = std::array<std::uint32_t, Words>;
  std::vector<item> items(size);
  std::mt19937 random(size);
  for (item& each : items) std::ranges::generate(each, std::ref(random));
  const context ctx = context::sim();
  buffer<std::uint32_t> memory(ctx, 1 + 4 * size * Words);
  item* const keys = reinterpret_cast<item*>(memory.data() + 1);
  item* const out = keys + size;
  item* const values = out + size;
  item* const values_out = values + size;
  for (item* to : {keys, values}) copy(ctx, items, std::span(to, size));

  const std::int64_t cut = size / 5;
  execute(ctx, "test", {}, [&](call& run) {
    for (const auto& [first, count] : {std::pair(std::int64_t{0}, cut), {cut, size - cut}}) {
      launch_merge_sort<early_ways, item>(run, keys + first, keys + first, count,
                                          {values + first, nullptr, values + first, sizeof(item)}, by_low_byte{});
    }
    launch_merge<early_ways, item>(run, keys, cut, keys + cut, size - cut, out,
                                   {values, values + cut, values_out, sizeof(item)}, by_low_byte{});
  });
  std::ranges::stable_sort(items, by_low_byte{});
  for (const item* result : {out, values_out}) EXPECT_TRUE(to_host(ctx, std::span(result, size)) == items) << Words;
}

TEST(awkward_items, merge_sim_tuned) {
  sort_and_merge<2>(9001);
  sort_and_merge<3>(7001);
  sort_and_merge<32>(1001);
}

}  // namespace
}  // namespace lanewise::detail::inline LANEWISE_BACKEND
