#include <nlohmann/json.hpp>

#include <algorithm>

#include "io/png.hpp"
#include "shell.hpp"

namespace lanewise::tests {
namespace {

class stencil_command : public in_shell {
 protected:
  void SetUp() override {
    in_shell::SetUp();
    put("grid.csv", "1,2,3,4\n5,6,7,8\n9,10,11,13\n");
  }

  void expect_failure(int status, const std::string& arguments, std::string_view words) {
    const outcome result = run("stencil " + arguments);
    EXPECT_EQ(result.status, status) << arguments;
    EXPECT_TRUE(has(result.err, words));
  }
};

TEST_F(stencil_command, steps_a_table_of_integers_as_floats) {
  output_of("stencil grid.csv --weights 10,2 --steps 2 --check -o out.npy");
  EXPECT_EQ(loaded("out.npy"), "f64 (3, 4): 1.0 2.0 3.0 4.0 5.0 1366.0 1520.0 8.0 9.0 10.0 11.0 13.0");
  output_of("stencil grid.csv --weights '-4, 1/2' --out-dtype f32 -o out.npy");
  EXPECT_EQ(loaded("out.npy"), "f32 (3, 4): 1.0 2.0 3.0 4.0 5.0 -12.0 -14.0 8.0 9.0 10.0 11.0 13.0");
}

TEST_F(stencil_command, takes_the_mean_of_the_neighbours_unless_told_otherwise) {
  const outcome result = run("stencil - --json", "0 4 0\n4 1 8\n0 4 0\n");
  EXPECT_TRUE(has(result.err, "--weights was not given, so it is 0,1/4"));
  const auto report = nlohmann::json::parse(result.out);
  EXPECT_EQ(report["weights"].dump() + report["steps"].dump() + report["values"][4].dump(), "[0.0,0.25]15.0");
}

TEST_F(stencil_command, a_long_run_in_parts_is_still_exact) {
  const outcome result = run("stencil --random 5x6 --dtype f64 --weights 0.99999,1e-6 --steps 200001 --check");
  EXPECT_TRUE(has(result.err, "check passed: worst error 0"));
}

TEST_F(stencil_command, a_grey_image_keeps_its_depth_and_clipping_is_reported) {
  array pixels(context::cpu(), dtype::u16, {3, 4});
  std::ranges::fill(pixels.items<std::uint16_t>(), 1000);
  pixels.items<std::uint16_t>()[5] = 3000;
  put("grey.png", io::encode_png(pixels));
  const outcome result = run("stencil grey.png --weights 5,-2 -o out.png --check");
  EXPECT_TRUE(has(result.err, "1 value was clipped to 0..65535"));
  EXPECT_EQ(loaded("out.png"), "u16 (3, 4): 1000 1000 1000 1000 1000 7000 0 1000 1000 1000 1000 1000");

  array colours(context::cpu(), dtype::u8, {4, 4, 3});
  std::ranges::fill(colours.items<std::uint8_t>(), 9);
  put("colour.png", io::encode_png(colours));
  expect_failure(1, "colour.png", "the image has 3 channels");
}

TEST_F(stencil_command, warns_when_nothing_changes_or_values_overflow) {
  EXPECT_TRUE(has(run("stencil grid.csv --weights 1,2,3").err, "none changes"));
  EXPECT_TRUE(has(run("stencil grid.csv --weights 9,9 --steps 400").err, "grew past the range of f64"));
  EXPECT_FALSE(has(run("stencil grid.csv --weights 9,9").err, "warning"));
}

TEST_F(stencil_command, refuses_with_the_cause) {
  expect_failure(2, "--weights 1", "--weights has 1 number; give 2 to 5");
  expect_failure(2, "--weights 1,2,3,4,5,6", "6 numbers");
  for (const char* weights : {"1,", "1,,2", "1,x", "1,nan", "1,1/0"})
    expect_failure(2, std::string("--weights ") + weights, "give a finite number");
  expect_failure(2, "--steps -1", "--steps is '-1'");
  expect_failure(2, "--out-dtype i32", "choose from f32, f64");
  expect_failure(1, "--random 100", "shape (100,); give a grid with two or three axes");
  put("vast.txt", "1e300 1\n1 1\n");
  expect_failure(1, "vast.txt --out-dtype f32", "past the range of f32");
}

}  // namespace
}  // namespace lanewise::tests
