// From a value to its bin, for the CPU and the GPU alike. Each `bin_of` returns -1 for NaN and for a value outside.
#pragma once

#include <lanewise/detail/bits.hpp>
#include <lanewise/detail/host_device.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace lanewise::patterns::histogram {

/// The type in which NumPy compares values with even edges.
template <class T>
using real_for = std::conditional_t<std::is_same_v<T, float>, float, double>;

/// How NumPy's linspace places even edges.
struct spacing {
  double start;
  double stop;
  double step;
  bool f32_arithmetic;  ///< Then the three above are f32 values.

  /// Any edge but the last, which is `stop`. `index` is a whole number.
  template <class Real>
  LANEWISE_HOST_DEVICE Real edge(double index) const {
    return static_cast<Real>(detail::multiply_then_add(index, step, start));
  }

  LANEWISE_HOST_DEVICE float f32_edge(float index) const {
    return detail::multiply_then_add(index, static_cast<float>(step), static_cast<float>(start));
  }
};

/// A multiplication alone puts values that lie next to an edge in the wrong bin. So it only picks the nearest edge,
/// and a comparison with that edge, computed as NumPy computes it, decides.
template <class Real>
struct even_bins {
  spacing edges;
  Real low;
  Real high;
  Real scale;  ///< Bins for each unit of value.
  int bins;
  int slack;  ///< How many bins rounding can move the estimate by. Zero unless the bins are very fine.

  static even_bins make(const spacing& edges, int bins) {
    using limits = std::numeric_limits<Real>;
    const auto low = static_cast<Real>(edges.start);
    const auto high = static_cast<Real>(edges.stop);
    const auto scale = static_cast<Real>(1 / edges.step);
    const double magnitude = detail::larger(-edges.start, edges.stop);
    const double error = limits::epsilon() * (2 * (magnitude / edges.step) + 4.0 * bins) +
                         (limits::denorm_min() / edges.step + limits::denorm_min() * edges.step) * bins;
    const bool bounded = error < bins && high - low <= limits::max() && scale <= limits::max();
    if (!bounded) return {edges, low, high, 0, bins, bins};
    return {edges, low, high, scale, bins, error < 0.45 ? 0 : static_cast<int>(error) + 2};
  }

  LANEWISE_HOST_DEVICE bool covers(Real value) const { return (value >= low) & (value <= high); }

  LANEWISE_HOST_DEVICE Real edge(int index) const {
    if constexpr (std::is_same_v<Real, float>) {
      if (edges.f32_arithmetic) return edges.f32_edge(static_cast<float>(index));
    }
    return edges.edge<Real>(detail::small_to_double(index));
  }

  /// Right when `slack` is zero. It has no branch that depends on the value.
  LANEWISE_HOST_DEVICE int bin_of_coarse(Real value) const {
    const auto nearest =
        static_cast<int>(detail::smaller<unsigned>(detail::round_small((value - low) * scale), bins - 1));
    return covers(value) ? nearest - (value < edge(nearest)) : -1;
  }

  LANEWISE_HOST_DEVICE int bin_of(Real value) const {
    if (slack == 0) return bin_of_coarse(value);
    if (!covers(value)) return -1;
    const int estimate = slack < bins ? detail::smaller(static_cast<int>((value - low) * scale), bins - 1) : 0;
    return detail::last_reached(detail::larger(estimate - slack, 0), detail::smaller(estimate + slack, bins - 1),
                                [&](int index) { return edge(index) <= value; });
  }
};

/// Edges that the caller gave.
template <class Edge>
struct given_bins {
  const Edge* edges;
  int bins;

  LANEWISE_HOST_DEVICE int bin_of(Edge value) const {
    if (!(value >= edges[0] && value <= edges[bins])) return -1;
    return detail::last_reached(0, bins - 1, [&](int index) { return edges[index] <= value; });
  }
};

}  // namespace lanewise::patterns::histogram
