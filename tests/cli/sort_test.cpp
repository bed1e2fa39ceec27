#include <algorithm>
#include <nlohmann/json.hpp>

#include "shell.hpp"
#include "workloads/generate.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;
using sort_command = in_shell;

TEST_F(sort_command, prints_the_keys_in_either_direction) {
  EXPECT_EQ(output_of("sort - --check", "3 -1 2"), "-1 2 3\n");
  EXPECT_EQ(output_of("sort - --descending --repeat 2 --check", "3 -1 2"), "3 2 -1\n");
  EXPECT_EQ(output_of("sort - --check -o -", "18446744073709551615 0"), "0\n18446744073709551615\n");
  EXPECT_EQ(output_of("sort - --segments <(echo 0) --indices a.npy --check", ""), "(empty: i64, shape (0,))\n");
}

TEST_F(sort_command, puts_nan_last_and_keeps_zeros_in_order) {
  EXPECT_EQ(output_of("sort - --indices a.npy --check", "nan 1 -inf nan inf -1"), "-inf -1.0 1.0 inf nan nan\n");
  EXPECT_EQ(loaded("a.npy"), "i64 (6,): 2 5 1 4 0 3");
  EXPECT_EQ(output_of("sort - --descending --dtype f32 --check", "nan 1 -inf inf"), "inf 1.0 -inf nan\n");
  EXPECT_EQ(output_of("sort - --indices a.npy --check", "0.0 -0.0 0.0 -1.0"), "-1.0 0.0 -0.0 0.0\n");
  EXPECT_EQ(loaded("a.npy"), "i64 (4,): 3 0 1 2");
}

TEST_F(sort_command, writes_keys_values_and_indices) {
  put("table.csv", "age,score\n30,0.5\n20,1.5\n30,2.5\n20,3.5\n");
  output_of(
      "sort table.csv --column age --descending --values table.csv --values-column score --values-out scores.csv "
      "--indices i.txt -o ages.npy --check");
  EXPECT_EQ(loaded("ages.npy"), "i64 (4,): 30 30 20 20");
  EXPECT_EQ(contents("scores.csv"), "0.5\n2.5\n1.5\n3.5\n");
  EXPECT_EQ(contents("i.txt"), "0\n2\n1\n3\n");
  EXPECT_EQ(listing(), (names{"ages.npy", "i.txt", "scores.csv", "table.csv"}));
}

TEST_F(sort_command, takes_an_axis) {
  const char* matrix = "5 2 3\n4 6 1\n";
  put("values.txt", "1 2 3\n4 5 6\n");
  EXPECT_EQ(output_of("sort - --check", matrix), "1 2 3 4 5 6\n");
  EXPECT_EQ(output_of("sort - --axis -1 --check", matrix), "2 3 5\n1 4 6\n");
  EXPECT_EQ(output_of("sort - --axis 0 --indices a.npy --values values.txt --values-out b.npy --check", matrix),
            "4 2 1\n5 6 3\n");
  EXPECT_EQ(loaded("a.npy"), "i64 (2, 3): 1 0 1 0 1 0");
  EXPECT_EQ(loaded("b.npy"), "i64 (2, 3): 4 2 6 1 5 3");
}

TEST_F(sort_command, takes_segments_as_people_save_them) {
  put("plain.txt", "0 2 2 5");
  put("header.csv", "offset\r\n0\r\n2\r\n5\r\n");
  put("savetxt.txt", "0.000000000000000000e+00\n2.000000000000000000e+00\n5.000000000000000000e+00\n");
  put("narrow.npy", npy_start("|u1", "(3,)") + std::string{0, 2, 5});
  put("table.csv", "name,start\nfirst,0\nsecond,2\nend,5\n");
  for (const char* file :
       {"plain.txt", "header.csv", "savetxt.txt", "narrow.npy", "table.csv --segments-column start"}) {
    EXPECT_EQ(output_of(fmt::format("sort - --segments {} --indices a.npy --check", file), "9 8 3 1 2"), "8 9 1 2 3\n");
    EXPECT_EQ(loaded("a.npy"), "i64 (5,): 1 0 3 4 2") << file;
  }
}

TEST_F(sort_command, on_some_bits_is_the_stable_partition) {
  const char* keys = "13 2 7 4 9 6 0 15";
  EXPECT_EQ(output_of("sort - --start-bit 1 --end-bit 3 --check", keys), "9 0 2 13 4 7 6 15\n");
  json parts = json::parse(output_of("partition - --partitions 4 --start-bit 1 --stable --check --json", keys));
  EXPECT_EQ(json({parts["first_keys"], parts["offsets"], parts["stable"]}).dump(),
            "[[9,0,2,13,4,7,6,15],[0,2,3,5,8],true]");

  output_of("sort --random 3e5 --end-bit 10 -o sorted.npy");
  output_of("partition --random 3e5 --partitions 1024 --stable -o parts.npy");
  EXPECT_TRUE(contents("sorted.npy") == contents("parts.npy"));
}

TEST_F(sort_command, describes_itself_in_json) {
  json found = json::parse(output_of("sort - --dtype u8 --descending --segments <(echo 0 1 3) --json", "1 2 3"));
  EXPECT_EQ(json({found["command"], found["descending"], found["start_bit"], found["end_bit"], found["segments"],
                  found["dtype"], found["values"]})
                .dump(),
            R"(["sort",true,0,8,2,"u8",[1,3,2]])");
}

TEST_F(sort_command, runs_from_file_to_file) {
  output_of("partition --random 1e6 --distribution shuffled --partitions 1 -o keys.npy");
  const array keys = io::read_array(path("keys.npy")).items;
  output_of("sort keys.npy -o keys.npy --indices indices.npy");
  const array sorted = io::read_array(path("keys.npy")).items;
  const array indices = io::read_array(path("indices.npy")).items;
  ASSERT_EQ(sorted.size(), 1'000'000);
  ASSERT_EQ(indices.size(), 1'000'000);
  for (std::uint32_t index = 0; index < sorted.size(); ++index) {
    ASSERT_EQ(sorted.items<std::uint32_t>()[index], index);
    ASSERT_EQ(keys.items<std::uint32_t>()[indices.items<std::int64_t>()[index]], index);
  }
}

TEST_F(sort_command, takes_every_distribution_by_its_name) {
  for (const workloads::distribution spread : workloads::all_distributions) {
    output_of(fmt::format("sort --random 500 --dtype i32 --distribution {} --check -o a.npy", name_of(spread)));
    array expected = workloads::generate(dtype::i32, {500}, spread);
    std::ranges::sort(expected.items<std::int32_t>());
    const array found = io::read_array(path("a.npy")).items;
    EXPECT_TRUE(std::ranges::equal(found.bytes(), expected.bytes())) << name_of(spread);
  }
}

}  // namespace
}  // namespace lanewise::tests
