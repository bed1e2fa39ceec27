#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;
using select_command = in_shell;

TEST_F(select_command, takes_each_comparison) {
  const std::pair<std::string, const char*> answers[] = {{"lt", "-4\n"},   {"le", "-1 -4\n"}, {"eq", "-1\n"},
                                                         {"ne", "3 -4\n"}, {"ge", "3 -1\n"},  {"gt", "3\n"}};
  for (const auto& [where, kept] : answers)
    EXPECT_EQ(output_of("select - --check --where " + where + " -1", "3 -1 -4"), kept);
  EXPECT_EQ(output_of("select - --where gt 9 --repeat 2 --check", "3 1"), "(empty: i64, shape (0,))\n");
  EXPECT_EQ(output_of("select - --where gt 9 --check", ""), "(empty: i64, shape (0,))\n");
}

TEST_F(select_command, reads_the_value_exactly) {
  EXPECT_EQ(output_of("select - --where lt 2.5", "3 2"), "2\n");
  EXPECT_EQ(output_of("select - --where ge 2^4", "15 16"), "16\n");
  EXPECT_EQ(output_of("select - --where ge -2^4", "-17 -16"), "-16\n");
  EXPECT_EQ(output_of("select - --where ge 2^63", "9223372036854775807 9223372036854775808"), "9223372036854775808\n");
  EXPECT_EQ(output_of("select - --where lt 300 --dtype u8", "255 44"), "255 44\n");
  EXPECT_EQ(output_of("select - --where eq 18446744073709551614", "18446744073709551615 18446744073709551614"),
            "18446744073709551614\n");
  EXPECT_EQ(output_of("select - --where gt -9223372036854775809", "-9223372036854775808"), "-9223372036854775808\n");
  EXPECT_EQ(output_of("select - --where eq 0.1 --dtype f32 --check", "0.2 0.1"), "0.1\n");
  EXPECT_EQ(output_of("select - --where ge -inf --check", "nan -inf 1.5"), "-inf 1.5\n");
}

TEST_F(select_command, takes_flags_from_the_same_table) {
  put("table.csv", "score,passed\n0.5,1\n1.5,0\n2.5,256\n");
  const outcome result =
      run("select table.csv --column score --flags table.csv --flags-column passed -o kept.csv --check");
  EXPECT_TRUE(has(result.err, "kept 2 of 3 items"));
  EXPECT_EQ(contents("kept.csv"), "0.5\n2.5\n");
}

TEST_F(select_command, refuses_what_would_lose_or_mistake_data) {
  const std::string table = "1,0,1\n0,1,1\n";
  put("table.csv", table);
  put("turned.csv", "1,0\n0,1\n1,1\n");
  EXPECT_TRUE(has(run("select table.csv --column 0 --where gt 0 -o ./table.csv").err, "the rest would be lost"));
  EXPECT_TRUE(
      has(run("select - --flags table.csv --flags-column 1 -o table.csv", "5 6").err, "the rest would be lost"));
  EXPECT_EQ(contents("table.csv"), table);
  EXPECT_TRUE(has(run("select table.csv --flags turned.csv").err, "has shape (3, 2), but the items have (2, 3)"));
  EXPECT_TRUE(has(run("select - --decimal comma --where gt 2,500", "3,5").err, "no comma"));
}

TEST_F(select_command, unique_drops_only_neighbours) {
  EXPECT_EQ(output_of("unique - --check", "7 7 2 7"), "7 2 7\n");
  const json report = json::parse(output_of("unique - --lengths a.npy --json --check", "-0.0 0.0 nan nan nan 1"));
  EXPECT_EQ(report["command"], "unique");
  EXPECT_EQ(report["count"], 3);
  EXPECT_EQ(report["values"].dump(), R"([-0.0,"nan",1.0])");
  EXPECT_EQ(loaded("a.npy"), "i64 (3,): 2 3 1");
  output_of("unique --random 1e6 --dtype u16 --distribution sorted --lengths a.npy -o b.npy --check");
}

TEST_F(select_command, refuses_and_writes_nothing) {
  put("a.txt", "3 1 2");
  put("short.txt", "1 0");
  const std::tuple<std::string, int, const char*> refused[] = {
      {"select a.txt", 2, "--where is missing"},
      {"select a.txt --where below 3", 2, "give lt, le, eq, ne, ge or gt"},
      {"select a.txt --where lt three", 2, "'three'; give a number"},
      {"select a.txt --where lt 3 --flags a.txt", 2, "give one of them"},
      {"select a.txt --where lt 3 --flags-column 1", 2, "needs --flags"},
      {"select a.txt --flags short.txt", 1, "2 flags for 3 items"},
      {"unique a.txt --out-dtype u8", 1, "keeps the type"},
      {"unique a.txt --lengths out.npy", 2, "the same file"}};
  for (const auto& [line, status, words] : refused) {
    const outcome result = run(line + " -o out.npy");
    EXPECT_EQ(result.status, status) << line;
    EXPECT_TRUE(has(result.err, words));
  }
  EXPECT_EQ(listing(), (names{"a.txt", "short.txt"}));
}

}  // namespace
}  // namespace lanewise::tests
