// Bad merges and merge sorts throw the right error, name what is wrong, and write nothing.
#include <lanewise/merge.hpp>
#include <lanewise/merge_sort.hpp>

#include "harness/refusal.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class merge_errors : public suite {
 protected:
  /// Runs `calls(at)`, where `at(first, size)` is a view of u32 items that must stay as they are.
  template <class Calls>
  void on_untouched_memory(const Calls& calls) {
    const std::vector<std::uint32_t> contents(100, 7);
    buffer<std::uint32_t> memory = to_device(ctx(), contents);
    calls([&](int first, std::int64_t size, dtype type = u32) { return any_view(memory.data() + first, type, size); });
    EXPECT_EQ(to_host(ctx(), memory), contents);
  }
};

TEST_P(merge_errors, of_merge) {
  on_untouched_memory([&](const auto& at) {
    const any_view a = at(0, 3), b = at(10, 2), out = at(20, 5);
    const auto keys = [&](const any_view& second, const any_view& to, const merge_options& options = {}) {
      return [=, this] { merge(ctx(), a, second, to, options); };
    };
    expect_refusal<type_error>({"merge: b is i32 and a is u32"}, keys(at(10, 2, i32), out));
    expect_refusal<type_error>({"keys_out is f32 and a is u32"}, keys(b, at(20, 5, f32)));
    expect_refusal<value_error>({"keys_out has 4 items; it needs 5"}, keys(b, at(20, 4)));
    expect_refusal<value_error>({"a and keys_out overlap"}, keys(b, at(0, 5)));
    expect_refusal<value_error>({"b and keys_out overlap"}, keys(b, at(7, 5)));
    expect_refusal<value_error>({"b has 2 items but a null address"}, keys({nullptr, u32, 2}, out));
    expect_refusal<value_error>({"keys_out", "stride"}, keys(b, {out.data(), u32, shape{5}, shape{2}}));
    expect_refusal<value_error>({"juggle"}, keys(b, out, {.variant = "juggle"}));
    expect_refusal<value_error>({"workspace and b overlap"},
                                keys(b, out, {.workspace = {static_cast<std::byte*>(b.data()), 8}}));

    const auto pairs = [&](const any_view& a_values, const any_view& b_values, const any_view& to) {
      return [=, this] { merge_pairs(ctx(), a, a_values, b, b_values, out, to); };
    };
    expect_refusal<value_error>({"merge_pairs: a_values has 2 items; it needs 3"},
                                pairs(at(30, 2), at(40, 3), at(50, 5)));
    expect_refusal<value_error>({"b_values has 3 items; it needs 2"}, pairs(at(30, 3), at(40, 3), at(50, 5)));
    expect_refusal<type_error>({"b_values is u8 and a_values is u32"}, pairs(at(30, 3), at(40, 2, u8), at(50, 5)));
    expect_refusal<value_error>({"keys_out and values_out overlap"}, pairs(at(30, 3), at(40, 2), out));
    expect_refusal<value_error>({"a_values and keys_out overlap"}, pairs(at(20, 3), at(40, 2), at(50, 5)));
    expect_refusal<value_error>({"b and values_out overlap"}, pairs(at(30, 3), at(40, 2), at(10, 5)));
  });
}

TEST_P(merge_errors, of_merge_sort) {
  on_untouched_memory([&](const auto& at) {
    const any_view in = at(0, 5), out = at(10, 5);
    const auto keys = [&](const any_view& to) { return [=, this] { merge_sort(ctx(), in, to); }; };
    expect_refusal<type_error>({"merge_sort: keys_out is i32 and keys is u32"}, keys(at(10, 5, i32)));
    expect_refusal<value_error>({"keys_out has 6 items; it needs 5"}, keys(at(10, 6)));
    expect_refusal<value_error>({"keys and keys_out overlap"}, keys(at(1, 5)));

    const auto pairs = [&](const any_view& moved, const any_view& to) {
      return [=, this] { merge_sort_pairs(ctx(), in, moved, out, to); };
    };
    expect_refusal<value_error>({"merge_sort_pairs: values has 4 items; it needs 5"}, pairs(at(20, 4), at(30, 5)));
    expect_refusal<type_error>({"values_out is u8 and values is u32"}, pairs(at(20, 5), at(30, 5, u8)));
    expect_refusal<value_error>({"keys and values_out overlap"}, pairs(at(20, 5), in));
    expect_refusal<value_error>({"values and keys_out overlap"}, pairs(out, at(30, 5)));
    expect_refusal<value_error>({"keys_out and values_out overlap"}, pairs(at(20, 5), out));
  });
}

LANEWISE_RUN_ON(merge_errors, device_targets());

}  // namespace
}  // namespace lanewise::tests
