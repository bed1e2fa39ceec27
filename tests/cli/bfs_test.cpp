#include <lanewise/variants.hpp>
#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;

class bfs_command : public in_shell {
 protected:
  json report(const std::string& arguments, std::string_view input = "") {
    return json::parse(output_of("bfs --check --json " + arguments, input));
  }

  void expect_failure(int status, const std::string& arguments, std::string_view words) {
    const outcome result = run("bfs " + arguments);
    EXPECT_EQ(result.status, status) << arguments;
    EXPECT_TRUE(has(result.err, words));
  }

  /// Every graph of the data folder, in both directions and as its file says.
  void expect_published_levels(device_kind device) {
    const json graphs = json::parse(std::ifstream(data_folder() / "expected.json"))["graphs"];
    ASSERT_GE(graphs.size(), 3);
    for (const auto& [name, expected] : graphs.items()) {
      for (const variant_info& rung : variants("bfs")) {
        if (rung.device != device) continue;
        for (const std::string direction : {"directed", "undirected"}) {
          const std::string line = fmt::format(
              "lanewise bfs '{}' --source {} {} --device {} --variant {} --check --json",
              (data_folder() / name).string(), expected["source"].dump(),
              expected["natural"].get<std::string>() == direction ? "" : "--" + direction, name_of(device), rung.name);
          const outcome result = shell(line);
          ASSERT_EQ(result.status, 0) << line << '\n' << result.err;
          const json found = json::parse(result.out);
          EXPECT_EQ(found["direction"], direction) << line;
          EXPECT_EQ(json({found["vertices"], found["ids"].front(), found["ids"].back()}),
                    json({expected["vertices"], expected["min_id"], expected["max_id"]}));
          for (const char* key : {"edges", "reached", "levels"})
            EXPECT_EQ(found[key], expected[direction][key]) << line;
        }
      }
    }
  }
};

TEST_F(bfs_command, writes_the_files_own_ids) {
  put("arcs.txt", "10 30\n30 20\n45 10\n7000000000 7000000000\n");
  output_of("bfs arcs.txt --source 10 --check -o out.csv");
  EXPECT_EQ(contents("out.csv"), "vertex,distance,parent\n10,0,10\n20,2,30\n30,1,10\n45,-1,-1\n7000000000,-1,-1\n");
  output_of("bfs arcs.txt --source 10 --undirected -o out.npy");
  EXPECT_EQ(loaded("out.npy"), "i64 (5, 3): 10 0 10 20 2 30 30 1 10 45 1 10 7000000000 -1 -1");
  EXPECT_EQ(output_of("bfs - --source 2 -o -", "1 2\n"), "vertex distance parent\n1 -1 -1\n2 0 2\n");
  const json found = report("arcs.txt --source 30");
  EXPECT_EQ(json({found["source"], found["ids"], found["distances"], found["parents"]}).dump(),
            "[30,[10,20,30,45,7000000000],[-1,1,0,-1,-1],[-1,30,30,-1,-1]]");
}

TEST_F(bfs_command, keeps_ids_of_64_bits) {
  put("hashes.txt", "18446744073709551615 3\n");
  EXPECT_EQ(output_of("bfs hashes.txt --source 18446744073709551615 -o -"),
            "vertex distance parent\n3 1 18446744073709551615\n18446744073709551615 0 18446744073709551615\n");
  expect_failure(1, "hashes.txt --source 3 -o out.npy", "the id 18446744073709551615 is too great");
  EXPECT_EQ(listing(), names{"hashes.txt"});
}

TEST_F(bfs_command, says_which_direction_it_used_and_why) {
  put("bare.txt", "2 1\n");
  put("both.konect", "% sym unweighted\n2 1\n");
  put("both.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n");
  const auto expect = [&](const std::string& arguments, std::string_view words, int reached) {
    const outcome result = run("bfs --source 1 " + arguments);
    EXPECT_TRUE(has(result.err, words));
    EXPECT_TRUE(has(result.out, fmt::format("reached {} of 2 vertices from 1", reached)));
  };
  expect("bare.txt", "as directed, since the file does not say; --undirected", 1);
  expect("bare.txt --undirected", "as undirected, since --undirected is given", 2);
  expect("both.konect", "as undirected, as the file says", 2);
  expect("both.konect --directed", "as directed, since --directed is given", 1);
  expect("both.mtx", "as undirected, as the file says", 2);
}

TEST_F(bfs_command, keeps_an_input_whose_other_columns_would_be_lost) {
  const std::string table = "source,target,weight\n1,2,5\n";
  put("g.csv", table);
  for (const std::string columns : {"", "--source-column source --target-column target"})
    expect_failure(1, "g.csv -o ./g.csv " + columns, "only some columns are read");
  EXPECT_EQ(contents("g.csv"), table);
}

TEST_F(bfs_command, sums_up_the_levels) {
  const outcome result = run("bfs --generate grid --random 2x3 --time");
  EXPECT_TRUE(
      result.out.starts_with("undirected graph with 7 edges\ndistance  vertices\n       0         1\n"
                             "       1         2\n       2         2\n       3         1\n"
                             "reached 6 of 6 vertices from 0, the furthest at distance 3, in "))
      << result.out;
  EXPECT_TRUE(has(result.err, "--source was not given, so it is 0"));
  EXPECT_TRUE(has(result.err, " build "));
  EXPECT_TRUE(has(output_of("bfs --generate grid --random 1x40"), "... and 8 more"));
}

TEST_F(bfs_command, generates_graphs) {
  EXPECT_EQ(report("--generate grid --random 10 --directed --source 4")["levels"].dump(), "[1,2,1]");
  EXPECT_EQ(report("--generate small_world --random 9 --edge-factor 2 --rewire 0")["levels"].dump(), "[1,4,4]");
  const json first = report("--random 1000");
  EXPECT_EQ(first["vertices"], 1024);
  EXPECT_GT(first["reached"], 512);
  EXPECT_NE(report("--random 1000 --seed 2")["distances"], first["distances"]);
  for (const char* family : {"rmat", "small_world", "grid"}) {
    EXPECT_EQ(report(fmt::format("--random 1 --generate {}", family))["levels"].dump(), "[1]");
  }
}

TEST_F(bfs_command, refuses_an_unknown_source_and_bad_flags) {
  put("gaps.txt", "3 9\n9 12\n");
  expect_failure(1, "gaps.txt --source 4 -o out.csv",
                 "gaps.txt: has no vertex 4; give --source one of its 3 ids, from 3 to 12 with gaps");
  expect_failure(1, "--random 8 --source 8", "has no vertex 8; give --source one of its 8 ids, from 0 to 7");
  expect_failure(2, "gaps.txt --source three", "--source is 'three'");
  expect_failure(2, "gaps.txt --directed --undirected", "give one of them");
  expect_failure(2, "gaps.txt --generate grid", "--generate is for generated input");
  expect_failure(2, "--random 4x4", "with --generate grid ROWSxCOLUMNS");
  expect_failure(2, "--random 0", "takes 1 to 1073741824 vertices");
  expect_failure(2, "--generate grid --random 1e10x1e10", "takes 1 to 2147483647 vertices");
  expect_failure(2, "--generate grid --edge-factor 3", "does not apply to a grid");
  expect_failure(2, "--rewire 0.5", "needs --generate small_world");
  expect_failure(1, "--random 2^30 --edge-factor 2^20", "out of memory");
  EXPECT_EQ(listing(), names{"gaps.txt"});
}

TEST_F(bfs_command, gives_the_published_levels) {
  if (data_folder().empty()) GTEST_SKIP() << "there is no data folder";
  expect_published_levels(test_device().starts_with("cuda") ? device_kind::cuda : device_kind::cpu);
}

TEST_F(bfs_command, gives_the_published_levels_on_the_simulator) {
  if (data_folder().empty() || !can_simulate()) GTEST_SKIP() << "it needs the data folder and the simulator";
  expect_published_levels(device_kind::sim);
}

}  // namespace
}  // namespace lanewise::tests
