#include <lanewise/transpose.hpp>

#include "running.hpp"

namespace lanewise::python {

void bind_transpose(nb::module_& module) {
  module.def("transpose",
             [](const lender& lend, const rung& chosen, bool channels, const operand& in, const operand& out) {
               const auto options = with_rung(transpose_options{.channels = channels}, chosen);
               run_beside(in, lend, [&](const context& ctx) { transpose(ctx, in.items, out.items, options); });
             });

  module.def("transpose_in_place", [](const lender& lend, const rung& chosen, bool channels, const operand& matrix) {
    const auto options = with_rung(transpose_options{.channels = channels}, chosen);
    run_beside(matrix, lend, [&](const context& ctx) { transpose_in_place(ctx, matrix.items, options); });
  });

  module.def("has_dense_last_axis", [](const operand& array) {
    return array.items.rank() == 0 || array.items.extents().back() <= 1 || array.items.strides().back() == 1;
  });
}

}  // namespace lanewise::python
