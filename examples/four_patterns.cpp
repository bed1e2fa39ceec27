// Four patterns on one array of keys, on a GPU if there is one.
#include <lanewise/lanewise.hpp>

#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

namespace lw = lanewise;

int main() try {
  std::vector<std::uint32_t> host_keys(1000);
  std::iota(host_keys.begin(), host_keys.end(), 1);

  const auto ctx = lw::context::best();
  const auto keys = lw::to_device(ctx, host_keys);

  const std::uint64_t sum = lw::reduce_to_host(ctx, keys);

  lw::buffer<std::uint64_t> running(ctx, keys.size());
  lw::inclusive_scan(ctx, keys, running);

  lw::buffer<std::int64_t> counts(ctx, 4);
  lw::histogram(ctx, keys, counts, {.range = {{0, 1000}}});

  lw::buffer<std::uint32_t> parts(ctx, keys.size());
  lw::buffer<std::int64_t> offsets(ctx, 4);
  lw::partition(ctx, keys, parts, offsets, {.partitions = 3});

  std::printf("sum %ju, the first ten add up to %ju, %jd are under 250, %jd are multiples of 3\n", sum,
              lw::to_host(ctx, running)[9], lw::to_host(ctx, counts)[0], lw::to_host(ctx, offsets)[1]);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
