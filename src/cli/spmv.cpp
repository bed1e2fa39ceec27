#include <lanewise/spmv.hpp>

#include <cmath>

#include "cli/command.hpp"
#include "cli/matrix_input.hpp"
#include "cli/summary.hpp"
#include "io/complex_text.hpp"
#include "io/words.hpp"
#include "patterns/spmv/rung_formats.hpp"
#include "runtime/backend.hpp"
#include "runtime/types.hpp"
#include "workloads/check_spmv.hpp"

namespace lanewise::cli {
namespace {

void declare_factor(options& arguments, const std::string& name, std::string help, std::optional<scalar>& factor) {
  arguments.add(name, "NUMBER", std::move(help), 1, [name, &factor](const options::words& given) {
    const std::optional<std::complex<double>> value = io::complex_number_in(given[0]);
    const bool finite = value && std::isfinite(value->real()) && std::isfinite(value->imag());
    factor = finite ? scalar(*value) : scalar(options::parse_fraction(name, given[0]));
  });
}

json factor_json(const scalar& factor) {
  return factor.imaginary == 0 ? json(factor.real) : json::object({{"re", factor.real}, {"im", factor.imaginary}});
}

class spmv_command final : public computing_command {
 public:
  spmv_command()
      : computing_command("spmv", "Multiply a sparse matrix by a vector: y = alpha A x + beta y",
                          "--random 1000 --format ell --check") {
    flags_.variant.clear();  // The default depends on --format.
  }

  void declare(options& arguments) override {
    std::vector<std::string_view> names{"auto"};
    for (const sparse_format format : sparse_formats) names.push_back(name_of(format));
    arguments.named_choice("--format", "To multiply in", names, [this](std::size_t index) {
      if (index > 0) format_ = sparse_formats[index - 1];
    });
    declare_ell_width(arguments, ell_width_);
    declare_factor(arguments, "--alpha", "As in 2, -1/3 or 1+2j (default 1)", alpha_);
    declare_factor(arguments, "--beta", "The same (default: 1 with --y, and otherwise 0)", beta_);
    input_.declare(arguments, flags_);
  }

  void run() override {
    const sparse_format format = settle_format_and_variant();
    const spmv_options chosen = settle_factors();
    job work(name, flags_);
    io::output_file* file = work.claim_output("-o", flags_.output, ".mtx");

    matrix_operands in = input_.read(work, flags_, scattered_matrix, 100, has_complex_factor());
    const dtype type = in.matrix.value_type();
    std::optional<array>& given_x = in.vectors[0];
    if (!given_x) work.note("no --x was given, so x is all ones");
    const array x = given_x ? std::move(*given_x) : filled_vector(type, in.matrix.columns(), 1);
    const std::optional<array>& y_before = in.vectors[1];
    array y(context::cpu(), type, {in.matrix.rows()});

    const context& device = work.device();
    const sparse_matrix a = input_.place(work, in.matrix, format, ell_width_);
    work.note(fmt::format("the matrix is {} x {}, with {} entries of {}, held as {} with {} indices", a.rows(),
                          a.columns(), a.entries(), name_of(type), name_of(format), name_of(a.index_type())));
    if (flags_.variant == "tuned") work.prepare("plan", [&] { plan_spmv(device, a); });
    const any_const_view x_there = work.input_view(x);
    const any_view y_there = work.output_view(y);
    std::function<void()> reload;
    if (y_before) reload = [&] { device.backend().copy(y_before->bytes().data(), y_there.data(), y.bytes().size()); };
    work.compute([&] { spmv(device, a, x_there, y_there, chosen); }, reload);
    work.check([&] {
      return workloads::check_spmv(in.matrix, x.view(), y_before ? y_before->view() : any_const_view(), y.view(),
                                   chosen);
    });

    work.save(file, y);
    const auto describe = [&](json& report) {
      describe_matrix(report, a);
      report.set("alpha", factor_json(chosen.alpha));
      report.set("beta", factor_json(chosen.beta));
      describe_array(report, y);
    };
    work.finish(describe, [&] { return array_summary(y); });
  }

 private:
  /// The tuned variant would turn any format into CSR, so a format that is asked for gets a variant that uses it.
  sparse_format settle_format_and_variant() {
    if (flags_.variant.empty() && !format_) flags_.variant = "tuned";
    if (flags_.variant.empty()) {
      const std::optional<device_kind> kind = flags_.inspected != nullptr ? device_kind::sim : flags_.device.kind;
      const bool on_cpu = (kind ? *kind : context::best().device().kind) == device_kind::cpu;
      flags_.variant = on_cpu ? "reference" : patterns::spmv::rung_for(format_.value_or(sparse_format::csr));
    }
    const std::optional<sparse_format> needed = patterns::spmv::format_for(flags_.variant);
    if (needed && format_ && needed != format_) {
      throw usage_error("--format is {}, but variant '{}' multiplies in {}; give one of them", name_of(*format_),
                        flags_.variant, name_of(*needed));
    }
    const sparse_format format = needed.value_or(format_.value_or(sparse_format::csr));
    check_ell_width(ell_width_, format);
    return format;
  }

  bool has_complex_factor() const { return alpha_.value_or(1).imaginary != 0 || beta_.value_or(0).imaginary != 0; }

  spmv_options settle_factors() const {
    const bool has_y = input_.has_vector("--y");
    const scalar beta = beta_.value_or(has_y ? 1 : 0);
    if (!has_y && (beta.real != 0 || beta.imaginary != 0))
      throw usage_error("--beta needs a vector to multiply; give --y FILE, or leave it out");
    if (const std::optional<dtype> type = flags_.reading.type;
        has_complex_factor() && type && !detail::is_complex(*type))
      throw usage_error("--alpha or --beta is complex, but --dtype is {}; give c64 or c128", name_of(*type));
    return flags_.with_rung(spmv_options{.alpha = alpha_.value_or(1), .beta = beta});
  }

  matrix_input input_{{{"--x", vector_flag::length::columns, "The vector: .npy, .mtx or text (default: all ones)"},
                       {"--y", vector_flag::length::rows, "A vector to add to the product, times beta"}}};
  std::optional<sparse_format> format_;
  std::optional<std::int64_t> ell_width_;
  std::optional<scalar> alpha_, beta_;
};

}  // namespace

std::unique_ptr<computing_command> make_spmv() { return std::make_unique<spmv_command>(); }

}  // namespace lanewise::cli
