// What the sparse matrix-vector product refuses, and how a matrix comes by its plan.
#include <thread>

#include "harness/refusal.hpp"
#include "harness/streams.hpp"
#include "harness/suite.hpp"
#include "patterns/sparse/storage.hpp"
#include "patterns/spmv/rung_formats.hpp"
#include "workloads/check_spmv.hpp"
#include "workloads/matrices.hpp"

namespace lanewise::tests {
namespace {

class spmv_calls : public suite {
 protected:
  /// [[1, 0, 2], [0, 3, 0]]
  sparse_matrix matrix(const context& on) const {
    return sparse_matrix::from_coo(on, 2, 3, std::vector{0, 1, 0}, std::vector{0, 1, 2}, std::vector<float>{1, 3, 2});
  }

  buffer<float> items(const std::vector<float>& given) const { return to_device(ctx(), given); }
};

TEST_P(spmv_calls, refuse_bad_vectors_and_factors_before_any_write) {
  const sparse_matrix a = matrix(ctx());
  buffer<float> x = items({1, 2, 3});
  buffer<float> y = items({8, 9});
  buffer<float> six = items({1, 2, 3, 4, 5, 6});
  buffer<double> wide(ctx(), 3);
  expect_refusal<value_error>({"spmv: x has 6 items", "2 x 3", "needs 3"}, [&] { spmv(ctx(), a, six, y); });
  expect_refusal<value_error>({"spmv: y has 6 items", "2 x 3", "needs 2"}, [&] { spmv(ctx(), a, x, six); });
  expect_refusal<type_error>({"x is f64", "matrix is f32"}, [&] { spmv(ctx(), a, wide, y); });
  expect_refusal<type_error>({"y is f64"}, [&] { spmv(ctx(), a, x, std::span(wide).first(2)); });
  expect_refusal<value_error>({"x has shape (3, 1)"}, [&] { spmv(ctx(), a, view<float, 2>(x.data(), {3, 1}), y); });
  expect_refusal<value_error>({"x has", "dense"}, [&] { spmv(ctx(), a, view<float>(six.data(), {3}, {2}), y); });
  expect_refusal<value_error>({"x and y overlap"}, [&] { spmv(ctx(), a, x, std::span(x).last(2)); });
  expect_refusal<value_error>({"alpha has the imaginary part 2"}, [&] { spmv(ctx(), a, x, y, {.alpha = {1, 2}}); });
  expect_refusal<value_error>({"beta has the imaginary part"}, [&] { spmv(ctx(), a, x, y, {.beta = {0, 1}}); });
  expect_refusal<value_error>({"no variant 'dia'"}, [&] { spmv(ctx(), a, x, y, {.variant = "dia"}); });
  expect_refusal<value_error>({"block_size is 64"}, [&] { spmv(ctx(), a, x, y, {.block_size = 64}); });
  EXPECT_FALSE(a.storage().planned);
  EXPECT_EQ(to_host(ctx(), y), (std::vector<float>{8, 9}));
}

TEST_P(spmv_calls, refuse_to_write_over_a_borrowed_matrix) {
  const buffer<int> indices = to_device(ctx(), std::vector{0, 1, 2});
  buffer<float> diagonal = items({4, 5});
  const buffer<float> x = items({1, 2});
  const auto a = sparse_matrix::from_csr(ctx(), 2, 2, indices, std::span(indices).first(2), diagonal, {.borrow = true});
  expect_refusal<value_error>({"a and y overlap"}, [&] { spmv(ctx(), a, x, diagonal); });
}

TEST_P(spmv_calls, plan_once_for_all_copies) {
  const sparse_matrix a = matrix(ctx());
  const buffer<float> x = items({1, 2, 3});
  buffer<float> y = items({8, 9});
  plan_spmv(ctx(), sparse_matrix(a));
  ASSERT_TRUE(a.storage().as_csr);
  const std::shared_ptr<const void> plan = a.storage().spmv_plan;
  spmv(ctx(), a, x, y);
  EXPECT_EQ(a.storage().spmv_plan, plan);
  EXPECT_EQ(a.format(), sparse_format::coo);
  EXPECT_EQ(to_host(ctx(), y), (std::vector<float>{7, 6}));
}

LANEWISE_RUN_ON(spmv_calls, device_targets());

class spmv_device_calls : public spmv_calls {};

TEST_P(spmv_device_calls, refuse_what_is_on_the_host) {
  const sparse_matrix on_host = matrix(context::cpu());
  const buffer<float> x = items({1, 2, 3});
  buffer<float> y = items({8, 9});
  expect_refusal<value_error>({"spmv: a "}, [&] { spmv(ctx(), on_host, x, y); });
  expect_refusal<value_error>({"plan_spmv: a "}, [&] { plan_spmv(ctx(), on_host); });
  expect_refusal<value_error>({"x is in host memory"}, [&] { spmv(ctx(), matrix(ctx()), std::vector<float>(3), y); });
}

TEST_P(spmv_device_calls, have_rungs_that_each_take_one_format) {
  const sparse_matrix coo = matrix(ctx());
  const sparse_matrix csr = convert_sparse(ctx(), coo, sparse_format::csr);
  const buffer<float> x = items({1, 2, 3});
  buffer<float> y = items({8, 9});
  for (const target& rung : only_on(GetParam().device, teaching(targets_of({"spmv"})))) {
    const std::optional<sparse_format> format = patterns::spmv::format_for(rung.variant);
    ASSERT_TRUE(format) << rung;
    expect_refusal<unsupported_error>({rung.variant, "matrix, which convert_sparse makes"}, [&] {
      spmv(ctx(), format == sparse_format::coo ? csr : coo, x, y, {.variant = rung.variant});
    });
  }
  expect_refusal<unsupported_error>({"1 to 1,024"},
                                    [&] { spmv(ctx(), csr, x, y, {.variant = "csr", .block_size = 1025}); });
  expect_refusal<unsupported_error>({"multiple of 32"},
                                    [&] { spmv(ctx(), csr, x, y, {.variant = "warp_per_row", .block_size = 48}); });
}

LANEWISE_RUN_ON(spmv_device_calls,
                those(device_targets(), [](const target& subject) { return subject.device != device_kind::cpu; }));

class spmv_graphs : public spmv_calls {};

TEST_P(spmv_graphs, need_the_plan_beforehand) {
  const sparse_matrix a = matrix(ctx());
  const buffer<float> x = items({1, 2, 3});
  buffer<float> y = items({8, 9});
  capture(ctx().stream(), [&] {
    expect_refusal<value_error>({"no plan yet", "make one product", "plan_spmv"}, [&] { spmv(ctx(), a, x, y); });
  });
  plan_spmv(ctx(), a);
  const auto replay = capture(ctx().stream(), [&] { spmv(ctx(), a, x, y, {.beta = 1}); });
  replay();
  replay();
  EXPECT_EQ(to_host(ctx(), y), (std::vector<float>{22, 21}));
}

LANEWISE_RUN_ON(spmv_graphs, only_on(device_kind::cuda, device_targets()));

TEST(spmv_threads, share_a_matrix_that_has_no_plan_and_get_the_same_bits) {
  const workloads::csr_arrays arrays = workloads::giant_rows_matrix(100'000, 3);
  const sparse_matrix shared = convert_sparse(context::cpu(), arrays.borrowed(), sparse_format::coo);
  const array x = workloads::generate_values(dtype::f32, arrays.columns);
  std::vector<std::vector<float>> results(4, std::vector<float>(arrays.rows));
  {
    std::jthread callers[3];
    for (int caller = 0; caller < 3; ++caller) {
      callers[caller] =
          std::jthread([&, caller] { spmv(context::cpu(1 + caller), shared, x.view(), results[caller]); });
    }
  }
  spmv(context::cpu(7), arrays.borrowed(), x.view(), results[3]);
  EXPECT_EQ(workloads::check_spmv(shared, x.view(), {}, results[0], {}).fault, "");
  for (const std::vector<float>& each : results) EXPECT_TRUE(each == results[0]);
}

}  // namespace
}  // namespace lanewise::tests
