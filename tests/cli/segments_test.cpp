#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;
using segments_flag = in_shell;

TEST_F(segments_flag, gives_reduce_one_result_for_each_segment) {
  put("cuts.txt", "0 3 3 5");
  EXPECT_EQ(output_of("reduce - --segments cuts.txt --check", "3 1 2 7 7"), "6 0 14\n");
  EXPECT_EQ(output_of("reduce - --segments cuts.txt --op argmin --check", "3 1 2 7 7"), "1 -1 3\n");
  EXPECT_EQ(output_of("reduce - --segments cuts.txt --op min --dtype f32 --check", "3 1 2 7 7"), "1.0 inf 7.0\n");
  EXPECT_EQ(output_of("reduce - --segments <(echo 0 0 0) --op argmax --check", ""), "-1 -1\n");
}

TEST_F(segments_flag, starts_a_scan_afresh) {
  put("cuts.csv", "name,start\nfirst,0\nsecond,3\nend,5\n");
  const std::string scan = "scan - --segments cuts.csv --segments-column start --check";
  EXPECT_EQ(output_of(scan, "3 1 2 7 7"), "3 4 6 7 14\n");
  EXPECT_EQ(output_of(scan + " --exclusive --repeat 2", "3 1 2 7 7"), "0 3 4 0 7\n");
}

TEST_F(segments_flag, is_counted_in_json) {
  for (const std::string command : {"reduce", "scan"}) {
    EXPECT_EQ(json::parse(output_of(command + " - --segments <(echo 0 1 3) --json", "1 2 3"))["segments"], 2);
    EXPECT_TRUE(json::parse(output_of(command + " - --json", "1 2 3")).at("segments").is_null());
  }
}

TEST_F(segments_flag, refuses_bad_offsets_and_an_axis) {
  put("falling.txt", "0 2 1 3");
  for (const std::string command : {"reduce", "scan"}) {
    const outcome falling = run(command + " - --segments falling.txt", "1 2 3");
    EXPECT_EQ(falling.status, 1);
    EXPECT_TRUE(has(falling.err, "falling.txt: offset 2 is 1, after 2")) << falling.err;
    const outcome both = run(command + " - --segments falling.txt --axis 0", "1 2 3");
    EXPECT_EQ(both.status, 2);
    EXPECT_TRUE(has(both.err, "--axis and --segments")) << both.err;
  }
}

}  // namespace
}  // namespace lanewise::tests
