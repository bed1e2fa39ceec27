// The checker of products must fail on each kind of wrong answer.
#include "workloads/check_matmul.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "workloads/generate.hpp"

namespace lanewise::workloads {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

struct product {
  product(std::int64_t side, std::int64_t k)
      : a(generate(dtype::f32, {side, k}, distribution::normal, 1)),
        b(generate(dtype::f32, {k, side}, distribution::normal, 2)),
        c(a.owner(), dtype::f32, {side, side}) {
    solve();
  }

  void solve() { matmul(a.owner(), a.view(), b.view(), c.view()); }

  matmul_verdict check(precision kept = precision::full, double most_terms = 1e9) const {
    return check_matmul(a.view(), b.view(), {}, c.view(), {.precision = kept}, most_terms);
  }

  array a;
  array b;
  array c;
};

/// For one row and one column.
template <class T>
bool passes(std::vector<T> a, std::vector<T> b, T c, const matmul_options& options = {}, T before = {}) {
  const auto k = std::ssize(a);
  return check_matmul(view<T, 2>(a.data(), {1, k}), view<T, 2>(b.data(), {k, 1}), view<T, 2>(&before, {1, 1}),
                      view<T, 2>(&c, {1, 1}), options)
      .passed;
}

TEST(check_matmul, names_the_first_wrong_item) {
  product job(20, 30);
  EXPECT_EQ(job.check().fault, "");
  job.c.items<float>()[3 * 20 + 7] += 0.001F;
  job.c.items<float>()[9 * 20 + 1] += 2;
  EXPECT_TRUE(job.check().fault.starts_with("c[3, 7] is ")) << job.check().fault;
  EXPECT_NEAR(job.check().worst_error, 2, 1e-4);
}

TEST(check_matmul, fewer_bits_pass_only_where_they_were_allowed) {
  product job(20, 256);
  const double error_in_full = job.check().typical_error;
  const array exact = job.a.copy_to(job.a.owner());
  for (float& item : job.a.items<float>()) item = half(item);
  job.solve();
  job.a = exact.copy_to(exact.owner());
  EXPECT_FALSE(job.check(precision::full).passed);
  EXPECT_FALSE(job.check(precision::split).passed);
  EXPECT_EQ(job.check(precision::tf32).fault, "");
  EXPECT_GT(job.check(precision::f16).typical_error, 100 * error_in_full);
  EXPECT_FALSE(passes<float>({1.003F}, {1}, 1, {.precision = precision::tf32}));
  EXPECT_TRUE(passes<float>({1.003F}, {1}, 1, {.precision = precision::bf16}));
}

TEST(check_matmul, a_sampled_check_finds_one_wrong_item_anywhere) {
  product job(64, 40);
  EXPECT_EQ(job.check(precision::full, 500).fault, "");
  for (std::size_t place = 0; place < 64 * 64; place += 67) {
    float& item = job.c.items<float>()[place];
    const float right = item;
    item = place % 2 == 0 ? right + 0.01F : std::nanf("");
    EXPECT_FALSE(job.check(precision::full, 500).passed) << place;
    item = right;
  }
}

TEST(check_matmul, long_sums_of_whole_numbers_must_be_exact) {
  const std::vector<float> ones(100'000, 1);
  EXPECT_TRUE(passes(ones, ones, 100'000.0F));
  EXPECT_FALSE(passes(ones, ones, 99'999.0F));
}

TEST(check_matmul, each_type_has_its_own_bound) {
  EXPECT_TRUE(passes<double>({0.1}, {3}, 0.1 * 3));
  EXPECT_FALSE(passes<double>({0.1}, {3}, 0.3 + 1e-15));
  EXPECT_TRUE(passes<bfloat16>({bfloat16(17)}, {bfloat16(17)}, bfloat16(288)));
  EXPECT_FALSE(passes<bfloat16>({bfloat16(17)}, {bfloat16(17)}, bfloat16(292)));
  EXPECT_FALSE(passes<half>({half(17)}, {half(17)}, half(288)));
  EXPECT_FALSE(passes<float>({1e-20F}, {1e-20F}, 0));
}

TEST(check_matmul, alpha_and_beta_count) {
  EXPECT_TRUE(passes<float>({2}, {3}, 17, {.alpha = 2, .beta = 0.5}, 10));
  EXPECT_FALSE(passes<float>({2}, {3}, 12, {.alpha = 2, .beta = 0.5}, 10));
  EXPECT_TRUE(passes<float>({infinity}, {3}, 10, {.alpha = 0, .beta = 1}, 10));
  EXPECT_FALSE(passes<float>({2}, {3}, std::nanf(""), {}, std::nanf("")));
}

TEST(check_matmul, infinities_and_nan_need_a_cause) {
  const float nan = std::nanf("");
  EXPECT_TRUE(passes<float>({infinity, 1}, {2, 1}, infinity));
  for (const float wrong : {-infinity, nan, 1.0F}) EXPECT_FALSE(passes<float>({infinity, 1}, {2, 1}, wrong));
  EXPECT_TRUE(passes<float>({infinity, 1}, {0, 1}, nan));
  for (const float wrong : {infinity, 1.0F}) EXPECT_FALSE(passes<float>({infinity, 1}, {0, 1}, wrong));
  EXPECT_TRUE(passes<float>({3e38F, 3e38F, -3e38F}, {1, 1, 1}, infinity));
  EXPECT_FALSE(passes<float>({3e38F}, {0.5}, infinity));
  EXPECT_TRUE(passes<float>({1e5}, {0.5}, infinity, {.precision = precision::f16}));
  EXPECT_TRUE(passes<half>({half(300)}, {half(300)}, half(infinity)));
  EXPECT_FALSE(passes<half>({half(200)}, {half(300)}, half(infinity)));
}

}  // namespace
}  // namespace lanewise::workloads
