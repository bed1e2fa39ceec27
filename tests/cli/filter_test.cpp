#include <nlohmann/json.hpp>

#include "io/png.hpp"
#include "shell.hpp"

namespace lanewise::tests {
namespace {

class filter_command : public in_shell {
 protected:
  template <class T = std::uint8_t>
  void put_image(const shape& extents, const std::vector<T>& samples) const {
    array pixels(context::cpu(), dtype_of<T>, extents);
    std::ranges::copy(samples, pixels.items<T>().begin());
    put("in.png", io::encode_png(pixels));
  }

  /// Filters in.png into out.png, which it spells out.
  std::string filtered(const std::string& flags) {
    const outcome result = run("filter in.png -o out.png --check " + flags);
    notes = result.err;
    return result.status == 0 ? loaded("out.png") : result.err;
  }

  void expect_refusal(int status, const std::string& arguments, std::string_view phrase) {
    const outcome result = run("filter " + arguments);
    EXPECT_EQ(result.status, status) << arguments;
    EXPECT_TRUE(has(result.err, phrase)) << arguments;
  }

  std::string notes;
};

TEST_F(filter_command, convolves_or_correlates_with_each_border) {
  put("k.txt", "1 2 3\n");
  put("ones.txt", "1\n1\n1\n1\n1\n");
  EXPECT_EQ(output_of("filter - --kernel k.txt --check", "0 1 0"), "1.0 2.0 3.0\n");
  EXPECT_EQ(output_of("filter - --kernel k.txt --correlate --check", "0 1 0"), "3.0 2.0 1.0\n");
  EXPECT_EQ(output_of("filter - --kernel k.txt --normalize", "0 6 0"), "1.0 2.0 3.0\n");
  const std::pair<std::string, std::string> sums[] = {{"", "10.0 12.0 13.0\n"},
                                                      {"--border mirror", "13.0 11.0 10.0\n"},
                                                      {"--border nearest", "9.0 12.0 15.0\n"},
                                                      {"--border wrap", "13.0 12.0 10.0\n"},
                                                      {"--border constant", "7.0 7.0 7.0\n"},
                                                      {"--fill -1", "5.0 5.0 5.0\n"},
                                                      {"--fill nan", "nan nan nan\n"}};
  for (const auto& [flags, expected] : sums) {
    EXPECT_EQ(output_of("filter - --kernel ones.txt --check " + flags, "1 2 4"), expected) << flags;
  }
}

TEST_F(filter_command, takes_a_row_or_a_column_of_weights_as_it_is_written) {
  put_image({3, 3}, {0, 0, 0, 0, 10, 0, 0, 0, 0});
  put("row.txt", "1 2 3\n");
  put("column.txt", "1\n2\n3\n");
  EXPECT_EQ(filtered("--kernel row.txt"), "u8 (3, 3): 0 0 0 10 20 30 0 0 0");
  EXPECT_EQ(filtered("--kernel column.txt"), "u8 (3, 3): 0 10 0 0 20 0 0 30 0");
}

TEST_F(filter_command, blurs_with_one_value_or_one_for_each_axis) {
  put_image({3, 3}, {0, 0, 0, 0, 90, 0, 0, 0, 0});
  EXPECT_EQ(filtered("--box 1"), "u8 (3, 3): 10 10 10 10 10 10 10 10 10");
  EXPECT_EQ(filtered("--box 1,0"), "u8 (3, 3): 0 30 0 0 30 0 0 30 0");
  EXPECT_EQ(filtered("--gaussian 0,1 --truncate 1"), "u8 (3, 3): 0 0 0 25 41 25 0 0 0");
}

TEST_F(filter_command, images_keep_channels_and_depth_and_arrays_are_float) {
  put_image<std::uint16_t>({1, 2, 3}, {3, 30, 30'000, 6, 60, 60'000});
  EXPECT_EQ(filtered("--box 1"), "u16 (1, 2, 3): 4 40 40000 5 50 50000");
  put("k.txt", "-0.5");
  output_of("filter in.png --kernel k.txt -o out.npy");
  EXPECT_EQ(loaded("out.npy"), "f32 (1, 2, 3): -1.5 -15.0 -15000.0 -3.0 -30.0 -30000.0");
}

TEST_F(filter_command, reports_clipping) {
  put_image({1, 3}, {200, 200, 200});
  put("k.txt", "1 1 1");
  EXPECT_EQ(filtered("--kernel k.txt --border constant"), "u8 (1, 3): 255 255 255");
  EXPECT_TRUE(has(notes, "3 values were clipped to 0..255"));
  EXPECT_TRUE(has(notes, "add up to 3; --normalize"));
  const auto report = [&](const std::string& flags) {
    return nlohmann::json::parse(output_of("filter in.png --kernel k.txt --border constant --json " + flags));
  };
  EXPECT_EQ(report("-o out.png")["clipped"], 3);
  const nlohmann::json as_floats = report("");
  EXPECT_EQ(as_floats["clipped"], 0);
  EXPECT_EQ(as_floats["values"].dump(), "[400.0,600.0,400.0]");
  EXPECT_EQ(as_floats["filter"], "convolve");
  EXPECT_EQ(as_floats["kernel_shape"].dump(), "[1,3]");
}

TEST_F(filter_command, blurs_alpha_but_keeps_it_under_a_kernel_that_finds_edges) {
  put_image({1, 2, 4}, {0, 0, 0, 255, 30, 60, 90, 120});
  EXPECT_EQ(filtered("--box 1"), "u8 (1, 2, 4): 10 20 30 210 20 40 60 165");
  put("mean.txt", "0.333 0.334 0.333");
  EXPECT_EQ(filtered("--kernel mean.txt"), "u8 (1, 2, 4): 10 20 30 210 20 40 60 165");
  put("edges.txt", "1 0 -1");
  EXPECT_EQ(filtered("--kernel edges.txt"), "u8 (1, 2, 4): 30 60 90 255 30 60 90 120");
  EXPECT_TRUE(has(notes, "alpha is kept"));
  EXPECT_FALSE(has(notes, "clipped"));
  put_image({1, 2, 2}, {5, 255, 9, 7});
  EXPECT_EQ(filtered("--kernel edges.txt"), "u8 (1, 2, 2): 4 255 4 7");
}

TEST_F(filter_command, an_opaque_image_stays_opaque_under_rounded_weights) {
  put_image({1, 2, 2}, {0, 255, 0, 255});
  put("sixths.txt", "0.166 0.166 0.166\n0.166 0.166 0.166\n");
  EXPECT_EQ(filtered("--kernel sixths.txt"), "u8 (1, 2, 2): 0 255 0 255");
  EXPECT_TRUE(has(notes, "--normalize would filter it too"));
}

TEST_F(filter_command, an_image_of_another_depth_looks_the_same) {
  put_image({1, 3}, {0, 1, 255});
  EXPECT_EQ(filtered("--box 0 --out-dtype u16"), "u16 (1, 3): 0 257 65535");
  put_image<std::uint16_t>({1, 3}, {128, 129, 65535});
  EXPECT_EQ(filtered("--box 0 --out-dtype u8"), "u8 (1, 3): 0 1 255");
  EXPECT_TRUE(has(notes, "0..65535 is scaled to 0..255"));
  EXPECT_FALSE(has(notes, "clipped"));
  output_of("grayscale in.png --out-dtype u8 -o grey.png");
  EXPECT_EQ(loaded("grey.png"), "u8 (1, 3): 0 1 255");
}

TEST_F(filter_command, reads_weights_as_they_are_typed_or_pasted) {
  put_image({3, 3}, {0, 0, 0, 0, 8, 0, 0, 0, 0});
  for (const char* text :
       {"1/8 2/8 3/8\n4/8 5/8 6/8", "1/8;1/4;3/8\r\n1/2;5/8;3/4\r\n;;\r\n",
        "[[0.125, 0.25, 0.375], [0.5, 0.625, 0.75]]", "[[0.125 0.25  0.375]\n [0.5   0.625 0.75 ]]\n",
        "[\n  [1/8, 2/8, 3/8],\n  [4/8, 5/8, 6/8],\n]\n", "# [a] 1/2\n[1/8 2/8 3/8; 4/8 5/8 6/8];"}) {
    put("k.txt", text);
    EXPECT_EQ(filtered("--kernel k.txt"), "u8 (3, 3): 1 2 3 4 5 6 0 0 0") << text;
  }
  put("pandas.csv", "0,1,2\n0.125,0.25,0.375\n0.5,0.625,0.75\n");
  EXPECT_EQ(filtered("--kernel pandas.csv --skip-rows 1"), "u8 (3, 3): 1 2 3 4 5 6 0 0 0");
}

TEST_F(filter_command, refuses_weights_whose_zeros_are_left_blank) {
  put("columns.csv", "1,,-1\n2,,-2\n1,,-1\n");
  put("rows.csv", "1,2,1\n,,\n-1,-2,-1\n");
  put("deep.txt", "[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]");
  expect_refusal(1, "--kernel columns.csv", "column 1 is empty; write a number or 0 there");
  expect_refusal(1, "--kernel rows.csv", "has only empty cells");
  expect_refusal(1, "--kernel deep.txt", "save weights with three axes as .npy");
}

TEST_F(filter_command, says_when_a_last_axis_looks_like_colours) {
  EXPECT_TRUE(has(run("filter --random 8x8x3 --box 1 --check").err, "give --channels"));
  EXPECT_FALSE(has(run("filter --random 8x8x3 --box 1 --channels --check").err, "give --channels"));
}

TEST_F(filter_command, refuses_flags_that_do_not_go_together) {
  put("a.txt", "1 2 3");
  expect_refusal(2, "a.txt", "give --box R, --gaussian SIGMA or --kernel FILE");
  expect_refusal(2, "a.txt --box 1 --gaussian 1", "give one of them");
  expect_refusal(2, "a.txt --box 1 --correlate", "--correlate is for --kernel");
  expect_refusal(2, "a.txt --box 1 --truncate 2", "--truncate is for --gaussian");
  expect_refusal(2, "a.txt --box 1 --border wrap --fill 2", "--fill is for --border constant");
  expect_refusal(2, "a.txt --box 1.5", "--box");
  expect_refusal(2, "a.txt --box 1,", "--box");
  expect_refusal(2, "a.txt --gaussian -1", "0 or more");
  expect_refusal(2, "a.txt --gaussian 1e9", "largest radius");
  expect_refusal(2, "a.txt --box 1 --border zero", "reflect");
}

TEST_F(filter_command, refuses_kernels_that_do_not_fit_and_writes_nothing) {
  put("a.txt", "1 2 3");
  const auto with_kernel = [&](std::string_view text, const std::string& flags, std::string_view phrase) {
    put("k.txt", text);
    expect_refusal(1, "a.txt -o out.npy --kernel k.txt " + flags, phrase);
  };
  with_kernel("", "", "k.txt: holds no weights");
  with_kernel("1 2\n3 4\n", "", "k.txt: has shape (2, 2), but the input is filtered along one axis");
  with_kernel("1 nan 1", "", "must be finite");
  with_kernel("1 -1", "--normalize", "add up to 0");
  expect_refusal(1, "a.txt --gaussian 1,5", "--gaussian has 2 values, but the input has shape (3,)");
  expect_refusal(1, "a.txt --box 1 --channels", "no axis to filter along");
  expect_refusal(1, "--random 2x2x2x2 --box 1", "0 for the batches");
  EXPECT_EQ(listing(), (names{"a.txt", "k.txt"}));
}

TEST_F(filter_command, blurs_a_photograph_as_scipy_does) {
  if (data_folder().empty()) GTEST_SKIP() << "there is no data folder";
  const nlohmann::json expected =
      nlohmann::json::parse(std::ifstream(data_folder() / "expected.json"))["images"]["images/camera.png"];
  output_of(fmt::format("filter '{}' --gaussian 2 --check -o out.npy", (data_folder() / "images/camera.png").string()));
  const array blurred = io::read_array(path("out.npy")).items;
  ASSERT_EQ(blurred.type(), dtype::f32);
  EXPECT_NEAR(blurred.items<float>()[0], expected["gauss2_at_0_0"].get<double>(), 2e-4);
  EXPECT_NEAR(blurred.items<float>()[100 * 512 + 200], expected["gauss2_at_100_200"].get<double>(), 2e-4);
}

}  // namespace
}  // namespace lanewise::tests
