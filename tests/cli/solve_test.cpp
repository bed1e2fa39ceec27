#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace lanewise::tests {
namespace {

using nlohmann::json;

class solve_command : public in_shell {
 protected:
  void put_matrix(const std::string& kind, const std::string& lines) {
    put("a.mtx", fmt::format("%%MatrixMarket matrix coordinate {}\n{}", kind, lines));
  }

  /// The report of a solve that does not converge, whose message has those words.
  json failure(const std::string& arguments, const std::string& words) {
    const outcome result = run("solve --check --json " + arguments);
    EXPECT_EQ(result.status, 1) << arguments;
    EXPECT_TRUE(has(result.err, words));
    EXPECT_TRUE(has(result.err, "check passed"));
    json report = json::parse(result.out);
    EXPECT_EQ(report["converged"], false);
    return report;
  }
};

TEST_F(solve_command, solves_and_reports) {
  put_matrix("real symmetric", "2 2 3\n1 1 4\n2 1 1\n2 2 3\n");
  json report = json::parse(output_of("solve a.mtx --b - --check --json", "6\n7\n"));
  EXPECT_EQ(json({report["command"], report["status"], report["iterations"], report["dtype"], report["tolerance"]}),
            json({"solve", "converged", 2, "f64", 1e-8}));
  EXPECT_NEAR(report["values"][0], 1, 1e-12);
  EXPECT_NEAR(report["values"][1], 2, 1e-12);

  put_matrix("real general", "2 2 2\n1 1 4\n2 2 0.5\n");
  const outcome plain = run("solve a.mtx --jacobi");
  EXPECT_EQ(plain.out, "0.25 2.0\n");
  EXPECT_TRUE(has(plain.err, "every item of b is 1"));
  EXPECT_TRUE(has(plain.err, "converged after 1 iteration, with a relative residual of 0\n"));
}

TEST_F(solve_command, takes_a_hermitian_matrix) {
  put_matrix("complex hermitian", "2 2 3\n1 1 2 0\n2 1 0 1\n2 2 2 0\n");
  json report = json::parse(output_of("solve a.mtx --check --json"));
  EXPECT_NEAR(report["values"][0]["re"], 2.0 / 3, 1e-12);
  EXPECT_NEAR(report["values"][0]["im"], 1.0 / 3, 1e-12);
}

TEST_F(solve_command, gives_the_cause_and_writes_nothing_when_it_has_not_converged) {
  put("x.txt", "kept\n");
  EXPECT_EQ(failure("--random 1000 --max-iterations 3 -o x.txt", "larger --max-iterations")["iterations"], 3);
  EXPECT_EQ(failure("--random 1000 --dtype f32 --tolerance 1e-12", "--dtype f64")["status"], "stalled");
  put_matrix("real general", "1 1 1\n1 1 -2\n");
  EXPECT_EQ(failure("a.mtx -o x.txt", "Nothing was written")["status"], "not_positive_definite");
  EXPECT_EQ(shell("cat x.txt").out, "kept\n");
  EXPECT_EQ(run("solve a.mtx").out, "");
}

TEST_F(solve_command, refuses_with_the_sizes) {
  put_matrix("real general", "2 2 1\n1 1 1\n");
  const outcome long_b = run("solve a.mtx --b -", "1 2 3\n");
  EXPECT_EQ(long_b.status, 1);
  EXPECT_TRUE(has(long_b.err, "2 x 2"));
  put_matrix("real general", "2 3 1\n1 1 1\n");
  const outcome wide = run("solve a.mtx");
  EXPECT_EQ(wide.status, 1);
  EXPECT_TRUE(has(wide.err, "2 x 3; it must be square"));
  for (const char* flags : {"--random 3x4", "--tolerance -1", "--tolerance nan", "--max-iterations -1"})
    EXPECT_EQ(run(fmt::format("solve {}", flags)).status, 2) << flags;
}

TEST_F(solve_command, answers_to_its_patterns_name) {
  EXPECT_TRUE(has(shell("lanewise list solve").out, "conjugate_gradient\n"));
  EXPECT_EQ(output_of("solve --random 7"), output_of("conjugate-gradient --random 7"));
  if (!can_simulate()) return;
  EXPECT_EQ(shell("lanewise inspect solve --random 8").status, 0);
  const outcome cut_short = shell("lanewise inspect solve --random 27 --max-iterations 1");
  EXPECT_EQ(cut_short.status, 1);
  EXPECT_TRUE(has(cut_short.out, "chore_kernel"));
  EXPECT_TRUE(has(cut_short.err, "not converged after 1 iteration"));
}

TEST_F(solve_command, gives_each_downloaded_matrix_its_verdict) {
  if (data_folder().empty()) GTEST_SKIP() << "there is no data folder";
  const auto path = [](const char* name) { return (data_folder() / "matrices" / name).string() + ".mtx"; };
  // The counts are those of scipy.sparse.linalg.cg 1.18.
  for (const auto& [flags, iterations] : {std::pair{"", 2596}, {"--jacobi", 1043}}) {
    json report = json::parse(output_of(fmt::format("solve {} {} --check --json", path("1138_bus"), flags)));
    EXPECT_NEAR(report["iterations"], iterations, 0.1 * iterations);
    EXPECT_LE(report["residual"], 1e-8);
  }
  for (const char* name : {"west0067_jumbled", "bips98_606", "skew_int32"})
    EXPECT_EQ(failure(path(name), "is not symmetric")["status"], "not_symmetric");
  EXPECT_EQ(failure(path("young1c"), "is not Hermitian")["status"], "not_symmetric");
  EXPECT_EQ(failure(path("bcspwr10"), "is not positive definite")["status"], "not_positive_definite");
  EXPECT_TRUE(has(run("solve " + path("ash219")).err, "219 x 85"));
}

}  // namespace
}  // namespace lanewise::tests
