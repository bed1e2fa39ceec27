// The wrappers for tensor cores and asynchronous copies, against the layouts in NVIDIA's PTX manual. This file is built
// for the GPU and for the simulator, so the instructions and their stand-ins must pass the same checks.
#include <gtest/gtest.h>

#include <lanewise/buffer.hpp>
#include <lanewise/detail/execute.hpp>
#include <lanewise/detail/mma.cuh>

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

namespace lanewise::detail {
namespace {

class warp_instructions : public testing::Test {
 protected:
#ifdef LANEWISE_BACKEND_IS_CUDA
  void SetUp() override {
    if (ctx_.device().kind == device_kind::cpu) GTEST_SKIP() << "no GPU";
  }

  const context ctx_ = context::best();
#else
  const context ctx_ = context::sim();
#endif

  /// What one warp writes.
  template <class In, class Out>
  std::vector<Out> run(void (*kernel)(const In*, Out*), const std::vector<In>& given, int count) const {
    const buffer<In> in = to_device(ctx_, given);
    buffer<Out> out(ctx_, count);
    execute(ctx_, "test", {}, [&](call& within) { launch(within, kernel, {1, warp_size}, in.data(), out.data()); });
    return to_host(ctx_, out);
  }

  template <class Item, class Sum>
  void expect_product();
};

template <class Item>
constexpr int depth_of = sizeof(Item) == 2 ? 16 : 8;

/// `in` has the 16 rows of a, then the 8 columns of b. The sums start as their own indices.
template <class Item, class Sum>
__global__ void multiply(const Item* in, Sum* out) {
  using word = std::conditional_t<sizeof(Item) == 8, double, unsigned>;
  const auto* lines = reinterpret_cast<const word(*)[8]>(in);
  const int group = lane_index() / 4;
  const int member = lane_index() % 4;
  const word a[] = {lines[group][member], lines[group + 8][member], lines[group][member + 4],
                    lines[group + 8][member + 4]};
  const auto index_of = [&](int sum) { return (group + sum / 2 * 8) * 8 + 2 * member + sum % 2; };
  Sum sums[4];
  for (int sum = 0; sum < 4; ++sum) sums[sum] = index_of(sum);
  if constexpr (sizeof(Item) == 8) {
    mma(sums, a, lines[16 + group][member], lines[16 + group][member + 4]);
  } else {
    mma<Item>(sums, a, lines[16 + group][member], lines[16 + group][member + 4]);
  }
  for (int sum = 0; sum < 4; ++sum) out[index_of(sum)] = sums[sum];
}

template <class Item, class Sum>
void warp_instructions::expect_product() {
  constexpr int depth = depth_of<Item>;
  // Whole numbers, so that every order is exact. The doubles have more bits than a float.
  constexpr int limit = sizeof(Item) == 8 ? 1 << 24 : 100;
  std::vector<Item> lines(24 * depth);
  std::minstd_rand random(lines.size());
  for (Item& item : lines) item = Item(static_cast<int>(random() % (2 * limit)) - limit);
  std::vector<Sum> expected(16 * 8);
  for (int index = 0; index < 16 * 8; ++index) {
    expected[index] = index;
    for (int k = 0; k < depth; ++k) {
      expected[index] += Sum(lines[index / 8 * depth + k]) * Sum(lines[(16 + index % 8) * depth + k]);
    }
  }
  EXPECT_EQ(run(multiply<Item, Sum>, lines, 16 * 8), expected);
}

TEST_F(warp_instructions, multiply_f16) { expect_product<half, float>(); }
TEST_F(warp_instructions, multiply_bf16) { expect_product<bfloat16, float>(); }
TEST_F(warp_instructions, multiply_tf32) { expect_product<float, float>(); }
TEST_F(warp_instructions, multiply_f64) { expect_product<double, double>(); }

TEST_F(warp_instructions, tf32_cuts_off_the_last_13_bits) {
  std::vector<float> lines(24 * 8);
  lines[0] = 1024.875F;
  lines[16 * 8] = 1;
  EXPECT_EQ(run(multiply<float, float>, lines, 16 * 8)[0], 1024);
}

__global__ void round_each(const float* in, float* out) {
  out[threadIdx.x] = bit_copy<float>(round_to_tf32(in[threadIdx.x]) & tf32_bits);
}

TEST_F(warp_instructions, rounding_to_tf32_goes_to_the_nearest) {
  std::vector<float> given{1024.25F, 1024.5F, -1024.5F, 1024.875F, INFINITY, bit_copy<float>(~0U), NAN};
  given.resize(warp_size);
  const std::vector<float> rounded = run(round_each, given, warp_size);
  EXPECT_EQ(std::vector(rounded.begin(), rounded.begin() + 5), (std::vector<float>{1024, 1025, -1025, 1025, INFINITY}));
  EXPECT_TRUE(std::isnan(rounded[5]));
  EXPECT_TRUE(std::isnan(rounded[6]));
}

/// Each lane copies a row, so the rows are read by other lanes than wrote them.
template <bool Transposed>
__global__ void load_four(const std::uint16_t* in, unsigned* out) {
  alignas(16) __shared__ std::uint16_t rows[warp_size][8];
  copy_async<16>(rows[threadIdx.x], in + 8 * threadIdx.x);
  close_copy_group();
  wait_for_copy_groups<0>();
  __syncwarp();  // Every row has landed.
  unsigned words[4];
  load_matrices<Transposed>(words, rows[threadIdx.x]);
  for (int matrix = 0; matrix < 4; ++matrix) out[matrix * warp_size + threadIdx.x] = words[matrix];
}

TEST_F(warp_instructions, load_matrices_plain_and_transposed) {
  std::vector<std::uint16_t> items(4 * 64);
  std::iota(items.begin(), items.end(), 0);
  std::vector<unsigned> plain;
  std::vector<unsigned> transposed;
  for (unsigned first = 0; first < 4 * 64; first += 64) {
    for (unsigned row = 0; row < 8; ++row) {
      for (unsigned column = 0; column < 8; column += 2) {
        plain.push_back((first + 8 * row + column) | (first + 8 * row + column + 1) << 16);
        transposed.push_back((first + 8 * column + row) | (first + 8 * (column + 1) + row) << 16);
      }
    }
  }
  EXPECT_EQ(run(load_four<false>, items, 4 * warp_size), plain);
  EXPECT_EQ(run(load_four<true>, items, 4 * warp_size), transposed);
}

/// Only lane 0's source exists.
template <int Words>
__global__ void copy_first(const unsigned* in, unsigned* out) {
  alignas(16) __shared__ unsigned words[warp_size][Words];
  for (unsigned& word : words[threadIdx.x]) word = 99;
  copy_async<4 * Words>(words[threadIdx.x], in + (threadIdx.x << 26), threadIdx.x == 0);
  close_copy_group();
  wait_for_copy_groups<0>();
  for (int word = 0; word < Words; ++word) out[threadIdx.x * Words + word] = words[threadIdx.x][word];
}

TEST_F(warp_instructions, an_absent_source_is_not_read_and_gives_zeros) {
  for (const int words : {1, 2, 4}) {
    std::vector<unsigned> items(words);
    std::iota(items.begin(), items.end(), 1);
    const auto kernel = words == 1 ? copy_first<1> : words == 2 ? copy_first<2> : copy_first<4>;
    const std::vector<unsigned> copied = run(kernel, items, words * warp_size);
    items.resize(copied.size());
    EXPECT_EQ(copied, items);
  }
}

}  // namespace
}  // namespace lanewise::detail
