#include "io/edge_list.hpp"

#include "folder.hpp"

namespace lanewise::tests {
namespace {

class edge_list : public in_folder {
 protected:
  using examples = std::initializer_list<std::pair<std::string, std::string>>;

  io::edge_list parsed(std::string_view bytes, const io::edge_options& options = {}) {
    io::input_file file(put("g", bytes));
    return io::read_edge_list(file, options);
  }

  /// The edges in the file's own ids, as in "3>7 7>10", or else the message that refuses it.
  std::string read(std::string_view bytes, const io::edge_options& options = {}) try {
    const io::edge_list graph = parsed(bytes, options);
    std::string text;
    for (std::size_t edge = 0; edge < graph.sources.size(); ++edge) {
      text += fmt::format("{}{}>{}", edge > 0 ? " " : "", graph.vertices.id_of(graph.sources[edge]),
                          graph.vertices.id_of(graph.targets[edge]));
    }
    return text;
  } catch (const std::runtime_error& failure) {
    return failure.what();
  }

  /// "SNAP directed 3", with the number of vertices.
  std::string kind(std::string_view bytes) {
    const io::edge_list graph = parsed(bytes);
    return fmt::format("{} {} {}", graph.format, name_of(graph.stated), graph.vertices.count);
  }

  void expect_refused(examples all) {
    for (const auto& [text, wanted] : all) EXPECT_TRUE(has(read(text), "/g" + wanted)) << text;
  }
};

TEST_F(edge_list, reads_one_graph_however_it_was_saved) {
  for (const char* saved : {
           "3 7\n7 1000\n1000 3\n",
           "3\t7\r\n7 1000\r\n  1000 \t 3",
           "3,7\r7, 1000\r1000 ,3\r",
           "\uFEFF3;7;0,5\n7;1000;1,5\n1000;3;2\n",
           "# Directed graph: g\n# Nodes: 3 Edges: 3\n# FromNodeId\tToNodeId\n3\t7\n\n# more\n7\t1000 # why\n1000\t3\n",
           "% asym posweighted\n% 3 3 3\n3 7  1.5 1200000000\n7 1000  2 1200000001\n1000 3  1e3 1200000002\n",
           "3 7 {}\n7 1000 {'weight': 2, 'on': 3}\n1000 3 {'weight': 1, 'on': 4}\n",
           "3.0 7.0\n7.000000000000000000e+00 1.000000000000000000e+03\n1e+03 +3\n",
           "source,target\n3,7\n7,1000\n,\n1000,3\n",
           "Who voted, 2008\n\nvoter,candidate,year\n3,7,1\n7,1000,1\n1000,3,1\n",
           "My graph\nfrom to\n3 7\n7 1000\n1000 3\n",
           "weight,Target,Source\n1,7,3\n2,1000,7\n,3,1000\n",
           "label,src_id,when,dst_id\n\"a, \"\"b\"\"\",3,,7\n\"two\n1,2,3,4\",7,x,1000\nItem #3,1000,\"x\n\",3\n",
           "\"from\",\"to\"\n\"3\",\"7\"\n\"7\",\"1,000\"\n\"1000\",\"3\"\n",
           ",a,b\n0,3,7\n1,7,1000\n2,1000,3\n",
           ",0,1\n0,3,7\n1,7,1000\n2,1000,3\n",
           ",0,1,2\n0,3,7,1\n1,7,1000,1\n2,1000,3,1\n",
           "Unnamed: 0,a,b\n0,3,7\n1,7,1000\n2,1000,3\n",
           "Unnamed: 0,0,1\n0,3,7\n1,7,1000\n2,1000,3\n",
           ",Unnamed: 0.1,Unnamed: 0,a,b\n0,0,0,3,7\n1,1,1,7,1000\n2,2,2,1000,3\n",
           ",,\n,3,7\n,7,1000\n,1000,3\n",
           "Edge name\tTarget Node\tSource Node\nan edge\t7\t3\n\t1000\t7\nx\t3\t1000\n",
           "# target source\n7 3\n1000 7\n3 1000\n",
           "p,q,w\n3,7,1\n7,1000,1\n1000,3,1\n",
           "c a graph\np sp 1000 3\nc\na 3 7 5\na 7 1000 -1\n\nc stray\na 1000 3 2\n",
           "P EDGE 1000 3\r\nE 3 7\r\ne\t7\t1000\r\ne 1000 3",
           "p max 1000 3\nn 3 s\nn 7 t\na 3 7 5\na 7 1000 1\na 1000 3 2\n",
           "p tw 1000 3\n3 7\n7 1000\n1000 3\n",
           "%%MatrixMarket matrix coordinate real general\n1000 1000 3\n3 7 0\n7 1000 2\n1000 3 1\n",
       }) {
    EXPECT_EQ(read(saved), "3>7 7>1000 1000>3") << saved;
  }
}

TEST_F(edge_list, takes_the_columns_that_it_is_given) {
  EXPECT_EQ(read("id,a,b\n1,3,7\n", {"B", "a"}), "7>3");
  EXPECT_EQ(read("1 3 7\n2 4 8 9 9\n", {"1", "2"}), "3>7 4>8");
  EXPECT_EQ(read("2\n1\n0 1\n", {.skip_rows = 2}), "0>1");
  EXPECT_TRUE(has(read("id,a,b\n1,3,7\n", {"a", "c"}),
                  "has no column 'c'; give an index from 0 to 2 or one of 'id', 'a', 'b'"));
  EXPECT_TRUE(has(read("a,b\n3,7\n", {"a", "0"}), "both name column 0"));
  EXPECT_TRUE(has(read("p sp 1 0\n", {"0", "1"}), "has no columns to choose"));
}

TEST_F(edge_list, reports_the_direction_that_the_file_states) {
  EXPECT_EQ(kind("1 5\n"), "edge list unstated 2");
  EXPECT_EQ(kind("# Directed graph (each unordered pair of nodes is saved once)\n1 5\n"), "SNAP directed 2");
  EXPECT_EQ(kind("# Undirected graph: g\n# Directed edges were joined\n1 5\n"), "SNAP undirected 2");
  EXPECT_EQ(kind("% sym unweighted\n1 5\n"), "KONECT undirected 2");
  EXPECT_EQ(kind("%asym positive\n1 5\n"), "KONECT directed 2");
  EXPECT_EQ(kind("p sp 9 1\na 1 5 1\n"), "DIMACS directed 9");
  EXPECT_EQ(kind("p edge 9 0\n"), "DIMACS undirected 9");
  EXPECT_EQ(kind("%%MatrixMarket matrix coordinate pattern general\n9 9 1\n5 1\n"), "Matrix Market directed 9");
  EXPECT_EQ(kind("%%MatrixMarket matrix coordinate pattern symmetric\n9 9 1\n5 1\n"), "Matrix Market undirected 9");
  EXPECT_EQ(read("%%MatrixMarket matrix coordinate pattern symmetric\n9 9 2\n5 1\n2 2\n"), "5>1 1>5 2>2");
  EXPECT_EQ(read("%%MatrixMarket matrix array real general\n2 2\n0\n3\n0\n0\n"), "2>1");
}

TEST_F(edge_list, follows_the_type_column_of_gephi) {
  const std::string start = "Source,Target,Type,Id\n1,2,Undirected,0\n";
  EXPECT_EQ(kind(start + "3,2,undirected,1\n"), "edge list undirected 3");
  EXPECT_EQ(kind("Source,Target,Type\n1,2,Directed\n"), "edge list directed 2");
  EXPECT_EQ(kind("Source,Target,Type\n1,2,friend\n"), "edge list unstated 2");
  EXPECT_EQ(kind(start + "3,2,Directed,1\n"), "edge list directed 3");
  EXPECT_EQ(read(start + "3,2,Directed,1\n"), "1>2 3>2 2>1");
  EXPECT_TRUE(has(read(start + "3,2,Both,1\n"), ":3: 'Both' in column 2 is no direction"));
}

TEST_F(edge_list, reads_pairs_from_npy) {
  EXPECT_EQ(read(npy_start("|u1", "(2, 2)") + "\3\7\7\5"), "3>7 7>5");
  EXPECT_EQ(read(npy_start("|i1", "(3, 2)", true) + "\1\2\3\4\5\6"), "1>4 2>5 3>6");
  expect_refused({{npy_start("|i1", "(2, 2)") + "\1\2\3\xFF", ": -1 in row 1 is not a vertex id"},
                  {npy_start("|u1", "(1, 3)") + "\1\2\3", ": holds u8 of shape (1, 3); give edges as integers"}});
}

TEST_F(edge_list, refuses_other_forms_of_a_graph) {
  for (const char* matrix : {"0,1,0\n1,0,1\n0,1,0\n", "4.0 1.0 0.0\n1.0 3.0 0.0\n0.0 0.0 2.0\n",
                             "0 2 3\n2 0 4\n3 4 0\n", ",0,1,2\n0,0,1,0\n1,1,0,1\n2,0,1,0\n",
                             ";1;2;3\n1;0;1;0\n2;1;0;1\n3;0;1;0\n", ",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n"})
    EXPECT_TRUE(has(read(matrix), "looks like an adjacency matrix of 3 x 3")) << matrix;
  std::string wide;
  for (int place = 0; place < 400 * 400; ++place) wide += place % 400 == 399 ? "1\n" : "0 ";
  EXPECT_TRUE(has(read(wide), "adjacency matrix of 400 x 400"));
  EXPECT_EQ(read("0 1 2\n1 2 3\n2 3 4\n"), "0>1 1>2 2>3");
  EXPECT_EQ(read("0,1,0\n1,0,1\n0,1,0\n", {"0", "1"}), "0>1 1>0 0>1");
  expect_refused({{"#a.py\n# GMT Mon Jan  1\n# \n1 2 3\n", ": is a list of neighbours"},
                  {"1 2 3\n2 3\n3\n", ":1: line 1 has 3 numbers and line 3 has 1, as in a list of neighbours"}});
  io::input_file named(put("g.adjlist", "1 2 3\n2 4 5\n"));
  EXPECT_THROW(io::read_edge_list(named), std::runtime_error);
}

TEST_F(edge_list, names_the_columns_that_it_passes_over) {
  std::string late;
  for (int row = 0; row < 1000; ++row) late += "1 2\n";
  for (const auto& [text, wanted] : examples{
           {"1 2 3\n2 4 5\n", "passed over: column 2"},
           {"Unnamed: 0,a,b,w\n0,3,7,1\n", "passed over: column 0 (an index), column 3 ('w')"},
           {"0,10,20\n1,20,30\n", "give --source-column 1 --target-column 2"},
           {late + "1 2 3\n", "line 1001 has more than two ids"},
       }) {
    EXPECT_TRUE(has(parsed(text).notes.at(parsed(text).notes.size() - 1), wanted));
  }
  EXPECT_TRUE(parsed("% sym positive\n1 2 3\n").notes.empty());
}

TEST_F(edge_list, keeps_the_sides_of_a_bipartite_graph_apart) {
  EXPECT_EQ(read("% bip unweighted\n1 1\n2 1\n2 3\n"), "1>3 2>3 2>5");
  EXPECT_EQ(read("% bip unweighted\n% 1 10 4\n1 1\n"), "1>11");
  EXPECT_TRUE(has(parsed("% bip unweighted\n2 1\n").notes.at(0), "is vertex 2 + N"));
  EXPECT_EQ(kind("% bip unweighted\n1 1\n"), "KONECT undirected 2");
}

TEST_F(edge_list, numbers_ids_of_any_size_in_their_order) {
  // Without gaps, with gaps, far apart, and over all 64 bits.
  for (const std::uint64_t step : {std::uint64_t{1}, std::uint64_t{7}, std::uint64_t{1} << 32, UINT64_MAX / 999}) {
    const std::uint64_t first = UINT64_MAX - 999 * step;
    std::string text;
    std::vector<std::int32_t> sources, targets;
    for (int edge = 0; edge < 3000; ++edge) {
      sources.push_back(edge * 7 % 1000);
      targets.push_back(edge * edge % 997);
      text += fmt::format("{} {}\n", first + step * sources.back(), first + step * targets.back());
    }
    const io::edge_list graph = parsed(text);
    ASSERT_EQ(graph.vertices.count, 1000);
    EXPECT_EQ(graph.vertices.listed.empty(), step == 1);
    EXPECT_EQ(graph.sources, sources);
    EXPECT_EQ(graph.targets, targets);
    for (std::int32_t vertex = 0; vertex < 1000; ++vertex) {
      const std::uint64_t id = first + step * vertex;
      ASSERT_EQ(graph.vertices.id_of(vertex), id);
      ASSERT_EQ(graph.vertices.vertex_of(id), vertex);
      ASSERT_EQ(graph.vertices.vertex_of(id - 1).has_value(), step == 1 && vertex > 0);
    }
  }
  EXPECT_EQ(parsed("1 2\n").vertices.vertex_of(3), std::nullopt);
  EXPECT_EQ(parsed("1 5\n").vertices.vertex_of(6), std::nullopt);
}

TEST_F(edge_list, says_what_may_be_a_misreading) {
  for (const auto& [text, wanted] : examples{
           {"# Nodes: 9 Edges: 5\n1 2\n", "promise 5 edges, but it has 1"},
           {"% sym unweighted\n% 5 9 9\n1 2\n", "promise 5 edges, but it has 1"},
           {"3 2\n1 2\n2 3\n", "if it counts the vertices and the edges, give --skip-rows 1"},
           {"1 2\n2 3", "its last number is cut short"},
           {"p edge 30 1\ne 1 2", "its last number is cut short"},
           {"1 2\n2 3 4\n", "only the first two of each are read"},
           {"alice bob\n1 2\n", "line 1 is passed as a title or header"},
           {"w,to,from\n1,2,3\n", "from column 2 ('from') to column 1 ('to')"},
       }) {
    EXPECT_TRUE(has(parsed(text).notes.at(0), wanted)) << text;
  }
  EXPECT_TRUE(parsed("# Nodes: 2 Edges: 1\n1 2\n").notes.empty());
}

TEST_F(edge_list, refuses_what_is_no_id_with_the_line) {
  expect_refused({
      {"1 2\n\n# c\n2 bob\n", ":4: 'bob' in column 1 is not a vertex id"},
      {"alice bob\nbob carol\n", ":1: 'alice' in column 0 is not a vertex id"},
      {"alice bob\nbob carol\n1 2\n", ":2: 'bob' in column 0 is not a vertex id"},
      {"source,target\nalice,bob\n1,2\n", ":2: 'alice' in column 0"},
      {"source,target,weight\nalice,bob,1\n", ":2: 'alice' in column 0"},
      {"source,target,note\n1,2,\"a\nb\"\n#N/A,3,\n", ":4: '#N/A' in column 0"},
      {"#N/A 1\n1 2\n", ":1: has no vertex in column 0"},
      {"1 x\n1 2\n", ":1: 'x' in column 1"},
      {"1 2\n-1 2\n", ":2: '-1' in column 0"},
      {"1 2\n1 2.5\n", ":2: '2.5' in column 1"},
      {"1 2\n1 18446744073709551616\n", ":2: '18446744073709551616' in column 1"},
      {"1,2\n1,1.23457E+11\n", ":2: '1.23457E+11' has lost digits"},
      {"1;2\n1;1.000\n", ":2: '1.000' is ambiguous"},
      {"1 2\n1 2\n3,100 4\n5 6,7\n", ":4: '6,7' in column 1"},
      {"from\tto\n1,000\t2,000\n2,000\t3,000\n", ":2: '1,000' is ambiguous"},
      {"1,000 2,000\n", ":1: '1,000' is ambiguous"},
      {",5,6\n0,1,2\n", ":1: has no vertex in column 0; fill it in, or if this is a header over an index"},
      {"1 2\n3", ":2: has no vertex in column 1"},
      {"1,2\n,3\n", ":2: has no vertex in column 0"},
      {"", ": has no edges"},
      {"source,target\n", ": has no edges"},
      {"id,a,b\n1,2,3\n", ":1: it is unclear whether edges lead from column 0 ('id')"},
      {"target,a\n1,2\n", ":1: it is unclear"},
      {"\"from\" \"to\"\n\"1\" 5 6\n\"2\" 6 7\n", ":2: has 3 cells under a header of 2 names"},
      {"1 2 3 4 5\n2 3\n", ":1: line 1 has 5 numbers and line 2 has 2, as in a list of neighbours"},
  });
}

TEST_F(edge_list, refuses_what_contradicts_its_header) {
  expect_refused({
      {"p sp 3 1\na 1 4 1\n", ":2: vertex 4 is out of range: by line 1, the vertices run from 1 to 3"},
      {"p sp 3 1\na 0 1 1\n", ":2: vertex 0 is out of range"},
      {"p sp 3 1\na 1", ":2: a vertex is missing"},
      {"c\np sp 3 2\na 1 2 1\n", ":2: the header promises 2 edges, but the file has 1"},
      {"p edge 3 1\ne 1 2\ne 1 3\ne 2 3\n", ":3: the header promises 1 edge, but the file has 3"},
      {"p sp 3 99999999999999\na 1 2 1\n", ":1: the header promises 99999999999999 edges, but the file has 1"},
      {"p sp 3000000000 0\n", ":1: has 3000000000 vertices, past the limit of 2147483647"},
      {"p sp 3 1\ne 1 2\n", ":2: is neither an edge nor a comment"},
      {"c x\na 1 2 3\n", ":2: is not the header of a DIMACS graph"},
      {"p aux sp co 2\nv 1 0 0\n", ":1: is not the header of a DIMACS graph"},
      {"%%MatrixMarket matrix coordinate pattern general\n2 3 0\n", ": is a matrix of 2 x 3"},
  });
}

}  // namespace
}  // namespace lanewise::tests
