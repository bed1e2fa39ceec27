#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;
using transpose_command = in_shell;

TEST_F(transpose_command, prints_the_columns_as_rows) {
  for (const char* words : {"transpose -", "transpose - --in-place", "transpose-in-place - --dtype f16"}) {
    // An even number of timed runs would undo an odd one, if each did not start from the input.
    for (const char* timing : {"", " --repeat 1", " --repeat 2"}) {
      const json report = json::parse(output_of(std::string(words) + " --check --json" + timing, "1,2,3\n4,5,6\n"));
      EXPECT_EQ(report["values"], json({1, 4, 2, 5, 3, 6})) << words << timing;
      EXPECT_EQ(report["shape"], json({3, 2}));
    }
  }
  EXPECT_EQ(output_of("transpose -", "1 2\n3 4"), "1 3\n2 4\n");
}

TEST_F(transpose_command, takes_stacks_images_and_vectors) {
  const auto shape_of = [&](const std::string& flags) {
    return json::parse(output_of("transpose --check --json --dtype u8 " + flags))["shape"];
  };
  EXPECT_EQ(shape_of("--random 5x7x3"), json({5, 3, 7}));
  EXPECT_EQ(shape_of("--random 5x7x3 --channels"), json({7, 5, 3}));
  EXPECT_EQ(shape_of("--random 5x7x3 --channels --in-place"), json({7, 5, 3}));
  const outcome vector = run("transpose -", "1 2 3");
  EXPECT_EQ(vector.out, "1 2 3\n");
  EXPECT_TRUE(has(vector.err, "its own transpose"));
}

TEST_F(transpose_command, may_write_over_its_input) {
  put("a.csv", "1,2,3\n4,5,6\n");
  output_of("transpose a.csv --in-place -o a.csv");
  EXPECT_EQ(shell("cat a.csv").out, "1,4\n2,5\n3,6\n");
}

TEST_F(transpose_command, says_what_it_cannot_do) {
  EXPECT_TRUE(has(run("transpose --random 4x4 --channels").err, "needs rows, columns and channels"));
  EXPECT_TRUE(has(run("transpose --random 4x4x5 --channels").err, "at most 16 bytes"));
  EXPECT_TRUE(has(run("transpose --random 4x4 --out-dtype f64").err, "keeps the type"));
  EXPECT_EQ(run("transpose --in-place --variant padded").status, 2);
}

}  // namespace
}  // namespace lanewise::tests
