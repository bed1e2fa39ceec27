// The transposes' known answers, own item types, refusals and huge sizes, and the triangle's closed form.
#include <lanewise/transpose.hpp>

#include <cstring>
#include <set>

#include "harness/refusal.hpp"
#include "harness/settings.hpp"
#include "harness/suite.hpp"
#include "patterns/transpose_in_place/triangle.hpp"
#include "workloads/check_transpose.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

TEST(triangle, is_exact_at_both_ends_of_every_kind_of_row) {
  using namespace patterns::transpose_in_place;
  for (std::int64_t row = 0; row < 1'500'000'000; row += 1 + row / 5000) {
    for (const std::int64_t column : {std::int64_t{0}, row / 2, row}) {
      const place found = triangle_place(row * (row + 1) / 2 + column);
      ASSERT_TRUE(found.row == row && found.column == column) << row << ", " << column;
    }
  }
}

TEST(triangle, strips_reach_each_place_once) {
  using namespace patterns::transpose_in_place;
  for (const unsigned side : {1, 15, 16, 17, 50}) {
    std::set<std::int64_t> seen;
    for (unsigned index = 0; index < triangle_size(side); ++index) {
      const place found = triangle_place_in_strips(index, side, 16);
      ASSERT_TRUE(found.column <= found.row && found.row < side && seen.insert(found.row * side + found.column).second);
    }
  }
}

TEST(check_transpose, sees_one_wrong_bit_and_a_plain_copy) {
  const std::vector<float> in{0, 1, 2, 3, 4, 5};
  const auto fault = [&](const std::vector<float>& out) {
    return workloads::check_transpose({in.data(), f32, shape{2, 3}}, {out.data(), f32, shape{3, 2}}, {}).fault;
  };
  EXPECT_EQ(fault({0, 3, 1, 4, 2, 5}), "");
  EXPECT_EQ(fault(in), "out[1] is 1 but should have the bits of in[3], 3");
  EXPECT_NE(fault({-0.0F, 3, 1, 4, 2, 5}), "");
  EXPECT_NE(fault({0, 3, 1, 4, 2, 6}), "");
}

class transpose_answers : public suite {};

TEST_P(transpose_answers, of_a_small_matrix) {
  buffer<int> items = to_device(ctx(), std::vector{1, 2, 3, 4, 5, 6});
  buffer<int> out(ctx(), 6);
  const std::vector expected{1, 4, 2, 5, 3, 6};
  transpose(ctx(), {items.data(), i32, shape{2, 3}}, {out.data(), i32, shape{3, 2}});
  EXPECT_EQ(to_host(ctx(), out), expected);
  const any_view result = transpose_in_place(ctx(), any_view(items.data(), i32, shape{2, 3}));
  EXPECT_EQ(to_host(ctx(), items), expected);
  EXPECT_EQ(shape(result.extents().begin(), result.extents().end()), (shape{3, 2}));
  EXPECT_EQ(shape(result.strides().begin(), result.strides().end()), (shape{2, 1}));
}

TEST_P(transpose_answers, of_own_items_with_row_pitches) {
  struct pixel {
    std::uint8_t row, column, alpha;
    bool operator==(const pixel&) const = default;
  };
  constexpr int rows = 90;
  constexpr int columns = 70;
  constexpr int pitch = 101;
  std::vector<pixel> image(rows * pitch);
  std::vector<pixel> expected(columns * pitch);
  for (std::uint8_t row = 0; row < rows; ++row) {
    for (std::uint8_t column = 0; column < columns; ++column) {
      image[row * pitch + column] = expected[column * pitch + row] = {row, column, 255};
    }
  }
  buffer<pixel> in = to_device(ctx(), image);
  buffer<pixel> out = to_device(ctx(), std::vector<pixel>(expected.size()));
  const view<pixel, 2> from(in.data(), {rows, columns}, {pitch, 1});
  const view<pixel, 2> to(out.data(), {columns, rows}, {pitch, 1});
  EXPECT_EQ(transpose_workspace_bytes(ctx(), from, to), 0);
  transpose(ctx(), from, to);
  EXPECT_TRUE(to_host(ctx(), out) == expected);

  const view<pixel, 2> whole(in.data(), {rows, pitch});
  EXPECT_GT(transpose_in_place_workspace_bytes(ctx(), whole), 0);
  EXPECT_EQ(transpose_in_place(ctx(), whole).extents()[0], pitch);
  EXPECT_TRUE(to_host(ctx(), in)[69 * rows + 88] == (pixel{88, 69, 255}));
}

TEST_P(transpose_answers, refusals_say_what_is_wrong) {
  buffer<float> first(ctx(), 60);
  buffer<float> second(ctx(), 60);
  const auto in = [&](const shape& extents, const shape& strides = {}) {
    return any_view(first.data(), f32, extents, strides);
  };
  const auto out = [&](const shape& extents, dtype type = f32) { return any_view(second.data(), type, extents); };
  const transpose_options pixels{.channels = true};
  expect_refusal<value_error>({"out has shape (2, 3)", "shape (2, 3) needs (3, 2)"},
                              [&] { transpose(ctx(), in({2, 3}), out({2, 3})); });
  expect_refusal<value_error>({"out has shape (6)"}, [&] { transpose(ctx(), in({2, 3}), out({6})); });
  expect_refusal<value_error>({"in has shape (6)", "rows and columns"}, [&] { transpose(ctx(), in({6}), out({6})); });
  expect_refusal<type_error>({"i32", "f32"}, [&] { transpose(ctx(), in({2, 3}), out({3, 2}, i32)); });
  expect_refusal<value_error>({"overlap", "transpose_in_place"}, [&] { transpose(ctx(), in({3, 3}), in({3, 3})); });
  expect_refusal<value_error>({"5 channels of 4 bytes", "at most 16"},
                              [&] { transpose(ctx(), in({2, 3, 5}), out({3, 2, 5}), pixels); });
  expect_refusal<value_error>({"last stride of 1"},
                              [&] { transpose(ctx(), in({2, 3, 2}, {3, 1, 6}), out({3, 2, 2}), pixels); });
  expect_refusal<value_error>({"and channels"}, [&] { transpose_in_place(ctx(), in({2, 3}), pixels); });
  expect_refusal<value_error>({"strides (4, 1)", "dense"}, [&] { transpose_in_place(ctx(), in({2, 3}, {4, 1})); });
  expect_refusal<value_error>({"share addresses"}, [&] { transpose_in_place(ctx(), in({3, 3}, {0, 1})); });
  const view<std::byte> inside(reinterpret_cast<std::byte*>(first.data()), 8);
  expect_refusal<value_error>({"workspace"}, [&] { transpose_in_place(ctx(), in({2, 3}), {.workspace = inside}); });
}

LANEWISE_RUN_ON(transpose_answers, device_targets());

class huge_transposes : public suite {};

TEST_P(huge_transposes, pass_two_to_the_32_items) {
  if (!chosen_settings().huge) GTEST_SKIP() << "set LANEWISE_TEST_HUGE=1 to run it";
  constexpr std::int64_t side = 65'537;
  const array bytes = workloads::generate(u8, {side * side});
  for (const shape& extents : {shape{side, side}, shape{65'521, 65'552}, shape{side * side / 2, 2}}) {
    const shape swapped{extents[1], extents[0]};
    attempt(message("u8", std::span(extents), " out of place, and back in place"), [&]() -> std::string {
      array out(ctx(), u8, swapped);
      {
        const std::optional<array> copied = on_gpu() ? std::optional(bytes.copy_to(ctx())) : std::nullopt;
        transpose(ctx(), {(copied ? *copied : bytes).bytes().data(), u8, extents}, out.view());
        ctx().synchronize();
      }
      const any_const_view in(bytes.bytes().data(), u8, extents);
      std::string fault = workloads::check_transpose(in, out.copy_to(bytes.owner()).view(), {}).fault;
      if (!fault.empty()) return fault;
      transpose_in_place(ctx(), out.view());
      const array back = out.copy_to(bytes.owner());
      return std::memcmp(back.bytes().data(), in.data(), in.size()) == 0 ? "" : "it did not come back";
    });
  }
  ctx().release_scratch();
}

LANEWISE_RUN_ON(huge_transposes, at_full_speed(device_targets()));

}  // namespace
}  // namespace lanewise::tests
