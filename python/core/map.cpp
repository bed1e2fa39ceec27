#include <lanewise/map.hpp>

#include "running.hpp"

namespace lanewise::python {

void bind_map(nb::module_& module) {
  module.def("map", [](const lender& lend, const rung& chosen, bool multiplies, const operand& a, const operand& b,
                       const operand& out) {
    const auto options = with_rung(map_options{}, chosen);
    const auto map = multiplies ? multiply : add;
    run_beside(out, lend, [&](const context& ctx) { map(ctx, a.items, b.items, out.items, options); });
  });
  module.def("bfloat16_bits", [](double value) { return bfloat16(value).bits; });
}

}  // namespace lanewise::python
