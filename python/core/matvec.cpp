#include <nanobind/stl/vector.h>

#include <lanewise/matvec.hpp>

#include "patterns/matvec/checks.hpp"
#include "running.hpp"

namespace lanewise::python {

void bind_matvec(nb::module_& module) {
  module.def("matvec_shape", [](const operand& a, const operand& x) {
    const auto found = patterns::matvec::shape_of_y(a.items, x.items, {});
    return std::vector(found.extents().begin(), found.extents().end());
  });

  module.def("matvec", [](const operand& a, const operand& x, const operand& y, double alpha, double beta,
                          const rung& chosen, const lender& lend) {
    const matvec_options options = with_rung(matvec_options{.alpha = alpha, .beta = beta}, chosen);
    run_beside(y, lend, [&](const context& ctx) { matvec(ctx, a.items, x.items, y.items, options); });
  });
}

}  // namespace lanewise::python
