#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using matvec_command = in_shell;

TEST_F(matvec_command, multiplies_by_one_vector_or_several) {
  put("a.txt", "1 2 3\n4 5 6\n");
  EXPECT_EQ(output_of("matvec a.txt - --check", "1 0 0.5"), "2.5 7.0\n");
  EXPECT_EQ(output_of("matvec a.txt - --transpose-a --check", "1\n-1\n"), "-3.0 -3.0 -3.0\n");
  EXPECT_EQ(output_of("matvec a.txt - --check", "1 0 0\n0 1 0\n"), "1.0 4.0\n2.0 5.0\n");
}

TEST_F(matvec_command, generates_a_vector_that_fits) {
  const auto report = [&](const std::string& flags) {
    return nlohmann::json::parse(output_of("matvec --random 2x3x5 --check --json " + flags));
  };
  EXPECT_EQ(report("")["second_shape"].dump(), "[2,5]");
  EXPECT_EQ(report("--transpose-a")["second_shape"].dump(), "[2,3]");
  EXPECT_EQ(report("--dtype bf16 --out-dtype f32 --second-random 5")["dtype"], "f32");
}

TEST_F(matvec_command, refuses_with_both_shapes) {
  const outcome result = run("matvec --random 2x6 --second-random 5");
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(has(result.err, "a has shape (2, 6) and x has shape (5"));
}

}  // namespace
}  // namespace lanewise::tests
