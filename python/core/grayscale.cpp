#include <nanobind/stl/array.h>

#include <lanewise/grayscale.hpp>

#include <algorithm>

#include "running.hpp"

namespace lanewise::python {
namespace {

any_view with_axis_last(const any_view& items, int axis) {
  const auto moved = [&](std::span<const std::int64_t> given) {
    std::vector numbers(given.begin(), given.end());
    std::rotate(numbers.begin() + axis, numbers.begin() + axis + 1, numbers.end());
    return numbers;
  };
  return {items.data(), items.type(), moved(items.extents()), moved(items.strides())};
}

}  // namespace

void bind_grayscale(nb::module_& module) {
  module.def(
      "grayscale",
      [](const lender& lend, const rung& chosen, const std::array<double, 3>& weights, int axis, const operand& image,
         const operand& grey, const operand* clipped) {
        const any_view in = with_axis_last(image.items, axis);
        const any_view out = grey.items.rank() == in.rank() ? with_axis_last(grey.items, axis) : grey.items;
        const grayscale_options options =
            with_rung(grayscale_options{weights, clipped ? clipped->items : any_view()}, chosen);
        run_beside(grey, lend, [&](const context& ctx) { grayscale(ctx, in, out, options); });
      },
      nb::arg("lend"), nb::arg("rung"), nb::arg("weights"), nb::arg("axis"), nb::arg("image"), nb::arg("grey"),
      nb::arg("clipped").none());
}

}  // namespace lanewise::python
