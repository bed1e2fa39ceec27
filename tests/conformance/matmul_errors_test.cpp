// The calls that matmul refuses.
#include <lanewise/matmul.hpp>

#include "harness/refusal.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class matmul_errors : public suite {
 protected:
  any_view make(const shape& extents, dtype type = f32) { return arrays_.emplace_back(ctx(), type, extents).view(); }

  template <class Error>
  void refuses(std::initializer_list<std::string_view> phrases, const any_view& a, const any_view& b, const any_view& c,
               const matmul_options& options = {}) {
    expect_refusal<Error>(phrases, [&] { matmul(ctx(), a, b, c, options); });
    expect_refusal<Error>(phrases, [&] { matmul_workspace_bytes(ctx(), a, b, c, options); });
  }

 private:
  std::vector<array> arrays_;
};

TEST_P(matmul_errors, mismatched_shapes_are_both_named) {
  const any_view c = make({2, 4});
  refuses<value_error>({"matmul: a has shape (2, 6) and b has shape (5, 4)", "(6)", "(5)"}, make({2, 6}), make({5, 4}),
                       c);
  refuses<value_error>({"(2, 6), to be transposed,", "(6, 4)"}, make({2, 6}), make({6, 4}), c, {.transpose_a = true});
  refuses<value_error>({"(2, 6)", "(6, 4), to be transposed"}, make({2, 6}), make({6, 4}), c, {.transpose_b = true});
  refuses<value_error>({"(2, 6)", "(6, 3)", "c needs shape (2, 3); it has (2, 4)"}, make({2, 6}), make({6, 3}), c);
  refuses<value_error>({"(3, 2, 6)", "(5, 6, 4)", "do not broadcast"}, make({3, 2, 6}), make({5, 6, 4}),
                       make({5, 2, 4}));
  refuses<value_error>({"c needs shape (3, 2, 4)"}, make({3, 2, 6}), make({6, 4}), c);
  refuses<value_error>({"(2, 6)", "(5)", "rows of b"}, make({2, 6}), make({5}), make({2}));
  refuses<value_error>({"(2, 6)", "()", "each needs an axis"}, make({2, 6}), make({}), make({2, 6}));
  refuses<value_error>({"(0, 6)", "(5, 4)"}, make({0, 6}), make({5, 4}), make({0, 4}), {.alpha = 0});
}

TEST_P(matmul_errors, types_must_be_floats_and_agree) {
  const shape square{2, 2};
  refuses<type_error>({"a is i32", "f32, f64, f16 or bf16"}, make(square, i32), make(square, i32), make(square, i32));
  refuses<type_error>({"a is f16 and b is bf16"}, make(square, f16), make(square, bf16), make(square));
  refuses<type_error>({"c is f64", "must be f32"}, make(square), make(square), make(square, f64));
  refuses<type_error>({"c is bf16", "f16 or f32"}, make(square, f16), make(square, f16), make(square, bf16));
}

TEST_P(matmul_errors, c_needs_memory_of_its_own) {
  const any_view a = make({4, 4});
  const any_view b = make({4, 4});
  const any_view c = make({4, 4});
  refuses<value_error>({"a and c overlap"}, a, b, a);
  refuses<value_error>({"b and c overlap"}, a, b, b);
  refuses<value_error>({"c has shape (4, 4) and strides (3, 1)"}, a, b, {c.data(), f32, c.extents(), shape{3, 1}});
  refuses<value_error>({"workspace and c overlap"}, a, b, c, {.workspace = {static_cast<std::byte*>(c.data()), 8}});
  refuses<value_error>({"b has 16 items but a null address"}, a, {nullptr, f32, b.extents()}, c);
}

TEST_P(matmul_errors, options_are_checked_even_if_c_is_empty) {
  const any_view a = make({0, 4});
  const any_view b = make({4, 4});
  refuses<value_error>({"no variant 'strassen'", "tuned"}, a, b, a, {.variant = "strassen"});
  refuses<value_error>({"tile is 8"}, a, b, a, {.tile = 8});
  refuses<value_error>({"precision is 9"}, a, b, a, {.precision = static_cast<precision>(9)});
}

LANEWISE_RUN_ON(matmul_errors, device_targets());

}  // namespace
}  // namespace lanewise::tests
