// The weights of a call, checked and put in the form that a problem points to.
#pragma once

#include <lanewise/filter.hpp>

#include <array>
#include <span>
#include <vector>

namespace lanewise::patterns::filter {

inline constexpr std::int64_t most_weights = 1 << 22;
inline constexpr int most_radius = 1'000'000;

/// The weights of a correlation. Each array runs z, y, x; a kernel with fewer axes has the last of them.
struct kernel {
  int rank = 0;
  std::array<int, 3> counts{1, 1, 1};
  std::array<int, 3> before{};
  std::vector<double> weights;  ///< Dense, or empty for a blur.
  std::array<std::vector<double>, 3> factors;
};

/// What a kernel must fit.
struct kernel_use {
  const context& ctx;
  const char* operation;
  const any_const_view& in;
  bool channels;
  border mode;
  dtype sum_type;

  /// The axes of `in`, channels aside.
  int axes() const { return in.rank() - channels; }
};

// Each throws unless its arguments are valid.

kernel given_kernel(const kernel_use& use, const any_const_view& weights, bool flipped);
kernel box_kernel(const kernel_use& use, std::span<const int> radii);
kernel gaussian_kernel(const kernel_use& use, std::span<const double> sigmas, double truncate);

/// Symmetric factors with the same effect on an axis of `size` items, and a radius of `size` at most. Past that, taps
/// only meet the same items again.
std::vector<double> folded(const std::vector<double>& factors, std::int64_t size, border mode);

/// Throws unless a blur can run along every axis of `in`.
void check_blurs_every_axis(const kernel_use& use, const char* argument_name);

}  // namespace lanewise::patterns::filter
