// The commands on sparse matrices.
#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;

const std::string general = "%%MatrixMarket matrix coordinate real general\n";

class sparse_commands : public in_shell {
 protected:
  void SetUp() override {
    in_shell::SetUp();
    put("a.mtx", general + "3 3 4\n3 1 1\n1 1 2\n3 1 3\n1 3 1\n");
    put("x.txt", "1 2 3");
  }

  json report(const std::string& arguments) { return json::parse(output_of(arguments + " --json")); }

  void expect_refusals(int status, std::initializer_list<std::pair<const char*, const char*>> cases) {
    for (const auto& [arguments, wanted] : cases) {
      const outcome result = run(fmt::format("{} -o out.mtx", arguments));
      EXPECT_EQ(result.status, status) << arguments;
      EXPECT_TRUE(has(result.err, wanted)) << arguments;
      EXPECT_FALSE(listing().contains("out.mtx"));
    }
  }
};

TEST_F(sparse_commands, multiply_by_ones_or_by_a_vector_of_any_format) {
  const outcome plain = run("spmv a.mtx --check");
  EXPECT_EQ(plain.out, "3.0 0.0 4.0\n");
  EXPECT_TRUE(has(plain.err, "x is all ones"));
  put("x.mtx", "%%MatrixMarket matrix array integer general\n3 1\n1\n2\n3\n");
  put("x.npy", npy_start("|u1", "(3, 1)") + "\1\2\3");
  put("x.csv", "name,x\na,1\nb,2\nc,3\n");
  for (const std::string x : {"x.txt", "x.mtx", "x.npy", "x.csv --column x"})
    EXPECT_EQ(output_of("spmv a.mtx --check --x " + x), "5.0 0.0 4.0\n");
  EXPECT_EQ(output_of("spmv <(gzip < a.mtx) --x -", "1 2 3"), "5.0 0.0 4.0\n");
  EXPECT_EQ(output_of("spmv - --x x.txt", "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n"),
            "-8.0 -8.0 8.0\n");
  put("dense.csv", "2,0,1\n0,0,0\n4,0,0\n");
  EXPECT_EQ(output_of("spmv dense.csv --x x.txt"), "5.0 0.0 4.0\n");
  EXPECT_EQ(output_of("spmv - --check", general + "2 0 0\n"), "0.0 0.0\n");
}

TEST_F(sparse_commands, read_dense_text_without_its_index) {
  for (const char* saved : {",a,b,c\n0,4,1,0\n1,1,3,0\n2,0,0,2\n", ",0,1,2\n0,4,1,0\n1,1,3,0\n2,0,0,2\n",
                            ",Unnamed: 0,a,b,c\n0,0,4,1,0\n1,1,1,3,0\n2,2,0,0,2\n", ",a,b,c\n,4,1,0\n,1,3,0\n,0,0,2\n",
                            "4 1 0\n1 3 0\n0 0 2\n"}) {
    put("dense.csv", saved);
    EXPECT_EQ(output_of("spmv dense.csv --x x.txt"), "6.0 7.0 6.0\n") << saved;
    EXPECT_EQ(output_of("spmv - --x x.txt", saved), "6.0 7.0 6.0\n") << saved;
  }
  for (const std::string sizes : {"3 3", "4 2", "1 3", "3 1"}) {
    put("b.mtx", general + sizes + " 1\n1 1 5\n");
    output_of("convert_sparse b.mtx -o b.txt");
    EXPECT_EQ(output_of("convert_sparse b.txt -o -"), contents("b.mtx"));
  }
  put("named.csv", "row,col,value\n0,0,4\n0,1,1\n1,1,3\n");
  put("bare.txt", "2 2 2\n1 1 4\n2 2 3\n");
  put("labels.csv", ",5,6\n5,1,0\n6,0,1\n");
  expect_refusals(1, {{"spmv named.csv", "by its header, it lists entries"},
                      {"spmv bare.txt", "looks like a list of entries"},
                      {"spmv labels.csv", "without the labels"}});
}

TEST_F(sparse_commands, scale_and_add_in_every_timed_run) {
  EXPECT_EQ(output_of("spmv a.mtx --alpha -1/2 --beta 10 --y x.txt --repeat 3 --check"), "8.5 20.0 28.0\n");
  EXPECT_EQ(output_of("spmv a.mtx --y x.txt"), "4.0 2.0 7.0\n");
  EXPECT_EQ(output_of("spmv a.mtx --y - --beta 0 --check", "nan nan nan"), "3.0 0.0 4.0\n");
  const json times = report("spmv a.mtx --time")["time"];
  EXPECT_TRUE(times.contains("convert_ms") && times.contains("plan_ms") && times.contains("compute_ms")) << times;
}

TEST_F(sparse_commands, are_complex_if_anything_is) {
  EXPECT_EQ(output_of("spmv a.mtx --x - --check", "1j 0 1"), "1.0+2.0j 0.0+0.0j 0.0+4.0j\n");
  EXPECT_EQ(report("spmv a.mtx --alpha -1+2j --check")["values"][2].dump(), R"({"im":8.0,"re":-4.0})");
  for (const auto& [flags, type] :
       {std::pair("", "f64"), {"--dtype f32", "f32"}, {"--dtype complex64", "c64"}, {"--dtype c128", "c128"}})
    EXPECT_EQ(report(fmt::format("spmv a.mtx --x x.txt --check {}", flags))["dtype"], type);
  for (const std::string name : {"y.npy", "y.mtx", "y.csv"}) {
    output_of("spmv a.mtx --alpha 1j -o " + name);
    EXPECT_EQ(loaded(name, {.complex_numbers = true}), "c128 (3,): 0.0+3.0j 0.0+0.0j 0.0+4.0j");
    EXPECT_EQ(json::parse(shell("lanewise info --json " + name).out)["dtype"], "c128");
    EXPECT_TRUE(has(run("reduce " + name).err, "which this command does not take"));
  }
  EXPECT_EQ(run("reduce --dtype c64").status, 2);
}

TEST_F(sparse_commands, multiply_in_the_format_that_is_asked_for) {
  for (const std::string format : {"coo", "csr", "csc", "ell", "hybrid", "jds"}) {
    const json found = report("spmv a.mtx --x x.txt --check --format " + format);
    EXPECT_EQ(json({found["format"], found["variant"], found["values"]}),
              json({format, test_device() == "cpu" ? "reference" : format, {5.0, 0.0, 4.0}}));
  }
  const json usual = report("spmv a.mtx --format auto");
  EXPECT_EQ(json({usual["variant"], usual["index_dtype"], usual["entries"]}), json({"tuned", "i32", 3}));
  const json wide = report("spmv a.mtx --format jds --variant tuned --index-dtype i64 --check");
  EXPECT_EQ(json({wide["format"], wide["variant"], wide["index_dtype"]}), json({"jds", "tuned", "i64"}));
  if (!can_simulate()) return;
  EXPECT_EQ(json::parse(shell("lanewise spmv a.mtx --device sim --format ell --json").out)["variant"], "ell");
  EXPECT_EQ(json::parse(shell("lanewise spmv a.mtx --device sim --variant jds --json").out)["format"], "jds");
  // The conversion's kernels are not what is inspected.
  EXPECT_EQ(json::parse(shell("lanewise inspect spmv a.mtx --format ell --json").out)["kernels"].size(), 1U);
}

TEST_F(sparse_commands, show_what_a_format_stores) {
  EXPECT_EQ(output_of("convert_sparse a.mtx --format ell --check"),
            "format       ell\n"
            "shape        3 x 3\n"
            "entries      3\n"
            "types        f64 values, i32 indices\n"
            "storage      72 bytes, 24.0 bytes an entry\n"
            "ELL width    2\n"
            "padding      3 of 6 slots\n"
            "ell_columns  0 -1 0\n"
            "             2 -1 -1\n"
            "ell_values   2.0 0.0 4.0\n"
            "             1.0 0.0 0.0\n");
  const json hybrid = report("convert_sparse a.mtx --format hybrid --ell-width 1 --transpose --check");
  const json& arrays = hybrid["arrays"];
  EXPECT_EQ(json({hybrid["padding"], arrays["ell_values"]["values"], arrays["values"]["values"]}).dump(),
            "[1,[2.0,0.0,1.0],[4.0]]");
  EXPECT_TRUE(has(output_of("convert_sparse --random 100x50 --check"), "offsets         i32, shape (101,)"));
  for (const std::string format : {"coo", "csr", "csc", "ell", "hybrid", "jds"}) {
    EXPECT_EQ(output_of("convert_sparse a.mtx -o - --format " + format), general + "3 3 3\n1 1 2\n1 3 1\n3 1 4\n");
    EXPECT_TRUE(has(output_of("convert_sparse - --check --format " + format, general + "0 0 0\n"), "0 x 0"));
  }
  output_of("convert_sparse a.mtx --transpose -o dense.npy");
  EXPECT_EQ(loaded("dense.npy"), "f64 (3, 3): 2.0 0.0 4.0 0.0 0.0 0.0 1.0 0.0 0.0");
}

TEST_F(sparse_commands, refuse_bad_data_with_the_line_or_the_sizes) {
  put("outside.mtx", general + "2 3 1\n1 4 1\n");
  put("short.mtx", general + "3 3 5\n1 1 1\n");
  put("wide.mtx", general + "3 4 1\n1 1 1e300\n");
  put("complex.mtx", "%%MatrixMarket matrix array complex general\n1 1\n1 2\n");
  put("triples.txt", "1 1 2\n2 2 3\n");
  put("huge.mtx", general + "9999999999999 9999999999999 1\n1 1 1\n");
  std::string one_full_row = general + "2000000 100000 100000\n";
  for (int column = 1; column <= 100000; ++column) one_full_row += fmt::format("1 {} 1\n", column);
  put("full_row.mtx", one_full_row);
  ASSERT_EQ(shell("tar -czf a.tar.gz a.mtx").status, 0);
  expect_refusals(
      1, {{"spmv outside.mtx", "outside.mtx:3: column 4 is out of range: the matrix is 2 x 3"},
          {"convert_sparse short.mtx", "promises 5 entries of a 3 x 3 matrix, but the file has 1"},
          {"spmv wide.mtx --x x.txt", "x.txt: has 3 items, but the matrix is 3 x 4; --x needs 4, one for each column"},
          {"spmv --random 4x3 --y x.txt", "--y needs 4, one for each row"},
          {"spmv a.mtx --x triples.txt", "has shape (2, 3), but the matrix is 3 x 3"},
          {"spmv wide.mtx --dtype f32", "holds 1e+300, which does not fit f32"},
          {"spmv complex.mtx --dtype f64", "holds complex numbers, but --dtype is f64"},
          {"spmv triples.txt", "triples.txt: looks like a list of entries"},
          {"spmv a.tar.gz", "is a tar archive; unpack it"},
          {"spmv huge.mtx", "9999999999999 x 9999999999999"},
          {"spmv full_row.mtx --format ell", "100000"}});
}

TEST_F(sparse_commands, refuse_flags_that_contradict_each_other) {
  expect_refusals(2, {{"spmv a.mtx --format ell --variant csr", "--format is ell, but variant 'csr' multiplies in csr"},
                      {"spmv a.mtx --beta 2", "--beta needs a vector"},
                      {"spmv a.mtx --alpha 1j --dtype f32", "--alpha or --beta is complex"},
                      {"spmv a.mtx --alpha nanj", "give a finite number"},
                      {"spmv a.mtx --dtype i32", "choose from f32, f64, c64, c128"},
                      {"spmv a.mtx --column 1", "are for a vector's file"},
                      {"spmv --random 2x2x2", "ROWSxCOLUMNS"},
                      {"convert_sparse a.mtx --ell-width 2", "--ell-width is for a hybrid"}});
}

TEST_F(sparse_commands, info_tells_matrices_graphs_and_tables_apart) {
  put("s.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n1 1\n3 1\n");
  put("snap.txt", "# Undirected graph\n10 30\n30 30\n");
  put("named.csv", "weight,source,target\n0.5,1,2\n");
  put("ranges.csv", "from,to\n0.5,1.5\n1,2\n");
  put("pairs.txt", "1 2\n2 3\n");
  const auto facts = [&](const std::string& arguments, std::initializer_list<const char*> keys) {
    const json found = json::parse(shell("lanewise info --json " + arguments).out);
    json values;
    for (const char* key : keys) values.push_back(found.at(key));
    return values.dump();
  };
  EXPECT_EQ(facts("s.mtx", {"format", "field", "symmetry", "shape", "listed_entries", "entries"}),
            R"(["Matrix Market","pattern","symmetric",[4,4],2,3])");
  EXPECT_EQ(
      facts("snap.txt", {"format", "direction", "vertices", "least_id", "greatest_id", "listed_edges", "listed_loops"}),
      R"(["SNAP","undirected",2,10,30,2,1])");
  for (const char* graph : {"named.csv", "pairs.txt --graph"}) EXPECT_EQ(facts(graph, {"format"}), R"(["edge list"])");
  for (const char* table : {"named.csv --column weight", "ranges.csv", "pairs.txt"})
    EXPECT_EQ(facts(table, {"format"}), R"(["text"])");
}

}  // namespace
}  // namespace lanewise::tests
