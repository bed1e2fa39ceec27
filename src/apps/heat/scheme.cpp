#include "apps/heat/scheme.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::heat {
namespace {

constexpr double rounding_allowance = 1e-14;

/// For each radius, what the second derivative takes of the neighbours at distance 1 to 4.
constexpr double neighbour_shares[4][4] = {
    {1}, {4.0 / 3, -1.0 / 12}, {3.0 / 2, -3.0 / 20, 1.0 / 90}, {8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560}};

}  // namespace

double scheme::largest_time_step() const {
  // In a checkerboard, only the neighbours at odd distances differ from the cell: each of the two by twice its value.
  const double* shares = neighbour_shares[radius - 1];
  const double fastest_decay = dimensions * 4 * (shares[0] + shares[2]);
  return 2 / fastest_decay * spacing * spacing / diffusivity;
}

bool scheme::is_stable(double time_step) const { return time_step <= largest_time_step() * (1 + rounding_allowance); }

std::vector<double> scheme::weights(double time_step, dtype type) const {
  const double rate = diffusivity * std::min(time_step, largest_time_step()) / (spacing * spacing);
  std::vector<double> all{1};
  for (int distance = 1; distance <= radius; ++distance) {
    double weight = rate * neighbour_shares[radius - 1][distance - 1];
    // f32 then holds the centre's weight exactly. Rounding down keeps the largest step stable.
    if (type == dtype::f32) weight = std::floor(weight * 0x1p25) * 0x1p-25;
    all.push_back(weight);
    all[0] -= 2 * dimensions * weight;
  }
  return all;
}

double steps_in(double duration, double time_step) {
  return std::max(1.0, std::ceil(duration / time_step / (1 + rounding_allowance / 2)));
}

}  // namespace lanewise::heat
