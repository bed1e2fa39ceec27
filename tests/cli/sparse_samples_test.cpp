// Matrices and graphs as collections ship them, against what SciPy and NetworkX make of them.
#include <lanewise/graph.hpp>
#include <lanewise/spmv.hpp>
#include <lanewise/variants.hpp>

#include <nlohmann/json.hpp>

#include "cli/matrix_input.hpp"
#include "io/edge_list.hpp"
#include "io/matrix_market.hpp"
#include "patterns/spmv/rung_formats.hpp"
#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;

/// A matrix with its vector, and the product that it must give.
struct product {
  explicit product(const std::string& matrix_path, const std::string& y_path)
      : a(read(matrix_path)),
        x(context::cpu(), a.values.type(), {a.columns}),
        y(io::read_array(y_path, {.complex_numbers = true}).items),
        scale(a.rows) {
    for (std::int64_t column = 0; column < a.columns; ++column)
      io::set_value(x, column, 1.0 + static_cast<double>(column % 7));
    for (std::int64_t entry = 0; entry < a.values.size(); ++entry) {
      scale[io::index_at(a.row_indices, entry)] +=
          std::abs(io::value_at(a.values, entry) * io::value_at(x, io::index_at(a.column_indices, entry)));
    }
  }

  static io::matrix_entries read(const std::string& path) {
    io::input_file file(path);
    return io::read_matrix_market(file).entries;
  }

  /// Each row is judged by its own terms, so a few huge entries hide nothing.
  testing::AssertionResult matches(const array& found) const {
    if (found.extents() != y.extents() || found.type() != y.type())
      return testing::AssertionFailure() << "another shape or type";
    for (std::int64_t row = 0; row < a.rows; ++row) {
      if (std::abs(io::value_at(found, row) - io::value_at(y, row)) <= 1e-14 * scale[row]) continue;
      return testing::AssertionFailure() << "row " << row << " is " << io::item_text(found, row) << ", not "
                                         << io::item_text(y, row);
    }
    return testing::AssertionSuccess();
  }

  io::matrix_entries a;
  array x, y;
  std::vector<double> scale;
};

class sparse_samples : public in_shell {
 protected:
  void SetUp() override {
    in_shell::SetUp();
    if (data_.empty()) GTEST_SKIP() << "no sample data; set LANEWISE_DATA";
    expected_ = json::parse(std::ifstream(data_ / "expected.json"));
    ASSERT_FALSE(expected_.at("matrices").empty() || expected_.at("graphs").empty());
  }

  json info(const std::string& name) {
    return json::parse(shell(fmt::format("lanewise info --json '{}'", (data_ / name).string())).out);
  }

  /// Simulating a sort is slow, so there the CPU sorts the entries, and `tuned` gets only CSR.
  void multiply_in_every_way(const context& ctx) {
    const bool simulated = ctx.device().kind == device_kind::sim;
    const context sorter = simulated ? context::cpu() : ctx;
    for (const auto& [name, wanted] : expected_["matrices"].items()) {
      const product sample(data_ / name, data_ / wanted["y_file"]);
      const io::matrix_entries& a = sample.a;
      const auto listed = sparse_matrix::from_coo(sorter, a.rows, a.columns, a.row_indices.view(),
                                                  a.column_indices.view(), a.values.view());
      sparse_matrix sorted = convert_sparse(sorter, listed, sparse_format::csr);
      if (simulated) sorted = cli::copy_of(sorted, ctx);
      const array x = sample.x.copy_to(ctx);
      for (const sparse_format format : cli::sparse_formats) {
        const sparse_matrix matrix = convert_sparse(ctx, sorted, format);
        EXPECT_EQ(matrix.entries(), wanted["nnz"]) << name;
        for (const variant_info& rung : variants("spmv")) {
          const auto taken = patterns::spmv::format_for(rung.name).value_or(simulated ? sparse_format::csr : format);
          if (rung.device != ctx.device().kind || taken != format) continue;
          array y = cli::filled_vector(x.type(), a.rows, NAN).copy_to(ctx);
          spmv(ctx, matrix, x.view(), y.view(), {.variant = rung.name});
          EXPECT_TRUE(sample.matches(y.copy_to(context::cpu())))
              << name << ", " << name_of(format) << ", " << rung.name;
        }
      }
    }
  }

  const std::filesystem::path data_ = data_folder();
  json expected_;
};

TEST_F(sparse_samples, give_scipys_products_in_every_format_and_variant) {
  multiply_in_every_way(context::cpu());
  if (const context best = context::best(); best.device().kind == device_kind::cuda) multiply_in_every_way(best);
}

TEST_F(sparse_samples, give_them_on_the_simulator) {
  if (!can_simulate()) GTEST_SKIP() << "this build has no simulator";
  multiply_in_every_way(context::sim());
}

TEST_F(sparse_samples, give_them_from_the_command) {
  for (const auto& [name, wanted] : expected_["matrices"].items()) {
    SCOPED_TRACE(name);
    const json found = info(name);
    EXPECT_EQ(json({found["layout"], found["field"], found["symmetry"], found["shape"][0], found["shape"][1],
                    found["listed_entries"], found["entries"]}),
              json({wanted["format"], wanted["field"], wanted["symmetry"], wanted["rows"], wanted["cols"],
                    wanted["entries_in_file"], wanted["nnz"]}));
    const product sample(data_ / name, data_ / wanted["y_file"]);
    std::string x;
    for (std::int64_t column = 0; column < sample.a.columns; ++column) x += fmt::format("{}\n", 1 + column % 7);
    output_of(fmt::format("spmv '{}' --x - --check -o y.npy", (data_ / name).string()), x);
    EXPECT_TRUE(sample.matches(io::read_array(path("y.npy"), {.complex_numbers = true}).items));
  }
}

TEST_F(sparse_samples, have_networkxs_counts_of_vertices_and_edges) {
  for (const auto& [name, wanted] : expected_["graphs"].items()) {
    SCOPED_TRACE(name);
    const json found = info(name);
    EXPECT_EQ(json({found["vertices"], found["least_id"], found["greatest_id"], found["listed_edges"],
                    found["listed_loops"], found["direction"], found["notes"].size()}),
              json({wanted["vertices"], wanted["min_id"], wanted["max_id"], wanted["edge_lines"],
                    wanted["self_loop_lines"], wanted["natural"], 0}));
    io::input_file file(data_ / name);
    const io::edge_list edges = io::read_edge_list(file);
    for (const bool undirected : {false, true}) {
      const graph made =
          graph::from_edges(context::cpu(), edges.vertices.count, edges.sources, edges.targets, {undirected});
      EXPECT_EQ(made.edges(), wanted[undirected ? "undirected" : "directed"]["edges"]);
    }
  }
}

}  // namespace
}  // namespace lanewise::tests
