// The templates for nvcc users, with operators that do not commute, on items of awkward sizes.
#include <gtest/gtest.h>

#include <lanewise/gpu/reduce.cuh>
#include <lanewise/gpu/scan.cuh>

#include <cstring>
#include <random>
#include <vector>

namespace lanewise::tests {
namespace {

/// x -> scale * x + shift, wrapping. Several fill a pack.
struct affine {
  std::uint16_t scale = 1;
  std::uint16_t shift = 0;

  /// An odd scale never wipes out what came before it.
  static affine from(std::mt19937_64& random) {
    return {static_cast<std::uint16_t>(random() | 1), static_cast<std::uint16_t>(random())};
  }

  __host__ __device__ affine then(const affine& next) const {
    return {static_cast<std::uint16_t>(unsigned{next.scale} * scale),
            static_cast<std::uint16_t>(unsigned{next.scale} * shift + next.shift)};
  }
};

/// The upper triangle of a 3 x 3 matrix with ones on its diagonal. Its size is no power of two.
template <class T>
struct triangle {
  T left = 0;
  T right = 0;
  T corner = 0;

  static triangle from(std::mt19937_64& random) {
    return {static_cast<T>(random()), static_cast<T>(random()), static_cast<T>(random())};
  }

  __host__ __device__ triangle then(const triangle& next) const {
    return {static_cast<T>(left + next.left), static_cast<T>(right + next.right),
            static_cast<T>(corner + next.corner + left * next.right)};
  }
};

/// The largest item that the templates take: several triangles side by side.
struct widest {
  triangle<std::uint32_t> parts[10];
  std::uint64_t sum = 0;

  static widest from(std::mt19937_64& random) {
    widest result{.parts = {}, .sum = random()};
    for (auto& part : result.parts) part = triangle<std::uint32_t>::from(random);
    return result;
  }

  __host__ __device__ widest then(const widest& next) const {
    widest result{.parts = {}, .sum = sum + next.sum};
    for (int index = 0; index < 10; ++index) result.parts[index] = parts[index].then(next.parts[index]);
    return result;
  }
};
static_assert(sizeof(widest) == 128);

struct compose {
  template <class T>
  __device__ T operator()(const T& earlier, const T& later) const {
    return earlier.then(later);
  }
};

template <class T>
std::int64_t first_difference(const std::vector<T>& found, const std::vector<T>& expected) {
  for (std::size_t index = 0; index < expected.size(); ++index) {
    if (std::memcmp(&found[index], &expected[index], sizeof(T)) != 0) return static_cast<std::int64_t>(index);
  }
  return -1;
}

/// A matrix that starts `offset` items into its buffer, with the serial answers along an axis.
template <class T>
struct sample {
  std::array<std::int64_t, 2> extents;
  int offset;
  std::vector<T> items;
  std::vector<T> inclusive;
  std::vector<T> exclusive;
  std::vector<T> totals;

  sample(std::int64_t rows, std::int64_t columns, int axis, int start)
      : extents{rows, columns}, offset(start), items(start + rows * columns), totals(extents[1 - axis]) {
    std::mt19937_64 random(items.size());
    for (T& item : items) item = T::from(random);
    inclusive = exclusive = items;
    for (std::int64_t index = 0; index < rows * columns; ++index) {
      T& running = totals[axis == 0 ? index % columns : index / columns];
      exclusive[start + index] = running;
      inclusive[start + index] = running = running.then(items[start + index]);
    }
  }

  view<T, 2> in(buffer<T>& memory) const { return {memory.data() + offset, extents}; }
};

template <class T>
class own_type : public testing::Test {
 protected:
  void SetUp() override {
    if (context::best().device().kind == device_kind::cpu) GTEST_SKIP() << "no GPU";
  }

  static void check(const context& ctx, std::int64_t rows, std::int64_t columns, int axis, int offset) {
    SCOPED_TRACE(testing::Message() << rows << " x " << columns << ", axis " << axis << ", offset " << offset);
    const sample<T> given(rows, columns, axis, offset);
    buffer<T> items = to_device(ctx, given.items);
    buffer<T> scanned = to_device(ctx, given.items);
    buffer<T> totals(ctx, std::ssize(given.totals));

    gpu::reduce(ctx, given.in(items), totals, T{}, compose{}, {.axis = axis});
    gpu::inclusive_scan(ctx, given.in(items), given.in(scanned), T{}, compose{}, {.axis = axis});
    gpu::exclusive_scan(ctx, given.in(items), given.in(items), T{}, compose{}, {.axis = axis});
    EXPECT_EQ(first_difference(to_host(ctx, totals), given.totals), -1);
    EXPECT_EQ(first_difference(to_host(ctx, scanned), given.inclusive), -1);
    EXPECT_EQ(first_difference(to_host(ctx, items), given.exclusive), -1);
  }
};

using item_types = testing::Types<affine, triangle<std::uint8_t>, triangle<std::uint64_t>, widest>;
TYPED_TEST_SUITE(own_type, item_types, );

TYPED_TEST(own_type, keeps_the_order_of_a_whole_array) {
  const context ctx = context::best();
  for (const std::int64_t size : {0, 1, 33, 1023, 8192, 8193, 100'000, 20'000'003 / int{sizeof(TypeParam)}}) {
    this->check(ctx, 1, size, 1, 0);
    this->check(ctx, 1, size, 1, 1);
  }
}

TYPED_TEST(own_type, keeps_the_order_along_each_axis) {
  const context ctx = context::best();
  for (const auto& [rows, columns] : {std::pair{3, 50'001}, {50'001, 3}, {300, 301}, {150, 9000}}) {
    this->check(ctx, rows, columns, 0, 0);
    this->check(ctx, rows, columns, 1, 0);
  }
}

TYPED_TEST(own_type, runs_in_a_dirty_workspace) {
  const context ctx = context::best();
  const sample<TypeParam> given(1, 100'000, 1, 0);
  const buffer<TypeParam> items = to_device(ctx, given.items);
  buffer<TypeParam> scanned(ctx, items.size());
  buffer<TypeParam> total(ctx, 1);
  const std::size_t bytes = std::max(gpu::scan_workspace_bytes(ctx, items, scanned, {}, compose{}),
                                     gpu::reduce_workspace_bytes(ctx, items, total, {}, compose{}));
  buffer<std::byte> workspace = to_device(ctx, std::vector(bytes, std::byte{0xff}));

  gpu::inclusive_scan(ctx, items, scanned, {}, compose{}, {.workspace = workspace});
  gpu::reduce(ctx, items, total, {}, compose{}, {.workspace = workspace});
  EXPECT_EQ(first_difference(to_host(ctx, scanned), given.inclusive), -1);
  EXPECT_EQ(first_difference(to_host(ctx, total), given.totals), -1);
  EXPECT_EQ(ctx.scratch_bytes(), 0U);
}

TEST(templates, refuse_a_cpu_context) {
  std::vector<affine> items(3);
  std::vector<affine> total(1);
  EXPECT_THROW(gpu::inclusive_scan(context::cpu(), items, items, {}, compose{}), device_error);
  EXPECT_THROW(gpu::reduce(context::cpu(), items, total, {}, compose{}), device_error);
}

}  // namespace
}  // namespace lanewise::tests
