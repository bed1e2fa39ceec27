// Maps with functions and types of a user's own. The GPU's tests and the simulator's both run these.
#pragma once

#include <gtest/gtest.h>

#include <lanewise/gpu/map.cuh>

#include <vector>

namespace lanewise::tests::inline LANEWISE_BACKEND {

/// Aligned to less than its size.
struct point {
  float x, y;
  bool operator==(const point&) const = default;
};

/// Its size does not divide a pack.
struct pixel {
  std::uint8_t red, green, blue;
};

struct scaled_sum {
  float factor;
  __host__ __device__ float operator()(float x, half y) const { return factor * x + y; }
};

struct moved {
  __host__ __device__ point operator()(point from, std::uint8_t steps, double step) const {
    return {from.y, from.x + static_cast<float>(steps * step)};
  }
};

struct brightness {
  __host__ __device__ int operator()(const pixel& each) const { return (each.red + each.green + each.blue) / 3; }
};

struct counted_copy {
  unsigned* calls;
  __device__ std::uint16_t operator()(std::uint16_t item) const {
    atomicAdd(calls, 1U);
    return item;
  }
};

template <class T, class Function>
std::vector<T> made(std::int64_t size, Function item_at) {
  std::vector<T> items(size);
  for (std::int64_t index = 0; index < size; ++index) items[index] = item_at(index);
  return items;
}

/// `map` has the arguments of gpu::map.
template <class Map>
void check_own_functions(const context& ctx, std::int64_t size, int offset, const Map& map) {
  SCOPED_TRACE(testing::Message() << size << " items at offset " << offset);
  const auto byte_at = [](std::int64_t index) { return static_cast<std::uint8_t>(index % 251); };
  const auto tail = [&](auto& items) { return view(items.data() + offset, size); };

  buffer<float> floats = to_device(ctx, made<float>(size, byte_at));
  buffer<half> halves = to_device(ctx, made<half>(size + offset, [](std::int64_t index) { return half(index % 7); }));
  map(ctx, floats, scaled_sum{2}, floats, tail(halves));
  EXPECT_TRUE(to_host(ctx, floats) ==
              made<float>(size, [&](auto index) { return 2 * byte_at(index) + (index + offset) % 7; }));

  // In place, at an address that may be half-way into a point, with a broadcast third input.
  buffer<float> coordinates = to_device(ctx, made<float>(2 * size + offset, byte_at));
  const view<point> points(reinterpret_cast<point*>(coordinates.data() + offset), size);
  buffer<std::uint8_t> steps = to_device(ctx, made<std::uint8_t>(size + offset, byte_at));
  const buffer<double> step = to_device(ctx, std::vector{0.5});
  map(ctx, points, moved{}, points, tail(steps), step);
  EXPECT_TRUE(to_host(ctx, std::span(points.data(), size)) == made<point>(size, [&](auto index) {
                return point{1.0F * byte_at(offset + 2 * index + 1),
                             byte_at(offset + 2 * index) + 0.5F * byte_at(offset + index)};
              }));

  // A transposed image of two rows, into a narrower type than the function's.
  buffer<pixel> image = to_device(ctx, made<pixel>(2 * size, [&](auto index) { return pixel{byte_at(index), 3, 6}; }));
  buffer<std::uint8_t> gray(ctx, 2 * size);
  map(ctx, view<std::uint8_t, 2>(gray.data(), {2, size}), brightness{},
      view<pixel, 2>(image.data(), {2, size}, {1, 2}));
  EXPECT_TRUE(to_host(ctx, gray) == made<std::uint8_t>(2 * size, [&](auto index) {
                return byte_at(index % size * 2 + index / size) / 3 + 3;
              }));
  map(ctx, gray, brightness{}, image);
  EXPECT_TRUE(to_host(ctx, gray) == made<std::uint8_t>(2 * size, [&](auto index) { return byte_at(index) / 3 + 3; }));

  buffer<unsigned> calls = to_device(ctx, std::vector{0U});
  buffer<std::uint16_t> words = to_device(ctx, made<std::uint16_t>(size + offset, byte_at));
  map(ctx, tail(words), counted_copy{calls.data()}, tail(words));
  EXPECT_EQ(to_host(ctx, calls)[0], size);
}

}  // namespace lanewise::tests::inline LANEWISE_BACKEND
