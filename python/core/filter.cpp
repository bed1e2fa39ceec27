#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <lanewise/filter.hpp>

#include "running.hpp"

namespace lanewise::python {
namespace {

/// The border, its fill, whether there are channels, and where to count clipped results.
using settings = std::tuple<border, double, bool, std::optional<operand>>;

filter_options options_of(const rung& chosen, const settings& given) {
  const auto& [mode, fill, channels, clipped] = given;
  const any_view counter = clipped ? clipped->items : any_view();
  return with_rung(filter_options{.border = mode, .fill = fill, .channels = channels, .clipped = counter}, chosen);
}

}  // namespace

void bind_filter(nb::module_& module) {
  nb::enum_<border>(module, "Border")
      .value("reflect", border::reflect)
      .value("mirror", border::mirror)
      .value("nearest", border::nearest)
      .value("wrap", border::wrap)
      .value("constant", border::constant);

  module.def("correlate", [](const lender& lend, const rung& chosen, const settings& given, const operand& in,
                             const operand& out, const operand& weights, bool flipped) {
    const filter_options options = options_of(chosen, given);
    run_beside(in, lend, [&](const context& ctx) {
      (flipped ? convolve : correlate)(ctx, in.items, weights.items, out.items, options);
    });
  });

  module.def("box_blur", [](const lender& lend, const rung& chosen, const settings& given, const operand& in,
                            const operand& out, const std::vector<int>& radii) {
    const filter_options options = options_of(chosen, given);
    run_beside(in, lend, [&](const context& ctx) { box_blur(ctx, in.items, out.items, radii, options); });
  });

  module.def("gaussian_blur", [](const lender& lend, const rung& chosen, const settings& given, const operand& in,
                                 const operand& out, const std::vector<double>& sigmas, double truncate) {
    filter_options options = options_of(chosen, given);
    options.truncate = truncate;
    run_beside(in, lend, [&](const context& ctx) { gaussian_blur(ctx, in.items, out.items, sigmas, options); });
  });
}

}  // namespace lanewise::python
