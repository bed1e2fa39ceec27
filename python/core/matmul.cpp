#include <nanobind/stl/vector.h>

#include <lanewise/matmul.hpp>

#include "patterns/matmul/checks.hpp"
#include "running.hpp"

namespace lanewise::python {

void bind_matmul(nb::module_& module) {
  nb::enum_<precision>(module, "Precision")
      .value("full", precision::full)
      .value("split", precision::split)
      .value("tf32", precision::tf32)
      .value("bf16", precision::bf16)
      .value("f16", precision::f16);

  module.def("product_shape", [](const operand& a, const operand& b) {
    const auto found = patterns::matmul::shape_of_product("matmul", {"a", a.items}, {"b", b.items}, {});
    return std::vector(found.extents().begin(), found.extents().end());
  });

  module.def("matmul", [](precision kept, const operand& a, const operand& b, const operand& c, double alpha,
                          double beta, const rung& chosen, const lender& lend) {
    const matmul_options options = with_rung(matmul_options{.alpha = alpha, .beta = beta, .precision = kept}, chosen);
    run_beside(c, lend, [&](const context& ctx) { matmul(ctx, a.items, b.items, c.items, options); });
  });
}

}  // namespace lanewise::python
