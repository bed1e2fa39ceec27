// The select family's refusals, and its sizes past 32 bits.
#include <lanewise/select.hpp>

#include "harness/memory.hpp"
#include "harness/refusal.hpp"
#include "harness/settings.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class select_errors : public suite {};

TEST_P(select_errors, name_what_is_wrong_and_write_nothing) {
  const std::vector contents(1024, std::byte{1});
  buffer<std::byte> memory = to_device(ctx(), contents);
  const auto at = [&](int byte, dtype type, std::int64_t size, std::int64_t stride = 1) {
    return any_view(memory.data() + byte, type, std::array{size}, std::array{stride});
  };
  const any_view in = at(0, u32, 4);
  const any_view out = at(128, u32, 4);
  const any_view count = at(256, i64, 1);

  const auto compared = [&](const any_view& to, const any_view& number, const select_options& options = {}) {
    return [=, this] { select(ctx(), in, to, number, comparison::lt, 5, options); };
  };
  expect_refusal<type_error>({"select: out is f32 and in is u32"}, compared(at(128, f32, 4), count));
  expect_refusal<value_error>({"out has 3 items; it needs 4"}, compared(at(128, u32, 3), count));
  expect_refusal<value_error>({"out has shape", "dense"}, compared(at(128, u32, 4, 2), count));
  expect_refusal<value_error>({"in and out overlap in part"}, compared(at(4, u32, 4), count));
  expect_refusal<type_error>({"count is u32", "i64 or u64"}, compared(out, at(256, u32, 1)));
  expect_refusal<value_error>({"count has 2 items; it needs 1"}, compared(out, at(256, i64, 2)));
  expect_refusal<value_error>({"count has 1 items but a null address"}, compared(out, {nullptr, i64, 1}));
  expect_refusal<value_error>({"in and count overlap"}, compared(out, at(8, i64, 1)));
  expect_refusal<value_error>({"out and count overlap"}, compared(out, at(136, i64, 1)));
  expect_refusal<value_error>({"workspace and in overlap"}, compared(out, count, {.workspace = memory}));
  expect_refusal<value_error>({"no variant 'sieve'", "tuned"}, compared(out, count, {.variant = "sieve"}));
  expect_refusal<value_error>({"where is 6"}, [&] { select(ctx(), in, out, count, comparison{6}, 5); });

  const auto flagged = [&](const any_view& flags) {
    return [=, this] { select_flagged(ctx(), in, flags, out, count); };
  };
  expect_refusal<type_error>({"select_flagged: flags is i32", "u8 or i8"}, flagged(at(512, i32, 4)));
  expect_refusal<value_error>({"flags has 5 items; it needs 4"}, flagged(at(512, u8, 5)));
  expect_refusal<value_error>({"flags and out overlap"}, flagged(at(128, u8, 4)));
  expect_refusal<value_error>({"unique: out has 5 items"}, [&] { unique(ctx(), in, at(128, u32, 5), count); });

  const auto encoded = [&](const any_view& lengths) {
    return [=, this] { run_length_encode(ctx(), in, out, lengths, count); };
  };
  expect_refusal<type_error>({"run_length_encode: lengths is u16"}, encoded(at(512, u16, 4)));
  expect_refusal<type_error>({"lengths is f64"}, encoded(at(512, f64, 4)));
  expect_refusal<value_error>({"lengths has 3 items"}, encoded(at(512, i64, 3)));
  expect_refusal<value_error>({"lengths has shape", "dense"}, encoded(at(512, i64, 4, 2)));
  expect_refusal<value_error>({"lengths and in overlap"}, encoded(in));
  expect_refusal<value_error>({"lengths and out overlap"}, encoded(out));
  expect_refusal<type_error>({"lengths is i32", "2147483648 items", "i64"}, [&] {
    run_length_encode(ctx(), at(0, u32, std::int64_t{1} << 31, 0), out, at(512, i32, 4), count);
  });
  EXPECT_TRUE(to_host(ctx(), memory) == contents);
}

TEST_P(select_errors, empty_arrays_may_be_null) {
  const any_view none(nullptr, u8, 0);
  const std::function<void(const any_view&)> calls[] = {
      [&](const any_view& count) { select(ctx(), none, none, count, comparison::ne, 0); },
      [&](const any_view& count) { select_flagged(ctx(), none, none, none, count); },
      [&](const any_view& count) { unique(ctx(), none, none, count); },
      [&](const any_view& count) { run_length_encode(ctx(), none, none, {nullptr, i64, 0}, count); }};
  for (const auto& call : calls) {
    buffer<std::int64_t> count = to_device(ctx(), std::vector<std::int64_t>{9});
    call(count);
    EXPECT_EQ(to_host(ctx(), count)[0], 0);
  }
}

LANEWISE_RUN_ON(select_errors, device_targets());

/// As the tests of huge_test.cpp. The items are bytes that count 0, 1, 2, 0, 1, 2 and so on.
class huge_selects : public suite {
 protected:
  static constexpr std::int64_t size = (std::int64_t{1} << 32) + 100'001;
  static_assert(size % 3 == 0);

  void SetUp() override {
    if (!chosen_settings().huge) GTEST_SKIP() << "set LANEWISE_TEST_HUGE=1 to run it";
    suite::SetUp();
  }

  buffer<std::uint8_t> cycling(const std::vector<std::uint8_t>& cycle) const {
    buffer<std::uint8_t> items(ctx(), size);
    const std::span<std::uint8_t> all = items;
    copy(ctx(), cycle, all.first(cycle.size()));
    for (std::size_t done = cycle.size(); done < all.size(); done *= 2) {
      const std::size_t count = std::min(done, all.size() - done);
      copy(ctx(), all.first(count), all.subspan(done, count));
    }
    ctx().synchronize();
    return items;
  }

  void plant(std::span<std::uint8_t> items, std::int64_t place, std::uint8_t item) const {
    copy(ctx(), std::span(&item, 1), items.subspan(place, 1));
    ctx().synchronize();
  }

  template <class T>
  std::string differs(const char* name, const buffer<T>& items, std::int64_t first, const values& expected) const {
    return first_difference(name, to_host(ctx(), std::span(items).subspan(first, expected.size())), expected);
  }
};

TEST_P(huge_selects, more_than_2_to_32_are_kept) {
  buffer<std::uint8_t> items = cycling({0, 1, 2});
  buffer<std::uint8_t> out = cycling({9});
  buffer<std::int64_t> count(ctx(), 1);
  plant(items, 5, 1);  // In place of a 2.
  plant(items, size - 2, 7);
  attempt("select of all but one of more than 2^32 bytes", [&] {
    select(ctx(), items, out, count, comparison::ne, 7);
    return differs("count", count, 0, {size - 1}) + differs("out's end", out, size - 5, {1, 2, 0, 2, 9}) +
           first_difference("the sum", std::vector{reduce_to_host<std::int64_t>(ctx(), out)}, {size - 2 + 9});
  });
  attempt("select of those by flags", [&] {
    constexpr std::int64_t kept = size / 3 * 2;
    select_flagged(ctx(), items, items, out, count);
    return differs("count", count, 0, {kept}) + differs("out's end", out, kept - 4, {1, 2, 7, 2});
  });
  attempt("unique of those in place", [&] {
    unique(ctx(), items, items, count);
    return differs("count", count, 0, {size - 1}) + differs("the start", items, 3, {0, 1, 0, 1, 2}) +
           differs("the end", items, size - 6, {1, 2, 0, 7, 2, 2});
  });
}

TEST_P(huge_selects, a_run_is_longer_than_2_to_32) {
  if (!on_gpu() || ctx().device().memory_bytes < std::size_t{64} << 30) GTEST_SKIP() << "it needs a GPU with 64 GB";
  buffer<std::uint8_t> items = cycling({4});
  buffer<std::int64_t> lengths(ctx(), size);
  buffer<std::int64_t> count(ctx(), 1);
  plant(items, 2, 5);
  plant(items, size - 3, 6);
  attempt("run_length_encode of more than 2^32 bytes", [&] {
    run_length_encode(ctx(), items, items, lengths, count);
    return differs("count", count, 0, {5}) + differs("out", items, 0, {4, 5, 4, 6, 4}) +
           differs("lengths", lengths, 0, {2, 1, size - 6, 1, 2});
  });
}

LANEWISE_RUN_ON(huge_selects, at_full_speed(device_targets()));

}  // namespace
}  // namespace lanewise::tests
