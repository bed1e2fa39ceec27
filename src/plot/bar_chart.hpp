// Charts of bars, as SVG text.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lanewise::plot {

/// There is one more edge than heights, and one label for each height or none. Past a few hundred bins, neighbours are
/// added up. Bars are as wide as their bins, or all equally wide if there are labels or an edge is infinite.
std::string histogram_svg(std::string_view title, std::span<const double> edges, std::span<const double> heights,
                          std::span<const std::string> labels = {});

struct named_value {
  std::string name;
  double value;  ///< Finite, and not negative.
};

/// One level bar for each value, which is written beside it with `unit`. Unless `reference` is 0, a line marks it,
/// and bars start there on a logarithmic scale; a value of 0 then has no bar.
std::string bars_svg(std::string_view title, std::string_view subtitle, std::span<const named_value> bars,
                     std::string_view unit, double reference);

}  // namespace lanewise::plot
