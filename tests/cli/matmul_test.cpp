#include <fmt/core.h>

#include <lanewise/variants.hpp>
#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;

class matmul_command : public in_shell {
 protected:
  void put_example() { ASSERT_EQ(shell("seq 12 | xargs -n 6 > a.txt; seq 24 | xargs -n 4 > b.txt").status, 0); }

  void expect_refusal(int status, const std::string& arguments, std::string_view words) {
    const outcome result = run(arguments);
    EXPECT_EQ(result.status, status) << arguments;
    EXPECT_TRUE(has(result.err, words));
  }
};

TEST_F(matmul_command, gives_754_on_every_rung) {
  put_example();
  for (const variant_info& rung : variants("matmul")) {
    if (rung.device == device_kind::cuda && !test_device().starts_with("cuda")) continue;
    const outcome result = shell(
        fmt::format("lanewise matmul a.txt b.txt --check --device {} --variant {}", name_of(rung.device), rung.name));
    if (has(result.err, "it takes a Hopper GPU")) continue;
    EXPECT_EQ(result.out, "301.0 322.0 343.0 364.0\n697.0 754.0 811.0 868.0\n") << rung.name << result.err;
  }
}

TEST_F(matmul_command, takes_vectors_and_transposes) {
  put("a.txt", "1 2 3\n4 5 6\n");
  EXPECT_EQ(output_of("matmul a.txt - --check", "1 0 0.5"), "2.5 7.0\n");
  EXPECT_EQ(output_of("matmul - a.txt --check", "1\n-1\n"), "-3.0 -3.0 -3.0\n");
  EXPECT_EQ(output_of("matmul - <(echo 3 4) --check", "1 2"), "11.0\n");
  EXPECT_EQ(output_of("matmul a.txt a.txt --transpose-b --repeat 2 --check"), "14.0 32.0\n32.0 77.0\n");
  EXPECT_EQ(output_of("matmul a.txt - --transpose-a --check", "1 1"), "5.0 7.0 9.0\n");
}

TEST_F(matmul_command, says_when_it_makes_a_dot_product) {
  EXPECT_TRUE(has(run("matmul - <(echo 3 4)", "1\n2\n").err, "their dot product"));
}

TEST_F(matmul_command, files_of_two_types_take_the_wider_in_either_order) {
  ASSERT_EQ(shell("echo 200 250 | lanewise transpose - --dtype f16 -o f16.npy && "
                  "echo 200 250 | lanewise transpose - --dtype u8 -o u8.npy && "
                  "echo 200 250 | lanewise transpose - --dtype f64 -o f64.npy")
                .status,
            0);
  EXPECT_EQ(output_of("matmul f16.npy f64.npy"), "102500.0\n");
  EXPECT_EQ(output_of("matmul f64.npy f16.npy"), "102500.0\n");
  EXPECT_EQ(output_of("map add u8.npy -", "100 100"), "300 350\n");
  EXPECT_EQ(output_of("map add - u8.npy", "100 100"), "300 350\n");
}

TEST_F(matmul_command, generates_nothing_for_shapes_that_do_not_match) {
  const outcome result = run("matmul --random 4x4 --second-random 20000x20000");
  EXPECT_NE(result.status, 0);
  EXPECT_TRUE(has(result.err, "20000"));
  EXPECT_LT(result.peak_bytes, 1 << 30);
}

TEST_F(matmul_command, the_type_follows_the_flags) {
  put_example();
  const auto type_with = [&](const std::string& flags) {
    return json::parse(output_of("matmul a.txt b.txt --check --json " + flags))["dtype"];
  };
  EXPECT_EQ(type_with(""), "f64");
  EXPECT_EQ(type_with("--precision split"), "f32");
  EXPECT_EQ(type_with("--out-dtype f32"), "f32");
  EXPECT_EQ(type_with("--dtype bf16"), "bf16");
  EXPECT_EQ(type_with("--dtype f16 --out-dtype f32"), "f32");
  EXPECT_TRUE(has(run("matmul a.txt b.txt --dtype f64 --precision tf32").err, "--precision changes nothing"));
}

TEST_F(matmul_command, generates_operands_that_fit) {
  const auto shapes_with = [&](const std::string& flags) {
    json found = json::parse(output_of("matmul --check --json " + flags));
    return json({found["second_shape"], found["shape"], found["dtype"]}).dump();
  };
  EXPECT_EQ(shapes_with(""), R"([[64,64],[64,64],"f32"])");
  EXPECT_EQ(shapes_with("--random 2x30x5 --transpose-a --transpose-b"), R"([[2,5,30],[2,5,5],"f32"])");
  EXPECT_EQ(shapes_with("--random 3x5 --second-random 5x7 --dtype f16"), R"([[5,7],[3,7],"f16"])");
}

TEST_F(matmul_command, refuses_with_the_cause_and_writes_nothing) {
  put_example();
  expect_refusal(1, "matmul b.txt a.txt -o c.npy", "A has shape (6, 4) and B has shape (2, 6)");
  expect_refusal(1, "matmul <(echo 9007199254740993) <(echo 1) -o c.npy", "f64 would round some items");
  expect_refusal(1, "matmul a.txt b.txt --dtype f32 --out-dtype f64", "--out-dtype is f64");
  expect_refusal(1, "matmul a.txt b.txt --out-dtype i32", "--out-dtype is i32");
  expect_refusal(2, "matmul a.txt", "name a second matrix");
  expect_refusal(2, "matmul a.txt b.txt --precision half", "full, split, tf32, bf16, f16");
  expect_refusal(2, "matmul a.txt b.txt --second-random 6x4", "--second-random");
  EXPECT_EQ(listing(), (names{"a.txt", "b.txt"}));
}

}  // namespace
}  // namespace lanewise::tests
