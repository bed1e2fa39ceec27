// A pass with its item type, in terms that serve both numbers of dimensions: a 2-D grid is taken as a 3-D one whose
// planes are one row high. So z runs down its rows, and its cells have no neighbours along y.
#pragma once

#include <type_traits>

#include "patterns/stencil/arithmetic.hpp"
#include "patterns/stencil/problem.hpp"

namespace lanewise::patterns::stencil {

template <class T>
struct cells {
  T* data;
  std::int64_t z_stride, y_stride;

  template <class Void>
  static cells of(const grid<Void>& all, int dimensions) {
    return {static_cast<T*>(all.data), dimensions == 3 ? all.z_stride : all.y_stride,
            dimensions == 3 ? all.y_stride : 0};
  }

  LANEWISE_HOST_DEVICE T& operator()(std::int64_t z, std::int64_t y, std::int64_t x) const {
    return data[z * z_stride + y * y_stride + x];
  }
};

template <class T, int Dimensions, int Radius>
struct sweep {
  using item = T;
  static constexpr int dimensions = Dimensions;
  static constexpr int radius = Radius;
  static constexpr int y_radius = Dimensions == 3 ? Radius : 0;

  cells<const T> in;
  cells<T> out;
  std::int64_t depth, height, width;
  T weights[Radius + 1];

  static sweep of(const problem& pass) {
    sweep made{cells<const T>::of(pass.in, Dimensions),
               cells<T>::of(pass.out, Dimensions),
               Dimensions == 3 ? pass.depth : pass.height,
               Dimensions == 3 ? pass.height : 1,
               pass.width,
               {}};
    for (int k = 0; k <= Radius; ++k) made.weights[k] = static_cast<T>(pass.weights[k]);
    return made;
  }

  LANEWISE_HOST_DEVICE bool contains(std::int64_t z, std::int64_t y, std::int64_t x) const {
    return z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width;
  }

  /// Whether the cell has all its neighbours. One that has not keeps its value.
  LANEWISE_HOST_DEVICE bool changes(std::int64_t z, std::int64_t y, std::int64_t x) const {
    return contains(z - Radius, y - y_radius, x - Radius) && contains(z + Radius, y + y_radius, x + Radius);
  }

  /// A cell's new value, where `at(dz, dy, dx)` is the old one at that offset from it.
  template <class At>
  LANEWISE_HOST_DEVICE T next(At at) const {
    return next_value(Dimensions, Radius, weights,
                      [&](int dz, int dy, int dx) -> T { return Dimensions == 3 ? at(dz, dy, dx) : at(dy, 0, dx); });
  }
};

/// Calls `function(sweep)` with the pass's own type, dimensions and radius.
template <class Function>
void with_sweep(const problem& pass, const Function& function) {
  const auto with_radius = [&]<class T, int Dimensions>(T, std::integral_constant<int, Dimensions>) {
    if (pass.radius == 1) function(sweep<T, Dimensions, 1>::of(pass));
    if (pass.radius == 2) function(sweep<T, Dimensions, 2>::of(pass));
    if (pass.radius == 3) function(sweep<T, Dimensions, 3>::of(pass));
    if (pass.radius == 4) function(sweep<T, Dimensions, 4>::of(pass));
  };
  const auto with_dimensions = [&](auto zero) {
    if (pass.dimensions == 2) with_radius(zero, std::integral_constant<int, 2>{});
    if (pass.dimensions == 3) with_radius(zero, std::integral_constant<int, 3>{});
  };
  pass.type == dtype::f32 ? with_dimensions(float{}) : with_dimensions(double{});
}

}  // namespace lanewise::patterns::stencil
