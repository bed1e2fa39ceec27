// Reduce and scan on inputs whose answers are known without the reference. They are NumPy's.
#include "conformance/cases.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

/// `items`, cut to `size` or with the last one repeated up to it.
values continued(const values& items, std::int64_t size) {
  values result(size, items.back());
  std::copy_n(items.begin(), std::min(size, std::ssize(items)), result.begin());
  return result;
}

class reduce_answers : public suite {
 protected:
  /// The answer is the same for any number of copies of the items.
  void expect(op operation, dtype in, dtype out, const values& items, value answer) {
    for (const std::int64_t copies : copy_counts) {
      const fold_case job{{fold_kind::reduce, operation, in, out}, {copies * std::ssize(items)}, {}, listed(items)};
      run(trial_of(job).expecting(1, {answer}));
    }
  }
};

TEST_P(reduce_answers, sums) {
  for (const dtype type : {f32, f64}) {
    expect(op::sum, type, type, {-0.0}, 0.0);
    expect(op::sum, type, type, {1, infinity}, infinity);
    expect(op::sum, type, type, {-infinity, 1, infinity}, nan);
  }
  const auto sum = [&](dtype in, dtype out, const values& items, std::int64_t size, value answer) {
    run(trial_of(fold_case{{fold_kind::reduce, op::sum, in, out}, {size}, {}, listed(items)}).expecting(1, {answer}));
  };
  for (const std::int64_t copies : copy_counts) {
    sum(u8, u64, {255}, copies, 255 * copies);
    sum(u8, u8, {255}, copies, 255 * copies % 256);
    sum(i8, i64, {-128}, copies, -128 * copies);
    sum(u32, u64, {0xffffffff}, copies, 0xffffffffL * copies);
    sum(f32, f64, {0x1p24, 1}, 2 * copies, (0x1p24L + 1) * copies);
  }
  // (2^24 + 1) + (1 + 1); left to right it would be 2^24. A teaching rung has an order of its own.
  if (!GetParam().teaches()) sum(f32, f32, {0x1p24, 1, 1, 1}, 4, 0x1p24 + 2);
  sum(f32, f32, {1}, 20'000'000, 20'000'000);
}

TEST_P(reduce_answers, every_other_item) {
  for (const std::int64_t copies : copy_counts) {
    const fold_case job{
        {fold_kind::reduce, op::sum, i32, i64}, {3 * copies}, {}, listed({0, 1, 2, 3, 4, 5}), {order::spaced}};
    run(trial_of(job).expecting(1, {6.0L * copies}));
  }
}

LANEWISE_RUN_ON(reduce_answers, targets_of({"reduce"}));

class extreme_answers : public reduce_answers {};

TEST_P(extreme_answers, ties_nan_and_type_limits) {
  for (const dtype type : {f32, f64}) {
    expect(op::min, type, type, {infinity, infinity}, infinity);
    expect(op::argmin, type, i64, {infinity, infinity}, 0);
    expect(op::max, type, type, {-infinity}, -infinity);
    for (const op operation : {op::min, op::max}) expect(operation, type, type, {3, nan, 1, 5}, nan);
    for (const op operation : {op::argmin, op::argmax}) {
      expect(operation, type, i64, {3, nan, 1, 5}, 1);
      expect(operation, type, i64, {0.0, -0.0}, 0);
      expect(operation, type, i64, {-0.0, 0.0}, 0);
    }
  }
  for (const dtype type : all_dtypes) expect(op::argmax, type, i64, {2, 7, 7}, 1);
  expect(op::min, i8, i8, {0, 127, -128, -1}, -128);
  expect(op::max, u64, u64, {1, 0x1p63L + 1, 0x1p63L}, 0x1p63L + 1);
  expect(op::argmin, i64, i64, {-0x1p62L, -0x1p62L - 1}, 1);
}

bool finds_extremes(const target& subject) { return !subject.teaches() || subject.variant == "coarsened"; }

LANEWISE_RUN_ON(extreme_answers, those(targets_of({"reduce"}), finds_extremes));

class shipped_reduce_answers : public suite {};

TEST_P(shipped_reduce_answers, each_axis) {
  fold_case job{{fold_kind::reduce, op::sum, i32, i32}, {2, 3}, 0, listed({1, 2, 3, 40, 50, 60})};
  run(trial_of(job).expecting(1, {41, 52, 63}));
  job.axis = -1;
  run(trial_of(job).expecting(1, {6, 150}));
  job.in = {order::transposed};
  run(trial_of(job).expecting(1, {54, 102}));
}

LANEWISE_RUN_ON(shipped_reduce_answers, shipped(targets_of({"reduce"})));

class scan_answers : public suite {
 protected:
  /// However many copies of the items follow, the scan stays at its last answer.
  void expect(const fold& what, const values& items, const values& answers) {
    for (const std::int64_t copies : copy_counts) {
      const std::int64_t size = copies * std::ssize(items);
      run(trial_of(fold_case{what, {size}, {}, listed(items)}).expecting(1, continued(answers, size)));
    }
  }
};

TEST_P(scan_answers, extremes_and_first_items) {
  using enum fold_kind;
  for (const dtype type : {f32, f64}) {
    expect({inclusive, op::max, type, type}, {3, nan, 1, 5}, {3, nan});
    expect({exclusive, op::min, type, type}, {3, nan, 1, 5}, {infinity, 3, nan});
    expect({exclusive, op::max, type, type}, {2, 7, 7}, {-infinity, 2, 7});
    expect({inclusive, op::min, type, type}, {infinity, infinity}, {infinity});
    expect({inclusive, op::sum, type, type}, {1, infinity, -infinity}, {1, infinity, nan});
    expect({inclusive, op::sum, type, type}, {-0.0}, {-0.0});
    expect({exclusive, op::sum, type, type}, {-0.0}, {0.0});
  }
  expect({exclusive, op::min, i8, i8}, {5, -128, 0}, {127, 5, -128});
  expect({exclusive, op::max, i16, i16}, {-5, 9}, {-32768, -5, 9});
  expect({exclusive, op::min, u64, u64}, {7}, {highest_of(u64), 7});
}

TEST_P(scan_answers, the_output_type_accumulates) {
  const fold_case past_32_bits{{fold_kind::inclusive, op::sum, u32, u64}, {3}, {}, listed({0xffffffff})};
  run(trial_of(past_32_bits).expecting(1, {0xffffffff, 0x1fffffffe, 0x2fffffffd}));
  for (const std::int64_t size : {300, 70'001, 1'050'001}) {
    for (const dtype out : {u64, u8}) {
      values counts(size);
      for (std::int64_t index = 0; index < size; ++index) counts[index] = out == u8 ? (index + 1) % 256 : index + 1;
      run(trial_of(fold_case{{fold_kind::inclusive, op::sum, u8, out}, {size}, {}, listed({1})}).expecting(1, counts));
    }
  }
}

TEST_P(scan_answers, reversed_items) {
  const values first_six{5, 9, 12, 14, 15, 15};
  for (const std::int64_t copies : copy_counts) {
    values sums(6 * copies);
    for (std::int64_t copy = 0; copy < copies; ++copy) {
      for (int index = 0; index < 6; ++index) sums[6 * copy + index] = 15 * copy + first_six[index];
    }
    const fold_case job{
        {fold_kind::inclusive, op::sum, i64, i64}, {6 * copies}, {}, listed({0, 1, 2, 3, 4, 5}), {order::reversed}};
    run(trial_of(job).expecting(1, sums));
  }
}

TEST_P(scan_answers, each_axis) {
  fold_case job{{fold_kind::inclusive, op::sum, i32, i32}, {2, 3}, 0, listed({1, 2, 3, 40, 50, 60})};
  run(trial_of(job).expecting(1, {1, 2, 3, 41, 52, 63}));
  job.axis = 1;
  run(trial_of(job).expecting(1, {1, 3, 6, 40, 90, 150}));
  job.axis = {};
  run(trial_of(job).expecting(1, {1, 3, 6, 46, 96, 156}));
}

LANEWISE_RUN_ON(scan_answers, targets_of({"scan"}));

}  // namespace
}  // namespace lanewise::tests
