#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;

class merge_command : public in_shell {
 protected:
  void expect_refusal(int status, const std::string& arguments, std::string_view words) {
    const outcome result = run(arguments);
    EXPECT_EQ(result.status, status) << arguments;
    EXPECT_TRUE(has(result.err, words));
  }
};

TEST_F(merge_command, prints_the_keys_in_either_direction) {
  put("empty.txt", "");
  EXPECT_EQ(output_of("merge - <(echo 2 3) --check", "1 2 2"), "1 2 2 2 3\n");
  EXPECT_EQ(output_of("merge - <(echo 3 -2) --descending --repeat 2 --check", "4 1"), "4 3 1 -2\n");
  EXPECT_EQ(output_of("merge - <(echo -0.0 inf) --check", "0.0 nan"), "0.0 -0.0 inf nan\n");
  EXPECT_EQ(output_of("merge empty.txt - --check", "0.5"), "0.5\n");
}

TEST_F(merge_command, moves_values_and_gives_ties_to_the_first_input) {
  put("a.csv", "time,id\n1,10\n2,11\n2,12\n");
  put("b.csv", "id,when\n20,2\n21,3\n");
  output_of(
      "merge a.csv b.csv --column time --second-column when --values a.csv --second-values b.csv --values-column id "
      "--values-out ids.npy -o times.csv --check");
  EXPECT_EQ(contents("times.csv"), "1\n2\n2\n2\n3\n");
  EXPECT_EQ(loaded("ids.npy"), "i64 (5,): 10 11 12 20 21");
}

TEST_F(merge_command, gives_both_inputs_one_type_only_if_no_item_changes) {
  EXPECT_EQ(output_of("merge - <(echo 1.5) --check", "1 2"), "1.0 1.5 2.0\n");
  output_of("sort - --dtype u8 -o bytes.npy", "1 3");
  output_of("merge bytes.npy - -o out.npy --check", "2");
  EXPECT_EQ(loaded("out.npy"), "u8 (3,): 1 2 3");
  output_of("merge bytes.npy - -o out.npy --check", "-2");
  EXPECT_EQ(loaded("out.npy"), "i64 (3,): -2 1 3");
  expect_refusal(1, "merge <(echo 9007199254740993) <(echo 0.5)", "save both with one type");
}

TEST_F(merge_command, refuses_unsorted_input_with_its_position) {
  put("good.txt", "1 2 3");
  put("bad.txt", "1 5 5 4 0");
  for (const char* inputs : {"good.txt bad.txt", "bad.txt good.txt"}) {
    expect_refusal(1, std::string("merge -o out.npy ") + inputs, "bad.txt: the key at position 3 is 4, after 5");
  }
  expect_refusal(1, "merge good.txt good.txt --descending", "position 1 is 2, after 1");
  EXPECT_EQ(listing(), (names{"bad.txt", "good.txt"}));
}

TEST_F(merge_command, reads_the_second_input_as_the_first_unless_told_otherwise) {
  put("a.csv", "0\n2\n4\n");
  put("b.csv", "0\n1\n3\n");
  EXPECT_EQ(output_of("merge a.csv b.csv --skip-rows 1"), "1 2 3 4\n");
  EXPECT_EQ(output_of("merge a.csv b.csv --skip-rows 1 --second-skip-rows 2"), "2 3 4\n");
  put("table.csv", "id,price\n9,1\n8,5\n");
  output_of("sort a.csv -o a.npy");
  EXPECT_EQ(output_of("merge table.csv a.npy --column price"), "0 1 2 4 5\n");
  put("named.csv", "1,2\n3,4\n5,x\n");
  expect_refusal(1, "merge a.csv named.csv", "pick a column with --second-column");
}

TEST_F(merge_command, refuses_what_is_half_given) {
  put("a.txt", "1 2");
  expect_refusal(2, "merge a.txt", "name a second sorted input");
  expect_refusal(2, "merge a.txt a.txt --values a.txt --values-out v.npy", "--second-values");
  expect_refusal(1, "merge a.txt a.txt --values a.txt --second-values <(echo 1) --values-out v.npy",
                 "1 value for 2 keys");
}

TEST_F(merge_command, sorts_the_halves_of_generated_input) {
  json found = json::parse(output_of("merge --random 5 --distribution shuffled --descending --check --json"));
  EXPECT_EQ(json({found["command"], found["descending"], found["sizes"], found["values"]}).dump(),
            R"(["merge",true,[2,3],[4,3,2,1,0]])");
}

using merge_sort_command = in_shell;

TEST_F(merge_sort_command, sorts_keys_and_moves_values) {
  EXPECT_EQ(output_of("merge-sort - --check", "nan 0.0 -0.0 -1"), "-1.0 0.0 -0.0 nan\n");
  EXPECT_EQ(output_of("merge_sort - --descending --values <(seq 4) --values-out v.npy --check", "2 3\n2 3\n"),
            "3 3 2 2\n");
  EXPECT_EQ(loaded("v.npy"), "i64 (4,): 2 4 1 3");
}

TEST_F(merge_sort_command, writes_what_sort_writes) {
  output_of("sort --random 1e5 --dtype f32 --distribution normal -o radix.npy");
  output_of("merge_sort --random 1e5 --dtype f32 --distribution normal -o merged.npy");
  EXPECT_TRUE(contents("radix.npy") == contents("merged.npy"));
}

}  // namespace
}  // namespace lanewise::tests
