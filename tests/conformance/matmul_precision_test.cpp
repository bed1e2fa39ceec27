// What each precision keeps, at sizes where a GPU takes it up. `split` owes the bound of `full` on all data.
#include <cmath>

#include "conformance/matmul_suite.hpp"
#include "patterns/selector.hpp"

namespace lanewise::tests {
namespace {

enum class along : std::uint8_t { rows, columns };

/// Each row or column has a size of its own, from 2^-`reach` to 2^`reach`. `sign` of -1 gives the inverse sizes.
filler scaled(along lines, std::int64_t columns, int reach, int sign = 1) {
  const std::string name = message(lines == along::rows ? "rows" : "columns", " scaled to 2^", sign * reach);
  return computed(name, [=](std::int64_t index, std::uint64_t bits) {
    const std::int64_t line = lines == along::rows ? index / columns : index % columns;
    const int power = static_cast<int>(patterns::mix_bits(line + 1) % (2 * reach + 1)) - reach;
    return std::ldexp(static_cast<double>(bits >> 11) * 0x1p-52 - 1, sign * power);
  });
}

/// Zeros, but for one item in `every`, which is from 2^-`reach` to 2^`reach`. Few terms then hide no error.
filler sparse(int every, int reach) {
  return computed(message("1 in ", every, " to 2^", reach), [=](std::int64_t, std::uint64_t bits) {
    const int power = static_cast<int>((bits >> 12) % (2 * reach + 1)) - reach;
    return bits % every != 0 ? 0 : std::ldexp(1 + static_cast<double>(bits >> 32) * 0x1p-32, power);
  });
}

/// The bound is for the worst order of roundings. This holds the usual error to twice that of a plain f32 loop.
std::string less_accurate_than_reference(const call_site& host) {
  // The reference is slow, and a few rows tell as much.
  const auto first_rows = [](const any_view& matrix) {
    return any_view(matrix.data(), matrix.type(), shape{24, matrix.extents()[1]}, matrix.strides());
  };
  call_site few = host;
  few.arrays[0] = first_rows(host.arrays[0]);
  few.arrays[2] = first_rows(host.arrays[2]);
  const double error = judge_matmul(few, {}).typical_error;
  array plain(host.ctx, dtype::f32, {24, host.arrays[2].extents()[1]});
  few.arrays[2] = plain.view();
  matmul(host.ctx, few.arrays[0], few.arrays[1], few.arrays[2], {.variant = "reference"});
  const double ratio = error / judge_matmul(few, {}).typical_error;
  return ratio <= 2 ? "" : message("its error is ", ratio, " times the reference's");
}

class matmul_precision : public matmul_suite {
 protected:
  /// The CPU keeps every bit whatever it is asked, and so runs the first precision alone.
  void with(std::initializer_list<precision> precisions, const filler& a, const filler& b, double alpha = 1) {
    for (const precision kept : precisions) {
      insist(trial_of(matmul_case{dtype::f32, m, n, k, false, {.alpha = alpha, .precision = kept}, a, b}));
      if (!on_gpu()) break;
    }
  }

  void in_full(const filler& a, const filler& b, double alpha = 1) {
    with({precision::split, precision::full}, a, b, alpha);
  }

  // The simulator splits products this small only under tests/altered/tiny_matmul.cu.
  const std::int64_t m = on_gpu() ? 1032 : 24;
  const std::int64_t n = on_gpu() ? 1025 : 41;
  const std::int64_t k = on_gpu() ? 1020 : simulated() ? 104 : 300;
  const filler normal_ = drawn(distribution::normal);
};

TEST_P(matmul_precision, split_is_as_accurate_as_a_plain_loop) {
  const filler positive = drawn(distribution::uniform);  // Errors that all lean one way add up on these.
  const std::pair<filler, filler> data[] = {
      {normal_, normal_}, {positive, positive}, {scaled(along::rows, k, 40), scaled(along::columns, n, 40)}};
  for (const auto& [a, b] : data) {
    for (const std::int64_t depth : {k, 4 * k}) {
      if (depth > k && !on_gpu()) continue;
      trial job = trial_of(matmul_case{dtype::f32, m, n, depth, false, {.precision = precision::split}, a, b});
      job.inspections.emplace_back(less_accurate_than_reference);
      if (depth == k || a.name == b.name) insist(job);
    }
  }
}

TEST_P(matmul_precision, split_makes_copies_of_both_operands) {
  if (!on_gpu()) GTEST_SKIP() << "only a GPU is sure to split";
  // Or these tests would be of the full-precision kernels alone.
  attempt("the workspace", [&] {
    staged arrays(trial_of(matmul_case{dtype::f32, m, n, k, false, {.precision = precision::split}}), ctx(), variant());
    const std::size_t copies = (m + n) * k * sizeof(float);
    return arrays.workspace_bytes() >= copies ? "" : message("it is only ", arrays.workspace_bytes(), " bytes");
  });
}

TEST_P(matmul_precision, sizes_vary_between_rows_and_columns) {
  in_full(scaled(along::rows, k, 55), scaled(along::columns, n, 55));
  in_full(scaled(along::rows, k, 120), normal_);
}

TEST_P(matmul_precision, sizes_vary_within_rows_and_columns) {
  for (const int reach : {6, 12, 20, 50}) {
    in_full(of_sizes(-reach, reach), of_sizes(-reach, reach));
    // The smallest items of a meet the largest of b, so each term counts as much as any other.
    in_full(scaled(along::columns, k, reach), scaled(along::rows, n, reach, -1));
    in_full(sparse(15, reach), sparse(15, reach));
  }
  in_full(planted(normal_, {5}, 1e30), planted(normal_, {5 * n, 5 * n + 1}, 0));
}

TEST_P(matmul_precision, subnormal_and_huge_values) {
  in_full(of_sizes(-149, -126), of_sizes(100, 120));
  in_full(of_sizes(120, 127), of_sizes(-140, -120));
  in_full(of_sizes(-72, -68), of_sizes(-72, -68));
  in_full(listed({highest_of(dtype::f32), -0x1.fffp127}), of_sizes(-20, -10));
  in_full(of_sizes(60, 64), of_sizes(60, 64));
  in_full(of_sizes(50, 55), of_sizes(50, 55), 0x1p-100);
  in_full(of_sizes(-55, -50), of_sizes(-55, -50), 0x1p100);
  in_full(listed({0}), of_sizes(-100, 100));
}

TEST_P(matmul_precision, infinities_and_nan_are_where_the_terms_put_them) {
  const filler a = planted(planted(normal_, {3, 9 * k + 1, m * k - 1}, infinity), {20 * k + 7}, nan);
  const filler b = planted(planted(normal_, {n + 4, 100 * n + 35}, -infinity), {3 * n + 8}, 0);
  using enum precision;
  for (const auto& [left, right] : {std::pair(a, normal_), {normal_, b}, {a, b}, {a, signs()}}) {
    with({split, full, tf32, bf16, f16}, left, right);
  }
}

TEST_P(matmul_precision, narrower_formats_keep_what_they_promise) {
  using enum precision;
  with({tf32, bf16, f16}, normal_, normal_);
  with({tf32, bf16, f16}, sparse(15, 7), sparse(15, 7));
  with({tf32, bf16}, scaled(along::rows, k, 55), scaled(along::columns, n, 55));
}

LANEWISE_RUN_ON(matmul_precision,
                those(targets_of({"matmul"}), [](const target& subject) { return subject.variant == "tuned"; }));

}  // namespace
}  // namespace lanewise::tests
