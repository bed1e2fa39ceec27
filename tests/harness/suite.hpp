// The fixture of every conformance test: it runs once for each variant, and reports failed cases one to a line.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <iterator>

#include "harness/staged.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"

namespace lanewise::tests {

using detail::all_dtypes;
using detail::is_float;
using detail::message;

struct target {
  std::string_view pattern;  ///< Empty for a test of the runtime.
  device_kind device;
  std::string_view variant;

  /// A teaching rung may decline cases, and owes neither the reference's bits nor a bound on its scratch.
  bool teaches() const { return variant != "tuned" && variant != "reference"; }
};

/// As in "scan_cuda_tuned", which ends the test's name.
std::ostream& operator<<(std::ostream& out, const target& subject);

/// Every variant of these patterns. A device that the build lacks gets its tuned one, to be counted as skipped.
std::vector<target> targets_of(const std::vector<std::string_view>& patterns);

/// One for each kind of device.
std::vector<target> device_targets();

std::vector<target> those(std::vector<target> targets, const std::function<bool(const target&)>& wanted);

/// Those of `targets` that run on that kind of device.
std::vector<target> only_on(device_kind device, const std::vector<target>& targets);

/// Those of `targets` that are not simulated: for tests whose cases are all too large for that.
std::vector<target> at_full_speed(const std::vector<target>& targets);

/// Those of `targets` that are teaching rungs, and those that are not.
std::vector<target> teaching(const std::vector<target>& targets);
std::vector<target> shipped(const std::vector<target>& targets);

/// False if the filter names one test, of another fixture. ctest starts a process for each test, and registering all
/// the others takes longer than most of them run.
bool may_be_run(std::string_view fixture);

#define LANEWISE_RUN_ON(fixture, targets)                                                                          \
  INSTANTIATE_TEST_SUITE_P(, fixture, testing::ValuesIn(may_be_run(#fixture) ? (targets) : std::vector<target>{}), \
                           testing::PrintToStringParamName())

/// 0, and around each power of two up to 2^17: every tile size, and a few tiles of each.
const shape& small_sizes();

/// Around each power of two from 2^18 to 2^23, and up to 20 million: several tiles for each block of a full GPU.
const shape& large_sizes();

/// How many copies make a tiny case pass a warp, a block, any tile and any threshold between paths.
inline constexpr std::int64_t copy_counts[] = {1, 11, 400, 11'001, 350'003};

class suite : public testing::TestWithParam<target> {
 protected:
  void SetUp() override;
  void TearDown() override;

  const context& ctx() const;
  std::string_view variant() const { return GetParam().variant; }
  bool on_gpu() const { return GetParam().device == device_kind::cuda; }
  bool simulated() const { return GetParam().device == device_kind::sim; }

  /// Runs a case and checks its result, unless the settings leave it out.
  void run(const trial& job);

  /// The same with steps of the test's own, which get a seed and return what is wrong, or nothing.
  void run(const trial& job, const std::function<std::string(staged&, std::uint64_t)>& steps);

  /// The same for a case that even a teaching rung may not decline.
  void require(const trial& job);

  /// Why the variant declines a case, or nothing if it takes it. Nothing runs.
  std::string reason_to_decline(const trial& job) const;

  /// Runs a case that no setting leaves out. On the simulator, any finding fails it, even a warning.
  void attempt(const std::string& description, const std::function<std::string()>& steps);

  /// Only asks, so the arrays may be large.
  void expect_scratch_within(std::size_t limit, const trial& job);

  /// Gives the simulator's blocks and warps another order for the next call. Other devices choose their own.
  void reschedule(std::uint64_t seed) const;

  int cases_run() const { return ran_; }

  /// From 0 to `count` - 1. The sequence depends only on LANEWISE_TEST_SEED and the test's name.
  std::int64_t roll(std::int64_t count);
  bool one_in(int count) { return roll(count) == 0; }

  /// Below `limit`, and as likely to have one digit as six.
  std::int64_t roll_size(std::int64_t limit);

  template <class Choices>
  auto pick(const Choices& choices) {
    return std::begin(choices)[roll(std::size(choices))];
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[roll(choices.size())];
  }

  template <class Orders>
  placement pick_placement(const Orders& orders) {
    return {one_in(2) ? order::dense : pick(orders), one_in(2) ? 0 : static_cast<int>(roll(16))};
  }

 private:
  bool wanted(const std::string& description, const trial& job, std::uint64_t seed) const;
  std::int64_t thinning(const trial& job) const;
  std::string take_findings() const;

  std::uint64_t dice_ = 0;
  int offered_ = 0;
  int ran_ = 0;
  int failed_ = 0;
  std::int64_t items_run_ = 0;
  bool required_ = false;
};

}  // namespace lanewise::tests
