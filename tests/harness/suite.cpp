#include "harness/suite.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstdio>
#include <utility>

#include "harness/memory.hpp"
#include "harness/settings.hpp"
#include "patterns/selector.hpp"
#include "runtime/backend.hpp"
#include "sim/simulator.hpp"

namespace lanewise::tests {
namespace {

using patterns::mix_bits;

// After a kernel faults, every CUDA call of the process fails. One report is enough.
bool gpu_lost = false;

char running_case[1024];

void name_running_case(int signal) {
  const std::string_view label = signal == SIGALRM ? "  HUNG " : "  CRASHED ";
  for (const std::string_view part : {label, std::string_view(running_case), std::string_view("\n")}) {
    if (write(STDOUT_FILENO, part.data(), part.size()) < 0) break;
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::uint64_t seed_for(std::string_view text) {
  std::uint64_t seed = chosen_settings().seed;
  for (const char letter : text) seed = mix_bits(seed + letter);
  return seed;
}

/// What a case costs the simulator, in items. A tuned kernel goes through whole tiles however few items there are.
std::int64_t simulated_cost(const target& subject, const trial& job) {
  const int passes = subject.pattern == "sort" && subject.teaches() ? 4 : 1;
  return passes * (job.size() + (subject.teaches() ? 1000 : 20'000 + job.fixed_work));
}

shape sizes_around(int first_power, int last_power, shape sizes) {
  for (int power = first_power; power <= last_power; ++power) {
    for (const int step : {-1, 0, 1}) sizes.push_back((std::int64_t{1} << power) + step);
  }
  std::ranges::sort(sizes);
  return sizes;
}

bool filter_names_one_test() { return testing::GTEST_FLAG(filter).find_first_of("*?:-") == std::string::npos; }

}  // namespace

bool may_be_run(std::string_view fixture) {
  return !filter_names_one_test() || testing::GTEST_FLAG(filter).starts_with(std::string(fixture) + '.');
}

std::ostream& operator<<(std::ostream& out, const target& subject) {
  if (subject.pattern.empty()) return out << name_of(subject.device);
  return out << subject.pattern << '_' << name_of(subject.device) << '_' << subject.variant;
}

std::vector<target> targets_of(const std::vector<std::string_view>& patterns) {
  std::vector<target> targets;
  for (const std::string_view pattern : patterns) {
    for (const variant_info& info : variants(pattern)) targets.push_back({pattern, info.device, info.name});
    for (const device_kind device : {device_kind::cuda, device_kind::sim}) {
      if (std::ranges::count(variants(pattern), device, &variant_info::device) == 0)
        targets.push_back({pattern, device, "tuned"});
    }
  }
  return targets;
}

std::vector<target> device_targets() {
  return {{"", device_kind::cpu, "tuned"}, {"", device_kind::cuda, "tuned"}, {"", device_kind::sim, "tuned"}};
}

std::vector<target> those(std::vector<target> targets, const std::function<bool(const target&)>& wanted) {
  std::erase_if(targets, std::not_fn(wanted));
  return targets;
}

std::vector<target> only_on(device_kind device, const std::vector<target>& targets) {
  return those(targets, [&](const target& subject) { return subject.device == device; });
}

std::vector<target> at_full_speed(const std::vector<target>& targets) {
  return those(targets, [](const target& subject) { return subject.device != device_kind::sim; });
}

std::vector<target> teaching(const std::vector<target>& targets) { return those(targets, &target::teaches); }
std::vector<target> shipped(const std::vector<target>& targets) {
  return those(targets, std::not_fn(&target::teaches));
}

const shape& small_sizes() {
  static const shape sizes = sizes_around(2, 17, {0, 1, 2, 100, 1000, 3 * 1024, 3 * 4096 + 1, 3 * 16384 - 1, 100'003});
  return sizes;
}

const shape& large_sizes() {
  static const shape sizes = sizes_around(18, 23, {1'000'003, 3'000'000, 13'000'001, 20'000'003});
  return sizes;
}

const context& suite::ctx() const { return shared_context(GetParam().device); }

void suite::SetUp() {
  const std::string_view name = testing::UnitTest::GetInstance()->current_test_info()->name();
  dice_ = seed_for(name.substr(0, name.find('/')));
  if (on_gpu() && gpu_lost) GTEST_SKIP() << "an earlier failure left the GPU unusable";
  try {
    ctx();
  } catch (const device_error& missing) {
    if (on_gpu() && chosen_settings().needs_gpu) FAIL() << missing.what();
    GTEST_SKIP() << missing.what();
  }
}

void suite::TearDown() {
  RecordProperty("cases", ran_);
  if (!IsSkipped()) {
    EXPECT_EQ(take_findings(), "");  // Of calls that a test made outside any case.
  }
  if (failed_ > 0) FAIL() << failed_ << " of " << ran_ << " cases failed";
  if (offered_ > 0 && ran_ == 0) GTEST_SKIP() << "every case was declined or left out";
}

/// Of this many cases of that size, one runs. Large cases are there to fill a GPU with the kernels that ship.
std::int64_t suite::thinning(const trial& job) const {
  const std::int64_t size = job.size();
  if (on_gpu()) return GetParam().teaches() ? 1 + size / 1'000'000 : 1;
  if (!simulated()) return 1 + size / (variant() == "reference" ? 10'000 : 400'000);
  // The share also shrinks with what the test has run so far. A test of N cases then costs about pace * sqrt(2N) items,
  // whatever their sizes, and still reaches its last ones.
  const std::int64_t pace = !GetParam().teaches() ? 45'000 : required_ ? 20'000 : 5000;
  const std::int64_t cost = simulated_cost(GetParam(), job);
  return 1 + cost * (items_run_ + cost) / (pace * pace);
}

bool suite::wanted(const std::string& description, const trial& job, std::uint64_t seed) const {
  const settings& chosen = chosen_settings();
  if (description.find(chosen.only) == std::string::npos) return false;
  // A rung of the sort takes each key through up to 32 passes. Its own tests ask for the larger sizes that it needs.
  const bool slow = GetParam().pattern == "sort" && !required_;
  const std::int64_t most_simulated = !GetParam().teaches() ? 300'000 : slow ? 6000 : 50'000;
  const std::int64_t max_items = chosen.max_items > 0 ? chosen.max_items : simulated() ? most_simulated : INT64_MAX;
  if (job.size() > max_items) return false;
  const bool thinned = chosen.max_items == 0 && chosen.only.empty();
  return ran_ == 0 || (seed >> 32) % (chosen.every * (thinned ? thinning(job) : 1)) == 0;
}

void suite::reschedule(std::uint64_t seed) const {
  if (simulated()) detail::simulator_of(ctx()).options.seed = seed;
}

std::string suite::take_findings() const {
  if (!simulated()) return {};
  const sim::report results = std::exchange(detail::simulator_of(ctx()).results, {});
  std::string text;
  for (const sim::finding& found : results.findings)
    text += (text.empty() ? "" : "\n       ") + results.describe(found);
  return text;
}

void suite::run(const trial& job) {
  run(job, [](staged& arrays, std::uint64_t seed) { return arrays.run(seed); });
}

void suite::run(const trial& job, const std::function<std::string(staged&, std::uint64_t)>& steps) {
  const std::string description = job.describe();
  const std::uint64_t seed = seed_for(description);
  ++offered_;
  if (!wanted(description, job, seed)) return;
  attempt(description, [&] {
    staged arrays(job, ctx(), variant());
    if (GetParam().teaches()) arrays.workspace_bytes();  // If it declines, that is known before any data is drawn.
    items_run_ += simulated_cost(GetParam(), job);
    return steps(arrays, seed);
  });
}

void suite::require(const trial& job) {
  required_ = true;
  std::string reason = reason_to_decline(job);
  if (reason.empty()) return run(job);
  attempt(job.describe(), [&] { return reason; });
}

std::string suite::reason_to_decline(const trial& job) const try {
  staged(job, ctx(), variant()).workspace_bytes();
  return {};
} catch (const unsupported_error& refusal) {
  return refusal.what();
}

void suite::attempt(const std::string& description, const std::function<std::string()>& steps) {
  if (on_gpu() && gpu_lost) return;
  ++offered_;
  running_case[description.copy(running_case, sizeof(running_case) - 1)] = '\0';
  // AddressSanitizer's own report of a bad access says more than this one.
  if (!chosen_settings().exact_memory) std::signal(SIGSEGV, name_running_case);
  for (const int signal : {SIGALRM, SIGABRT, SIGFPE}) std::signal(signal, name_running_case);
  alarm(chosen_settings().hang_seconds);
  std::string fault;
  bool declined = false;
  reschedule(seed_for(description));
  try {
    fault = steps();
  } catch (const unsupported_error& refusal) {
    declined = GetParam().teaches();
    fault = refusal.what();
  } catch (const device_error& failure) {
    if (on_gpu()) gpu_lost = true;
    fault = failure.what();
  } catch (const std::exception& failure) {
    fault = message("threw: ", failure.what());
  }
  alarm(0);
  running_case[0] = '\0';
  if (declined) return;
  if (std::string findings = take_findings(); !findings.empty()) fault = std::move(findings);
  ++ran_;
  if (fault.empty()) return;
  ++failed_;
  // The first few, then ever fewer: a sample of the whole test in a few lines.
  if (failed_ <= 4 || std::has_single_bit(static_cast<unsigned>(failed_)) || (on_gpu() && gpu_lost)) {
    std::printf("  WRONG %s\n    -> %s\n", description.c_str(), fault.c_str());
    std::fflush(stdout);
  }
}

void suite::expect_scratch_within(std::size_t limit, const trial& job) {
  ++offered_;
  if (chosen_settings().exact_memory) return;  // A sanitizer is slow to allocate, and would see nothing run.
  attempt(job.describe(), [&] {
    const std::size_t needed = staged(job, ctx(), variant()).workspace_bytes();
    return needed <= limit ? "" : message("it needs ", needed, " bytes of scratch, and ", limit, " are allowed");
  });
}

std::int64_t suite::roll(std::int64_t count) {
  dice_ += 0x9e3779b97f4a7c15;
  return static_cast<std::int64_t>(mix_bits(dice_) % count);
}

std::int64_t suite::roll_size(std::int64_t limit) {
  return roll(std::max<std::int64_t>(limit >> roll(std::bit_width(static_cast<std::uint64_t>(limit))), 1));
}

}  // namespace lanewise::tests

int main(int count, char** arguments) {
  testing::InitGoogleTest(&count, arguments);
  const int status = RUN_ALL_TESTS();
  lanewise::tests::release_shared_state();
  // GoogleTest would call that a pass.
  if (lanewise::tests::filter_names_one_test() && testing::UnitTest::GetInstance()->test_to_run_count() == 0) {
    std::fprintf(stderr, "there is no test '%s'\n", testing::GTEST_FLAG(filter).c_str());
    return 1;
  }
  return status;
}
