#include "apps/heat/presets.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace lanewise::heat {
namespace {

/// Calls `function(cell, z, y, x)` for each cell of an f32 or f64 array. In two dimensions z is 0.
template <class Array, class Function>
void for_each_cell(Array& field, const Function& function) {
  const shape& extents = field.extents();
  const auto walk = [&](auto* cell) {
    for (std::int64_t z = 0; z < (extents.size() == 3 ? extents[0] : 1); ++z) {
      for (std::int64_t y = 0; y < extents[extents.size() - 2]; ++y) {
        for (std::int64_t x = 0; x < extents.back(); ++x) function(*cell++, z, y, x);
      }
    }
  };
  field.type() == dtype::f32 ? walk(field.template items<float>().data()) : walk(field.template items<double>().data());
}

/// A bell between two cold walls is the free bell and its mirror images, whose signs alternate.
double bell(double place, double length, double first_variance, double variance) {
  if (variance > 16 * length * length) return 0;  // Less than e^-78 is left.
  const auto images = static_cast<int>(10 * std::sqrt(variance) / length) + 1;
  double sum = 0;
  for (int image = -images; image <= images; ++image) {
    const double distance = place - (image + 0.5) * length;
    sum += (image % 2 == 0 ? 1 : -1) * std::exp(-distance * distance / (2 * variance));
  }
  return sum * std::sqrt(first_variance / variance);
}

/// Both solutions are a product of one factor for each axis.
class solution {
 public:
  solution(double time, preset start, const scheme& method, const shape& extents) {
    // Lengths count cells here.
    const double spread = method.diffusivity * time / (method.spacing * method.spacing);
    const double first_variance = std::pow(method.length(std::ranges::min(extents)) / method.spacing / 16, 2);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      const double length = method.length(extents[axis]) / method.spacing;
      const double wave_number = std::numbers::pi / length;
      std::vector<double>& factor = factors_[axis + 3 - extents.size()];
      factor.assign(extents[axis], 0);
      for (std::int64_t cell = method.radius; cell < extents[axis] - method.radius; ++cell) {
        const auto place = static_cast<double>(cell - method.radius + 1);
        factor[cell] = start == preset::sine
                           ? std::sin(wave_number * place) * std::exp(-wave_number * wave_number * spread)
                           : bell(place, length, first_variance, first_variance + 2 * spread);
      }
    }
  }

  double operator()(std::int64_t z, std::int64_t y, std::int64_t x) const {
    return factors_[0][z] * factors_[1][y] * factors_[2][x];
  }

 private:
  std::array<std::vector<double>, 3> factors_{{{1}}};
};

/// Places are measured from the middle, in units of the shortest side.
double shapes_at(double z, double y, double x) {
  const auto within = [&](double radius, double middle_y, double middle_x) {
    return z * z + (y - middle_y) * (y - middle_y) + (x - middle_x) * (x - middle_x) <= radius * radius;
  };
  if (within(0.42, 0, 0) && !within(0.3, 0, 0)) return 1;
  if (within(0.12, -0.1, -0.08)) return 1;
  return within(0.08, 0.02, 0.16) || within(0.05, 0.18, -0.03) ? 1 : 0;
}

}  // namespace

std::string_view name_of(preset start) noexcept {
  constexpr std::string_view names[] = {"shapes", "gaussian", "sine", "wall"};
  return names[static_cast<int>(start)];
}

array initial_state(preset start, const scheme& method, dtype type, const shape& extents) {
  array field(context::cpu(), type, extents);
  const auto fill = [&](const auto& value_at) {
    for_each_cell(field, [&]<class T>(T& cell, auto... place) { cell = static_cast<T>(value_at(place...)); });
  };
  const bool solid = extents.size() == 3;
  if (has_solution(start)) {
    fill(solution(0, start, method, extents));
  } else if (start == preset::wall) {
    fill([&](std::int64_t z, std::int64_t y, std::int64_t /*x*/) {
      return (solid ? z : y) >= extents[0] - method.radius ? 1 : 0;
    });
  } else {
    const double unit = 2 * method.length(std::ranges::min(extents)) / method.spacing;
    const auto from_middle = [&](std::int64_t cell, std::int64_t cells) {
      return static_cast<double>(2 * cell + 1 - cells) / unit;
    };
    fill([&](std::int64_t z, std::int64_t y, std::int64_t x) {
      return shapes_at(solid ? from_middle(z, extents[0]) : 0, from_middle(y, extents[solid ? 1 : 0]),
                       from_middle(x, extents.back()));
    });
  }
  return field;
}

double usual_duration(preset start, const scheme& method, const shape& extents) {
  constexpr double shares[] = {0.003, 0.005, 0.05, 0.08};
  const double length = method.length(std::ranges::min(extents));
  return shares[static_cast<int>(start)] * length * length / method.diffusivity;
}

double error_at(double time, preset start, const scheme& method, const array& field) {
  const solution exact(time, start, method, field.extents());
  double worst = 0;
  for_each_cell(field, [&](double cell, auto... place) {
    const double error = std::abs(cell - exact(place...));
    if (error > worst || std::isnan(error)) worst = error;
  });
  return worst;
}

}  // namespace lanewise::heat
