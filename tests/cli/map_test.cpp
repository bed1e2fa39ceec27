#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using map_command = in_shell;

TEST_F(map_command, broadcasts_and_gives_text_one_type) {
  put("matrix.txt", "1 2 3\n4 5 6\n");
  EXPECT_EQ(output_of("map add matrix.txt - --check", "10 20 30"), "11 22 33\n14 25 36\n");
  EXPECT_EQ(output_of("map multiply - matrix.txt --check", "0.5"), "0.5 1.0 1.5\n2.0 2.5 3.0\n");
  EXPECT_EQ(output_of("map add - <(echo 100) --dtype u8 --repeat 2", "200 1"), "44 101\n");
  put("table.csv", "price,count\n2.5,4\n3,2\n");
  EXPECT_EQ(output_of("map multiply table.csv table.csv --column price --second-column count"), "10.0 6.0\n");
}

TEST_F(map_command, keeps_f16_and_saves_bf16_as_f32) {
  output_of("map add - <(echo 1) --dtype half -o a.npy --check", "2048 0.5");
  EXPECT_EQ(loaded("a.npy", {.narrow_floats = true}), "f16 (2,): 2048.0 1.5");
  const auto report = nlohmann::json::parse(output_of("map add a.npy a.npy --json"));
  EXPECT_EQ(report["op"], "add");
  EXPECT_EQ(report["dtype"], "f16");
  EXPECT_EQ(report["values"].dump(), "[4096.0,3.0]");
  EXPECT_EQ(output_of("reduce a.npy"), "2049.5\n");

  EXPECT_TRUE(has(run("map multiply - <(echo 19) --dtype bf16 -o b.npy", "17 1").err, ".npy has no bf16"));
  EXPECT_EQ(loaded("b.npy"), "f32 (2,): 324.0 19.0");
  EXPECT_EQ(output_of("map add b.npy <(echo 1) --dtype bfloat16"), "324.0 20.0\n");
}

TEST_F(map_command, generates_two_different_inputs) {
  output_of("sort --random 1 --seed 4 -o a.npy");
  output_of("sort --random 1 --seed 5 -o b.npy");
  EXPECT_EQ(output_of("map multiply --random 1 --seed 4"), output_of("map multiply a.npy b.npy"));
}

TEST_F(map_command, says_what_is_wrong) {
  put("a.txt", "1 2 3\n4 5 6\n");
  put("b.txt", "1 2\n");
  const std::tuple<const char*, int, const char*> refusals[] = {
      {"map add a.txt b.txt -o out.npy", 1, "a.txt has shape (2, 3) and b.txt has shape (2)"},
      {"map add a.txt a.txt --out-dtype f32", 1, "--out-dtype"},
      {"map add a.txt", 2, "name a second input"},
      {"map a.txt b.txt", 2, "put add or multiply before the files"}};
  for (const auto& [arguments, status, words] : refusals) {
    const outcome result = run(arguments);
    EXPECT_EQ(result.status, status) << arguments;
    EXPECT_TRUE(has(result.err, words));
  }
  EXPECT_FALSE(listing().contains("out.npy"));
}

}  // namespace
}  // namespace lanewise::tests
