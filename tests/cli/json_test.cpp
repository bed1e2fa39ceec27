#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;

class json_output : public in_shell {
 protected:
  json report(const std::string& arguments, std::string_view input = "") {
    return json::parse(output_of(arguments + " --json", input));
  }
};

TEST_F(json_output, keeps_every_number) {
  EXPECT_EQ(report("reduce -", "18446744073709551614 1")["value"].dump(), "18446744073709551615");
  EXPECT_EQ(report("scan -", "-9223372036854775807 -1")["last"].dump(), "-9223372036854775808");
  EXPECT_EQ(report("scan -", "0.1 inf -inf")["values"].dump(), R"([0.1,"inf","nan"])");
}

TEST_F(json_output, survives_any_file_name) {
  put("a\"\\\n\xFF.txt", "1");
  EXPECT_EQ(report("reduce a*.txt")["input"]["path"], "a\"\\\n\uFFFD.txt");
}

TEST_F(json_output, has_the_result_the_check_and_the_times) {
  json parts = report("partition - --partitions 4 --start-bit 1 --check --repeat 3 -o a.npy", "13 2 7 4 9 6 0 15");
  EXPECT_EQ(parts["offsets"].dump(), "[0,2,3,5,8]");
  EXPECT_EQ(parts["check"].dump(), R"({"passed":true,"worst_error":0.0})");
  EXPECT_EQ(parts["outputs"].dump(), R"(["a.npy"])");
  EXPECT_EQ(parts["time"]["repeat"], 3);
  for (const char* stage : {"read_ms", "copy_in_ms", "compute_ms", "copy_out_ms", "write_ms"}) {
    EXPECT_TRUE(parts["time"][stage].is_number()) << stage;
  }
  json bins = report("histogram - --bins 4 --range 0 4", "0 1 2 3 4 nan");
  EXPECT_EQ(bins["counts"].dump(), "[1,1,1,2]");
  EXPECT_EQ(bins["edges"].dump(), "[0.0,1.0,2.0,3.0,4.0]");
  EXPECT_EQ(bins["nan"], 1);
}

TEST_F(json_output, describes_files_variants_and_devices) {
  put("a.csv", "x;y\n1,5;2\n");
  json file = json::parse(shell("lanewise info a.csv --json").out);
  EXPECT_EQ(
      json({file["format"], file["dtype"], file["shape"], file["delimiter"], file["decimal"], file["columns"]}).dump(),
      R"(["text","f64",[1,2],"semicolon","comma",["x","y"]])");
  EXPECT_EQ(json::parse(shell("lanewise list --json").out)["patterns"]["scan"][0]["name"], "reference");
  EXPECT_EQ(json::parse(shell("lanewise devices --json").out)["devices"][0]["device"], "cpu");
}

TEST_F(json_output, files_saved_by_numpy_give_its_answers) {
  const std::filesystem::path data = data_folder();
  if (data.empty()) GTEST_SKIP() << "no sample data; set LANEWISE_DATA";
  const json files = json::parse(std::ifstream(data / "expected.json")).at("npy");
  ASSERT_FALSE(files.empty());
  for (const auto& [name, expected] : files.items()) {
    SCOPED_TRACE(name);
    std::filesystem::remove(path("a.npy"));
    std::filesystem::create_symlink(data / name, path("a.npy"));
    const std::string type = expected["dtype"];
    if (type[1] == 'V' || type[1] == 'c') {
      const outcome result = run("reduce a.npy");
      EXPECT_EQ(result.status, 1);
      EXPECT_TRUE(has(result.err, type[1] == 'V' ? "record array" : "complex"));
      continue;
    }
    json found = report(type[1] == 'f' ? "reduce a.npy --check --out-dtype f64" : "reduce a.npy --check");
    EXPECT_EQ(found["input"]["shape"], expected["shape"]);
    if (type[1] == 'f') {
      EXPECT_NEAR(found["value"], expected["sum"], 1e-14 * std::abs(expected["sum"].get<double>()));
    } else {
      EXPECT_EQ(found["value"].dump(), expected["sum"].dump());
    }
    const array items = io::read_array(path("a.npy")).items;
    std::int64_t index = 0;
    for (const json& item : expected["head_c_order"]) {
      EXPECT_EQ(
          items.type() == dtype::f32 ? json(items.items<float>()[index]) : json::parse(io::item_text(items, index)),
          item);
      ++index;
    }
  }
}

}  // namespace
}  // namespace lanewise::tests
