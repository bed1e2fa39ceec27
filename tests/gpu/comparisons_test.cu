// The merge and the merge sort for nvcc users, on items of awkward sizes and with comparators that hold state.
#include <gtest/gtest.h>

#include <lanewise/gpu/merge.cuh>
#include <lanewise/gpu/merge_sort.cuh>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "harness/refusal.hpp"

namespace lanewise::tests {
namespace {

/// Ordered by its first word alone, so the others show whether ties kept their order.
template <int Words>
struct record {
  std::uint32_t words[Words] = {};

  bool operator==(const record&) const = default;
};

struct by_remainder {
  std::uint32_t divisor;

  template <int Words>
  __host__ __device__ bool operator()(const record<Words>& a, const record<Words>& b) const {
    return a.words[0] % divisor < b.words[0] % divisor;
  }
};

/// It would read outside `ranks` if it were given anything but a key of the input.
struct by_table {
  const std::uint32_t* ranks;
  int lowest;

  __host__ __device__ bool operator()(int a, int b) const { return ranks[a - lowest] < ranks[b - lowest]; }
};

template <class T>
std::vector<T> random_records(std::int64_t size) {
  std::mt19937 random(size);
  std::vector<T> records(size);
  for (T& each : records) std::ranges::generate(each.words, std::ref(random));
  return records;
}

class comparisons : public testing::Test {
 protected:
  void SetUp() override {
    try {
      gpu_ = context::cuda();
    } catch (const device_error& missing) {
      if (std::getenv("LANEWISE_TEST_NEEDS_GPU") != nullptr) FAIL() << missing.what();
      GTEST_SKIP() << missing.what();
    }
  }

  const context& ctx() const { return gpu_; }

  /// Sorts two parts in place and merges them. Each array starts one word past an aligned address.
  template <class T>
  void sort_and_merge(std::int64_t size) {
    std::vector<T> items = random_records<T>(size);
    const by_remainder less{1000};
    buffer<std::uint32_t> memory(ctx(), 1 + 2 * size * sizeof(T) / 4);
    const std::span<T> all(reinterpret_cast<T*>(memory.data() + 1), 2 * size);
    const std::span<T> a = all.first(size / 3), b = all.subspan(size / 3, size - size / 3), out = all.last(size);
    copy(ctx(), items, all.first(size));
    gpu::merge_sort(ctx(), a, a, less);
    gpu::merge_sort(ctx(), b, b, less);
    gpu::merge(ctx(), a, b, out, less);
    std::ranges::stable_sort(items, less);
    EXPECT_TRUE(to_host(ctx(), out) == items) << size << " items of " << sizeof(T) << " bytes";
  }

 private:
  context gpu_ = context::cpu();  // Until SetUp finds one.
};

TEST_F(comparisons, keys_of_awkward_sizes) {
  for (const std::int64_t size : {0, 1, 5, 1000, 50'001, 1'000'003}) {
    sort_and_merge<record<2>>(size);
    sort_and_merge<record<3>>(size);
    sort_and_merge<record<32>>(size);
  }
}

TEST_F(comparisons, indices_by_a_table_with_values_in_a_workspace) {
  constexpr int lowest = 1 << 30;
  for (const int size : {2, 9001, 5'000'003}) {
    std::vector<std::uint32_t> ranks(size);
    std::ranges::generate(ranks, [random = std::mt19937(size)]() mutable { return random() % 100'000; });
    std::vector<int> indices(size);
    std::iota(indices.begin(), indices.end(), lowest);
    const auto payloads = random_records<record<3>>(size);

    const auto table = to_device(ctx(), ranks);
    const by_table less{table.data(), lowest};
    auto keys = to_device(ctx(), indices);
    auto values = to_device(ctx(), payloads);
    buffer<int> keys_out(ctx(), size);
    buffer<record<3>> values_out(ctx(), size);
    const auto a = std::span(keys).first(size / 2), b = std::span(keys).subspan(size / 2);
    const auto a_values = std::span(values).first(size / 2), b_values = std::span(values).subspan(size / 2);
    buffer<std::byte> workspace(
        ctx(), std::max(gpu::merge_sort_pairs_workspace_bytes(ctx(), b, b_values, b, b_values, less),
                        gpu::merge_pairs_workspace_bytes(ctx(), a, a_values, b, b_values, keys_out, values_out, less)));
    gpu::merge_sort_pairs(ctx(), a, a_values, a, a_values, less, {workspace});
    gpu::merge_sort_pairs(ctx(), b, b_values, b, b_values, less, {workspace});
    gpu::merge_pairs(ctx(), a, a_values, b, b_values, keys_out, values_out, less, {workspace});
    EXPECT_EQ(ctx().scratch_bytes(), 0U);

    std::ranges::stable_sort(indices, by_table{ranks.data(), lowest});
    EXPECT_TRUE(to_host(ctx(), keys_out) == indices) << size;
    EXPECT_TRUE(std::ranges::equal(to_host(ctx(), values_out), indices, {}, {}, [&](int index) {
      return payloads[index - lowest];
    })) << size;
  }
}

TEST_F(comparisons, refuse_strides_and_overlap) {
  buffer<record<2>> items(ctx(), 20);
  const std::span all(items);
  const view<record<2>> spaced(items.data(), {5}, {2});
  expect_refusal<value_error>({"gpu::merge_sort: keys", "stride"},
                              [&] { gpu::merge_sort_workspace_bytes(ctx(), spaced, all.last(5), by_remainder{9}); });
  expect_refusal<value_error>({"gpu::merge: a and keys_out overlap"}, [&] {
    gpu::merge_workspace_bytes(ctx(), all.first(2), all.last(2), all.first(4), by_remainder{9});
  });
}

TEST(comparisons_on_a_cpu, are_refused) {
  std::vector<record<2>> items(3);
  expect_refusal<device_error>({"only on a GPU"},
                               [&] { gpu::merge_sort(context::cpu(), items, items, by_remainder{9}); });
}

}  // namespace
}  // namespace lanewise::tests
