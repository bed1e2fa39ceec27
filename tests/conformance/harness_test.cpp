// The harness must notice a variant that misbehaves in ways that no checker sees.
#include "conformance/cases.hpp"
#include "harness/memory.hpp"
#include "harness/settings.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

constexpr fold_kind scan = fold_kind::inclusive;

trial small_scan(order out) {
  return trial_of(fold_case{{scan, op::sum, dtype::u32, dtype::u32}, {100}, {}, mixed(), {}, {out}});
}

std::string fault_of(const trial& job) { return staged(job, shared_context(device_kind::cpu), "reference").run(1); }

/// A right scan, which then changes one byte of an operand.
std::string fault_after_write(order out, int index, int byte) {
  trial job = small_scan(out);
  job.call = [=, right = job.call](const call_site& at) {
    right(at);
    static_cast<std::byte*>(at.arrays[index].data())[byte] ^= std::byte{1};
  };
  return fault_of(job);
}

TEST(harness, notices_stray_writes) {
  EXPECT_EQ(fault_of(small_scan(order::spaced)), "");
  EXPECT_TRUE(fault_after_write(order::dense, 0, 8).starts_with("stray write at byte 8 of in"));
  EXPECT_TRUE(fault_after_write(order::spaced, 1, 4).starts_with("stray write at byte 4 of out"));
  if (chosen_settings().exact_memory) return;  // There are no guard bands then.
  EXPECT_TRUE(fault_after_write(order::dense, 1, -1).starts_with("stray write at byte -1 of out"));
  EXPECT_TRUE(fault_after_write(order::dense, 1, 400).starts_with("stray write at byte 400 of out"));
}

TEST(harness, notices_an_output_left_unwritten) {
  trial job = trial_of(histogram_case{dtype::u8, {0}, 4});
  job.call = [](const call_site&) {};
  EXPECT_TRUE(fault_of(job).starts_with("counts[0]"));
}

TEST(harness, notices_an_answer_other_than_the_known_one) {
  const trial job = trial_of(fold_case{{scan, op::sum, dtype::f32, dtype::f32}, {1}, {}, listed({-0.0})});
  EXPECT_EQ(fault_of(job.expecting(1, {-0.0})), "");
  EXPECT_NE(fault_of(job.expecting(1, {0.0})), "");
}

}  // namespace
}  // namespace lanewise::tests
