// The checkers must pass the reference's segmented results, and fail once a fault is planted in any batch.
#include <gtest/gtest.h>

#include "workloads/check.hpp"
#include "workloads/items.hpp"

namespace lanewise::workloads {
namespace {

constexpr std::int64_t size = 3 * chunk;

std::vector<std::int64_t> threes_and_an_empty_one() {
  std::vector<std::int64_t> offsets{0};
  for (std::int64_t offset = 0; offset <= size; offset += 3) offsets.push_back(offset);
  return offsets;
}

template <class T>
void expect_each_caught(std::vector<T>& out, const std::function<verdict()>& check) {
  ASSERT_TRUE(check().passed) << check().fault;
  for (const std::size_t place : {std::size_t{0}, out.size() / 2, out.size() - 1}) {
    out[place] += 1;
    EXPECT_TRUE(check().fault.starts_with("out[" + std::to_string(place) + "]")) << check().fault;
    out[place] -= 1;
  }
}

template <class In, class Out>
void expect_reduce_checked(op operation) {
  const std::vector<In> in(size, 2);
  const std::vector<std::int64_t> offsets = threes_and_an_empty_one();
  std::vector<Out> out(offsets.size() - 1);
  const reduce_options options{.op = operation, .variant = "reference", .segments = offsets};
  reduce(serial_context(), in, out, options);
  expect_each_caught(out, [&] { return check_reduce(in, out, options); });
}

template <class T>
void expect_scan_checked(bool exclusive) {
  const std::vector<T> in(size, 2);
  const std::vector<std::int64_t> offsets = threes_and_an_empty_one();
  std::vector<T> out(size);
  const scan_options options{.variant = "reference", .segments = offsets};
  (exclusive ? exclusive_scan : inclusive_scan)(serial_context(), in, out, options);
  expect_each_caught(out, [&] { return check_scan(in, out, exclusive, options); });
}

TEST(check_segments, catches_wrong_totals_and_positions) {
  expect_reduce_checked<std::int8_t, std::int64_t>(op::sum);
  expect_reduce_checked<float, float>(op::sum);
  expect_reduce_checked<float, std::int64_t>(op::argmax);
}

TEST(check_segments, catches_wrong_running_sums) {
  for (const bool exclusive : {false, true}) {
    expect_scan_checked<int>(exclusive);
    expect_scan_checked<double>(exclusive);
  }
}

}  // namespace
}  // namespace lanewise::workloads
