#include "shell.hpp"

namespace lanewise::tests {
namespace {

using bench_command = in_shell;

TEST_F(bench_command, lists_the_cases_of_several_prefixes) {
  const std::string listed = output_of("bench --list cpu/scan cpu/partition");
  EXPECT_TRUE(has(listed, "cpu/scan/u32/2^26"));
  EXPECT_TRUE(has(listed, "cpu/partition/u32/256/2^26"));
  EXPECT_EQ(listed.find("reduce"), std::string::npos);
}

TEST_F(bench_command, merges_into_a_file) {
  ASSERT_EQ(shell(R"(echo '{"results": [{"case": "earlier", "variant": "tuned"}]}' > r.json)").status, 0);
  EXPECT_TRUE(has(output_of("bench cpu/scan/u32/2^10 --json -o r.json"), R"("verified": true)"));
  const std::string saved = shell("cat r.json").out;
  EXPECT_TRUE(has(saved, "earlier"));
  EXPECT_TRUE(has(saved, "cpu/scan/u32/2^10"));
}

TEST_F(bench_command, refuses_before_it_runs_anything) {
  ASSERT_EQ(shell("echo mine > r.json").status, 0);
  const std::pair<const char*, int> refused[] = {{"bench cpu/ -o r.json", 1}, {"bench cpu/ -o missing/r.svg", 1},
                                                 {"bench --report", 1},       {"bench cpu/ -o r.txt", 2},
                                                 {"bench no_such_case", 2},   {"bench --report cpu/", 2}};
  for (const auto& [arguments, status] : refused) {
    const outcome ended = run(arguments);
    EXPECT_EQ(ended.status, status) << arguments;
    EXPECT_EQ(ended.out, "") << arguments;
  }
  EXPECT_EQ(shell("cat r.json").out, "mine\n");
}

}  // namespace
}  // namespace lanewise::tests
