#include <nanobind/stl/vector.h>

#include <lanewise/stencil.hpp>

#include "running.hpp"

namespace lanewise::python {

void bind_stencil(nb::module_& module) {
  module.def("stencil", [](const operand& in, const operand& out, const std::vector<double>& weights,
                           std::int64_t steps, const rung& chosen, const lender& lend) {
    const stencil_options options = with_rung(stencil_options{.steps = steps}, chosen);
    run_beside(out, lend, [&](const context& ctx) { stencil(ctx, in.items, out.items, weights, options); });
  });
}

}  // namespace lanewise::python
