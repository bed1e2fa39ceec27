// The select template for nvcc users, on items of awkward sizes.
#include <gtest/gtest.h>

#include <lanewise/gpu/select.cuh>

#include <algorithm>
#include <cstring>
#include <random>
#include <vector>

namespace lanewise::tests {
namespace {

/// No byte of a real one is zero.
template <int Bytes>
struct record {
  std::uint8_t bytes[Bytes] = {};

  bool operator==(const record& other) const { return std::memcmp(bytes, other.bytes, Bytes) == 0; }
};

struct ends_below {
  std::uint8_t limit;
  int* saw_no_item = nullptr;

  template <int Bytes>
  __host__ __device__ bool operator()(const record<Bytes>& item) const {
    if (item.bytes[0] == 0) *saw_no_item = 1;
    return item.bytes[Bytes - 1] < limit;
  }
};

template <class T>
class own_predicate : public testing::Test {
 protected:
  void SetUp() override {
    if (context::best().device().kind == device_kind::cpu) GTEST_SKIP() << "no GPU";
  }

  /// Into another array with a dirty workspace, and then in place.
  static void check(const context& ctx, std::int64_t size, int offset, std::uint8_t limit) {
    SCOPED_TRACE(testing::Message() << size << " items at offset " << offset << ", below " << int{limit});
    std::vector<T> given(offset + size);
    std::minstd_rand random(size + 1);
    for (T& item : given) std::ranges::generate(item.bytes, [&] { return 1 + random() % 254; });
    std::vector<T> expected = given;
    const auto end = std::copy_if(given.begin() + offset, given.end(), expected.begin() + offset, ends_below{limit});
    const std::vector<std::int64_t> kept{end - expected.begin() - offset};

    buffer<T> items = to_device(ctx, given);
    buffer<T> other = to_device(ctx, given);
    buffer<std::int64_t> count(ctx, 1);
    buffer<int> saw_no_item = to_device(ctx, std::vector{0});
    const ends_below predicate{limit, saw_no_item.data()};
    const view<T> in(items.data() + offset, size);
    const view<T> out(other.data() + offset, size);
    buffer<std::byte> workspace =
        to_device(ctx, std::vector(gpu::select_if_workspace_bytes(ctx, in, out, count, predicate), std::byte{0xff}));

    gpu::select_if(ctx, in, out, count, predicate, {.workspace = workspace});
    EXPECT_EQ(to_host(ctx, count), kept);
    EXPECT_TRUE(to_host(ctx, other) == expected);
    gpu::select_if(ctx, in, in, count, predicate);
    EXPECT_EQ(to_host(ctx, count), kept);
    EXPECT_TRUE(to_host(ctx, items) == expected);
    EXPECT_EQ(to_host(ctx, saw_no_item)[0], 0);
  }
};

using record_types = testing::Types<record<3>, record<8>, record<128>>;
TYPED_TEST_SUITE(own_predicate, record_types, );

TYPED_TEST(own_predicate, keeps_the_order) {
  const context ctx = context::best();
  for (const std::int64_t size : {0, 1, 33, 8192, 8193, 20'000'003 / int{sizeof(TypeParam)}}) {
    this->check(ctx, size, 0, 100);
    this->check(ctx, size, 1, size % 2 == 0 ? 2 : 255);
  }
}

TEST(select_template, refuses_a_cpu_context) {
  std::vector<record<3>> items(3);
  std::vector<std::int64_t> count(1);
  EXPECT_THROW(gpu::select_if(context::cpu(), items, items, count, ends_below{1}), device_error);
}

}  // namespace
}  // namespace lanewise::tests
