#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cli/command.hpp"
#include "cli/matrix_input.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"
#include "patterns/conjugate_gradient/defaults.hpp"
#include "workloads/check_conjugate_gradient.hpp"
#include "workloads/matrices.hpp"

namespace lanewise::cli {
namespace {

namespace defaults = patterns::conjugate_gradient;

/// The greatest divisor of `count` that is at most `most` and 2^16, or 1.
std::int64_t divisor_below(std::int64_t count, double most) {
  std::int64_t divisor = std::clamp<std::int64_t>(std::llround(most), 1, 1 << 16);  // So that a vast prime is quick.
  while (count % divisor != 0) --divisor;
  return divisor;
}

/// On a grid with that many cells that is near to a cube.
sparse_matrix laplacian_of(std::int64_t rows, std::int64_t columns, dtype type, std::uint64_t /*seed*/) {
  if (rows != columns)
    throw usage_error("--random is {}x{}; the matrix must be square, so give one number", rows, columns);
  const std::int64_t depth = divisor_below(rows, std::cbrt(rows));
  const std::int64_t height = divisor_below(rows / depth, std::sqrt(rows / depth));
  const dtype index = rows > std::numeric_limits<std::int32_t>::max() / 7 ? dtype::i64 : dtype::i32;
  return workloads::laplacian({depth, height, rows / depth / height}, 7, {type, index}).on(context::cpu());
}

class solve_command final : public computing_command {
 public:
  solve_command()
      : computing_command("solve", "Solve a x = b by conjugate gradient, for a symmetric positive definite matrix",
                          "--random 8000 --tolerance 1e-10 --jacobi --check") {
    alias = "conjugate_gradient";
  }

  void declare(options& arguments) override {
    arguments.add("--tolerance", "T", "Stop when |b - a x| is at most T |b| (default 1e-8, or 1e-5 for f32 and c64)", 1,
                  [this](const options::words& given) {
                    const double tolerance = options::parse_fraction("--tolerance", given[0]);
                    if (tolerance < 0) throw usage_error("--tolerance is {}; give 0 or more", given[0]);
                    options_.tolerance = tolerance;
                  });
    arguments.integer("--max-iterations", "N", "Give up after these (default: ten times the rows)",
                      options_.max_iterations, 0, std::numeric_limits<std::int64_t>::max());
    arguments.flag("--jacobi", "Precondition with the diagonal, which helps if its items differ in size",
                   options_.jacobi);
    input_.declare(arguments, flags_);
  }

  void run() override {
    job work(alias, flags_);
    io::output_file* file = work.claim_output("-o", flags_.output, ".mtx");
    matrix_operands given = input_.read(work, flags_, laplacian_of, 512);
    const sparse_matrix& host = given.matrix;
    if (host.rows() != host.columns()) {
      throw value_error(fmt::format("the matrix is {} x {}; it must be square", host.rows(), host.columns()));
    }
    const dtype type = host.value_type();
    std::optional<array>& from_file = given.vectors[0];
    if (!from_file) work.note("--b was not given, so every item of b is 1");
    const array b = from_file ? std::move(*from_file) : filled_vector(type, host.rows(), 1);
    tolerance_ = defaults::tolerance_of(options_, type);
    limit_ = defaults::max_iterations_of(options_, host.rows());

    const sparse_matrix a = input_.place(work, host);
    work.prepare("plan", [&] { plan_spmv(work.device(), a); });
    array x(context::cpu(), type, {host.rows()});
    const any_const_view in = work.input_view(b);
    const any_view out = work.output_view(x);
    conjugate_gradient_options chosen = flags_.with_rung(options_);
    chosen.monitor = [&](std::int64_t iterations, double residual) { work.advance(share_done(iterations, residual)); };
    work.compute([&] { report_ = conjugate_gradient(work.device(), a, in, out, chosen); });
    work.check([&] { return workloads::check_conjugate_gradient(host, b.view(), x.view(), report_, options_); });

    const auto describe_verdict = [&](json& facts) { describe(facts); };
    if (!report_.converged()) work.give_up(describe_verdict, fmt::format("{}: {}", progress_text(), cause(type)));
    work.note(progress_text());
    work.save(file, x);
    const auto describe_all = [&](json& facts) {
      describe(facts);
      describe_array(facts, x);
    };
    work.finish(describe_all, [&] { return array_summary(x); });
  }

 private:
  /// By the digits gained or by the iterations spent, whichever is further on. It never goes back within a solve.
  double share_done(std::int64_t iterations, double residual) {
    if (iterations <= last_seen_) least_residual_ = 1;
    last_seen_ = iterations;
    least_residual_ = std::min(least_residual_, residual);
    const double gained = least_residual_ <= tolerance_ ? 1 : std::log(least_residual_) / std::log(tolerance_);
    return std::max(gained, static_cast<double>(iterations) / static_cast<double>(limit_));
  }

  std::string progress_text() const {
    return fmt::format("{} after {}, with a relative residual of {:.3g}",
                       report_.converged() ? "converged" : "not converged",
                       io::counted(report_.iterations, "iteration"), report_.residual);
  }

  std::string cause(dtype type) const {
    const bool complex = type == dtype::c64 || type == dtype::c128;
    const std::string wider = !defaults::is_single(type) ? "" : complex ? ", or --dtype c128" : ", or --dtype f64";
    switch (report_.status) {
      case solve_status::converged: break;
      case solve_status::iteration_limit:
        return fmt::format(
            "that is the limit, and the tolerance is {:g}; give a larger --max-iterations or --tolerance{}{}",
            tolerance_, options_.jacobi ? "" : ", or --jacobi", wider);
      case solve_status::stalled:
        return fmt::format("rounding in {} keeps it above the tolerance of {:g}; give a larger --tolerance{}",
                           name_of(type), tolerance_, wider);
      case solve_status::not_symmetric:
        return fmt::format("the matrix is not {}, which conjugate gradient needs; use a method such as GMRES or LU",
                           complex ? "Hermitian" : "symmetric");
      case solve_status::not_positive_definite:
        return "the matrix is not positive definite, which conjugate gradient needs; if it is negative definite, "
               "negate it and b, and otherwise use a method such as MINRES";
      case solve_status::not_finite:
        return fmt::format(
            "the matrix or b holds NaN or an infinity, or a value grew past the range of {}; "
            "check the input's values{}",
            name_of(type), wider);
    }
    return {};
  }

  void describe(json& facts) const {
    if (flags_.inspected == nullptr) facts.set("command", name);
    facts.set("status", name_of(report_.status));
    facts.set("converged", report_.converged());
    facts.set("iterations", report_.iterations);
    facts.set("residual", report_.residual);
    facts.set("tolerance", tolerance_);
    facts.set("max_iterations", limit_);
    facts.set("jacobi", options_.jacobi);
  }

  matrix_input input_{{{"--b", vector_flag::length::rows, "The right-hand side (default: every item is 1)"}}};
  conjugate_gradient_options options_;
  double tolerance_ = 0;
  std::int64_t limit_ = 0;
  solve_report report_;
  std::int64_t last_seen_ = 0;
  double least_residual_ = 1;
};

}  // namespace

std::unique_ptr<computing_command> make_solve() { return std::make_unique<solve_command>(); }

}  // namespace lanewise::cli
