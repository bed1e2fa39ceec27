// How a convolution or a blur becomes a trial, and cases around the edges of any tiling.
#pragma once

#include <lanewise/filter.hpp>

#include <variant>

#include "harness/trial.hpp"

namespace lanewise::tests {

inline constexpr dtype pixel_types[] = {dtype::u8, dtype::u16, dtype::f32, dtype::f64};
inline constexpr border all_borders[] = {border::reflect, border::mirror, border::nearest, border::wrap,
                                         border::constant};

enum class weighting : std::uint8_t {
  real,     ///< Of both signs, none zero.
  exact,    ///< Sixteenths, none zero, so that sums of small whole numbers are exact and some are ties.
  sparse,   ///< The same, with half of them zero.
  average,  ///< Positive, and adding up to 1, so that integer results seldom clip.
};

struct given_weights {
  shape extents;
  weighting kind = weighting::real;
  bool flipped = false;         ///< Convolve, and not correlate.
  std::vector<double> items{};  ///< In place of drawn ones.
};

// One value stands for all axes.
struct box_radii {
  std::vector<int> values;
};
struct gaussian_sigmas {
  std::vector<double> values;
};

using filter_kernel = std::variant<given_weights, box_radii, gaussian_sigmas>;

struct filter_case {
  shape extents;
  filter_kernel kernel;
  dtype in = dtype::f32;
  dtype out = dtype::f32;
  filter_options options{};
  filler items{};  ///< If there is none: whole numbers under exact or sparse weights, and else any.
  placement in_place{};
  placement out_place{};
  bool counts_clipped = true;

  std::int64_t weight_count() const;

  /// The multiplications of a direct sum.
  double terms() const;
};

/// The operands are in, out and, if it is counted, clipped.
trial trial_of(const filter_case& job);

std::vector<trial> filter_samples();

/// Images whose sides lie around one and two such tiles, with rows that are aligned to 16 bytes and rows that are not.
std::vector<shape> shapes_around(std::int64_t tile_height, std::int64_t tile_width);

}  // namespace lanewise::tests
