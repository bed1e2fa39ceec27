// Sizes at which 32-bit indices and counters break. They run only with LANEWISE_TEST_HUGE=1: bytes need 13 GB on the
// device, and a GPU with 64 GB or more takes 4-byte items as well.
#include <lanewise/merge.hpp>
#include <lanewise/merge_sort.hpp>

#include <cstring>

#include "harness/memory.hpp"
#include "harness/numbered_pairs.hpp"
#include "harness/settings.hpp"
#include "harness/suite.hpp"
#include "workloads/items.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

constexpr std::int64_t two_to_31 = std::int64_t{1} << 31;
constexpr std::int64_t most = 2 * two_to_31 + 1;

/// Repeats an item through the array, in copies that double.
template <class T>
void fill_on_device(array& items, T item) {
  const std::span<T> all = items.items<T>();
  copy(items.owner(), std::span(&item, 1), all.first(1));
  for (std::size_t done = 1; done < all.size(); done *= 2) {
    const std::size_t count = std::min(done, all.size() - done);
    copy(items.owner(), all.first(count), all.subspan(done, count));
  }
  items.owner().synchronize();
}

template <class T>
void plant(array& items, std::int64_t place, T item) {
  copy(items.owner(), std::span(&item, 1), items.items<T>().subspan(place, 1));
  items.owner().synchronize();
}

any_view first_items(array& items, std::int64_t size) { return {items.bytes().data(), items.type(), size}; }

std::string differs(const char* name, value actual, value expected) {
  return actual == expected ? "" : message(name, " is ", actual, " but should be ", expected, ". ");
}

class huge : public suite {
 protected:
  void SetUp() override {
    if (!chosen_settings().huge) GTEST_SKIP() << "set LANEWISE_TEST_HUGE=1 to run it";
    suite::SetUp();
  }

  void TearDown() override {
    if (cases_run() > 0) release_shared_state();
    suite::TearDown();
  }

  bool roomy() const { return on_gpu() && ctx().device().memory_bytes >= std::size_t{64} << 30; }

  /// Whether all items are this value. It trusts reduce, which has its own tests here.
  std::string differs_anywhere(const any_const_view& items, double expected) const {
    return differs("the least item", reduce_to_host<double>(ctx(), items, {.op = op::min}), expected) +
           differs("the greatest item", reduce_to_host<double>(ctx(), items, {.op = op::max}), expected);
  }

  /// Every pattern on random items, against the checkers. On a CPU, the device's arrays are the host's.
  void check_random_items(dtype type, const shape& sizes, const bin_range& range, std::int64_t groups) {
    array host_in = workloads::generate(type, {most});
    array host_out(host_in.owner(), type, {most});
    // Page faults are slow when one thread takes them all, as a copy from the GPU does.
    workloads::for_pieces(std::ssize(host_out.bytes()), 1 << 24, [&](std::int64_t first, std::int64_t count) {
      std::memset(host_out.bytes().data() + first, 0, count);
    });
    array gpu_in = on_gpu() ? host_in.copy_to(ctx()) : array(ctx(), type, {0});
    array gpu_out(ctx(), type, {on_gpu() ? most : 0});
    for (const std::int64_t size : sizes) {
      const any_view original = first_items(host_in, size);
      const any_view result = first_items(host_out, size);
      const any_view in = first_items(on_gpu() ? gpu_in : host_in, size);
      const any_view out = first_items(on_gpu() ? gpu_out : host_out, size);
      const auto fetch = [&] {
        const std::size_t bytes = size * size_of(type);
        if (on_gpu()) copy(ctx(), gpu_out.bytes().first(bytes), host_out.bytes().first(bytes));
        ctx().synchronize();
      };
      const std::string items = message(" of ", size, " random ", type);
      attempt("sum" + items, [&] {
        const std::vector total{reduce_to_host<std::uint64_t>(ctx(), in)};
        return workloads::check_reduce(original, total, {}).fault;
      });
      attempt("scan" + items, [&] {
        inclusive_scan(ctx(), in, out);
        fetch();
        return workloads::check_scan(original, result, false, {}).fault;
      });
      attempt("histogram" + items, [&] {
        buffer<std::int64_t> counts(ctx(), groups);
        histogram(ctx(), in, counts, {range});
        return workloads::check_histogram(original, to_host(ctx(), counts), {range}).fault;
      });
      attempt("partition" + items, [&] {
        buffer<std::int64_t> offsets(ctx(), groups + 1);
        partition(ctx(), in, out, offsets, {groups});
        fetch();
        return workloads::check_partition(original, {}, result, {}, to_host(ctx(), offsets), {groups}).fault;
      });
      attempt("sort" + items, [&] {
        sort(ctx(), in, out);
        fetch();
        return workloads::check_sort(original, {}, result, {}, {}).fault;
      });
    }
  }

  void check_pairs(std::int64_t size) {
    attempt(message("sort of ", size, " u32 pairs in place"), [&] {
      buffer<std::uint32_t> keys(ctx(), size);
      buffer<std::uint32_t> positions(ctx(), size);
      number_pairs(ctx(), keys, positions);
      if (fault_in_sorted_pairs(ctx(), std::span(keys).first(99), std::span(positions).first(99)).empty()) {
        return std::string("the check passed pairs that are not sorted yet");
      }
      sort_pairs(ctx(), keys, positions, keys, positions);
      return fault_in_sorted_pairs(ctx(), keys, positions);
    });
  }

  /// One bin, and then one partition, gets more than 2^32 items.
  template <class T>
  void check_one_crowd(const shape& bin_counts, const shape& partition_counts) {
    array sevens(ctx(), dtype_of<T>, {most});
    fill_on_device(sevens, T{7});
    for (const std::int64_t bins : bin_counts) {
      attempt(message("histogram of ", most, " equal ", dtype_of<T>, " in ", bins, " bins"), [&] {
        buffer<std::int64_t> counts(ctx(), bins);
        histogram(ctx(), sevens.view(), counts, {bin_range{0, static_cast<double>(bins)}});
        values expected(bins, 0);
        expected[7] = most;
        return first_difference("counts", to_host(ctx(), counts), expected);
      });
    }
    array out(ctx(), dtype_of<T>, {most});
    for (const std::int64_t count : partition_counts) {
      attempt(message("partition of ", most, " equal ", dtype_of<T>, " into ", count), [&] {
        fill_on_device(out, T{0});
        buffer<std::int64_t> offsets(ctx(), count + 1);
        partition(ctx(), sevens.view(), out.view(), offsets, {count});
        values expected(count + 1, most);
        std::fill_n(expected.begin(), 8, 0);
        return first_difference("offsets", to_host(ctx(), offsets), expected) + differs_anywhere(out.view(), 7);
      });
    }
    // One digit does too. Two other keys keep a sort from skipping the pass.
    plant(sevens, 5, T{9});
    plant(sevens, most - 1, T{3});
    const auto differs_from_sorted = [&] {
      const std::span<T> all = out.items<T>();
      return differs("the first key", to_host(ctx(), all.first(1))[0], 3) +
             differs("the last key", to_host(ctx(), all.last(1))[0], 9) + differs_anywhere(all.subspan(1, most - 2), 7);
    };
    attempt(message("sort of ", most, " nearly equal ", dtype_of<T>), [&] {
      fill_on_device(out, T{0});
      sort(ctx(), sevens.view(), out.view());
      return differs_from_sorted();
    });
    attempt(message("stable partition of ", most, " nearly equal ", dtype_of<T>), [&] {
      fill_on_device(out, T{0});
      buffer<std::int64_t> offsets(ctx(), 11);
      partition(ctx(), sevens.view(), out.view(), offsets, {.partitions = 10, .stable = true});
      return first_difference("offsets", to_host(ctx(), offsets), {0, 0, 0, 0, 1, 1, 1, 1, most - 1, most - 1, most}) +
             differs_from_sorted();
    });
  }
};

TEST_P(huge, sums_and_positions) {
  array ones(ctx(), u8, {most + 3});
  fill_on_device(ones, std::uint8_t{1});
  for (const std::int64_t size : {two_to_31 - 1, two_to_31, most}) {
    const any_view in = first_items(ones, size);
    attempt(message("sum of ", size, " ones"),
            [&] { return differs("it", reduce_to_host<std::uint64_t>(ctx(), in), size); });
    for (const op operation : {op::argmax, op::argmin}) {
      plant<std::uint8_t>(ones, size - 1, operation == op::argmax ? 2 : 0);
      attempt(message(operation, " of ", size, " items"),
              [&] { return differs("it", reduce_to_host<std::int64_t>(ctx(), in, {.op = operation}), size - 1); });
    }
    plant<std::uint8_t>(ones, size - 1, 1);
  }

  const std::int64_t quarter = ones.size() / 4;
  array sums(ctx(), u8, {quarter});
  for (const int axis : {0, 1}) {
    const shape extents = axis == 0 ? shape{4, quarter} : shape{quarter, 4};
    attempt(message("sum of ", std::span(extents), " ones along axis ", axis), [&] {
      fill_on_device(sums, std::uint8_t{0});
      reduce(ctx(), any_view(ones.bytes().data(), u8, extents), sums.view(), {.axis = axis});
      return differs_anywhere(sums.view(), 4);
    });
  }
}

TEST_P(huge, random_bytes) { check_random_items(u8, {two_to_31 - 1, two_to_31, most}, {0, 256}, 256); }

TEST_P(huge, crowded_bytes) { check_one_crowd<std::uint8_t>({256}, {256}); }

TEST_P(huge, merged_bytes) {
  constexpr std::int64_t size = most + 100'003;
  const array keys = workloads::generate(u8, {size});
  array parts = keys.copy_to(ctx());
  array out(ctx(), u8, {size});
  const std::span<std::uint8_t> a = parts.items<std::uint8_t>().first(most);
  const std::span<std::uint8_t> b = parts.items<std::uint8_t>().subspan(most);
  attempt(message("merge sort of ", most, " random u8 in place, and a merge with ", size - most, " more"), [&] {
    merge_sort(ctx(), a, a);
    merge_sort(ctx(), b, b);
    ctx().release_scratch();
    validate_sorted(ctx(), a);
    merge(ctx(), a, b, out.view());
    if (!on_gpu()) return workloads::check_sort(keys.view(), {}, out.view(), {}, {}).fault;
    return workloads::check_sort(keys.view(), {}, out.copy_to(keys.owner()).view(), {}, {}).fault;
  });
}

TEST_P(huge, many_pairs) { check_pairs((1 << 29) + 1); }

TEST_P(huge, segments) {
  array ones(ctx(), u8, {most});
  fill_on_device(ones, std::uint8_t{1});
  const auto offsets = to_device(ctx(), shape{0, 5, two_to_31 + 6, two_to_31 + 6, most - 1, most});
  const auto reduced = [&](op operation, const shape& expected) {
    buffer<std::int64_t> results(ctx(), 5);
    reduce(ctx(), ones.view(), results, {.op = operation, .segments = offsets});
    return first_difference("out", to_host(ctx(), results), values(expected.begin(), expected.end()));
  };
  attempt("segmented sum of 2^32 + 1 ones", [&] { return reduced(op::sum, {5, two_to_31 + 1, 0, two_to_31 - 6, 1}); });
  attempt("segmented argmin of them", [&] { return reduced(op::argmin, {0, 5, -1, two_to_31 + 6, most - 1}); });
  attempt("segmented scan of them in place", [&] {
    inclusive_scan(ctx(), ones.view(), ones.view(), {.segments = offsets});
    const auto sum_at = [&](std::int64_t place) {
      return to_host(ctx(), ones.items<std::uint8_t>().subspan(place, 1))[0];
    };
    return differs("the second segment's last sum", sum_at(two_to_31 + 5), 1) +
           differs("the fourth's", sum_at(most - 2), 250) + differs("the fifth's", sum_at(most - 1), 1);
  });
}

LANEWISE_RUN_ON(huge, at_full_speed(device_targets()));

class huge_words : public huge {
 protected:
  void SetUp() override {
    huge::SetUp();
    if (!IsSkipped() && !HasFailure() && !roomy()) GTEST_SKIP() << "it needs a GPU with 64 GB";
  }
};

TEST_P(huge_words, random_items) { check_random_items(u32, {most}, {0, 0x1p32}, 4096); }

TEST_P(huge_words, crowded_items) { check_one_crowd<std::uint32_t>({256, 65'536}, {1024, 65'536}); }

TEST_P(huge_words, sorted_pairs) {
  check_pairs(two_to_31 + 1);
  ctx().release_scratch();
  // The pairs and their scratch take 68 GB.
  if (ctx().device().memory_bytes >= std::size_t{72} << 30) check_pairs(most + 100'003);
}

TEST_P(huge_words, positions_that_only_u32_holds) {
  const array keys = workloads::generate(u8, {two_to_31 + 100'003});
  attempt("argsort of more than 2^31 random u8 into u32", [&] {
    array indices(ctx(), u32, keys.extents());
    const array on_device = keys.copy_to(ctx());
    argsort(ctx(), on_device.view(), indices.view());
    return workloads::check_argsort(keys.view(), indices.copy_to(keys.owner()).view(), {}).fault;
  });
}

TEST_P(huge_words, wide_sums) {
  array ones(ctx(), f32, {most});
  fill_on_device(ones, 1.0F);
  attempt("sum of 2^32 + 1 f32 ones", [&] {
    return differs("in f64 it", reduce_to_host<double>(ctx(), ones.view()), most) +
           differs("in f32 it", reduce_to_host<float>(ctx(), ones.view()), most - 1);
  });
  attempt("scan of 2^32 + 1 f32 ones into f64", [&] {
    array sums(ctx(), f64, {most});
    inclusive_scan(ctx(), ones.view(), sums.view());
    std::string fault;
    for (const std::int64_t place : {std::int64_t{0}, two_to_31 - 1, two_to_31, most - 2, most - 1}) {
      fault += differs("a sum", to_host(ctx(), sums.items<double>().subspan(place, 1))[0], place + 1);
    }
    return fault;
  });
}

LANEWISE_RUN_ON(huge_words, only_on(device_kind::cuda, device_targets()));

}  // namespace
}  // namespace lanewise::tests
