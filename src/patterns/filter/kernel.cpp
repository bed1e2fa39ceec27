#include "patterns/filter/kernel.hpp"

#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "runtime/backend.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::filter {
namespace {

using namespace lanewise::detail;

std::string shape_of_in(const kernel_use& use) {
  return message("in has shape ", use.in.extents(), use.channels ? ", whose last axis is channels" : "");
}

void check_weights(const kernel_use& use, const any_const_view& weights) {
  const auto refuse = [&](const auto&... parts) {
    throw value_error(message(use.operation, ": weights has shape ", weights.extents(), parts...));
  };
  if (weights.rank() < 1 || weights.rank() > 3) refuse("; give it 1, 2 or 3 axes");
  if (weights.size() == 0) refuse("; give at least one weight");
  if (weights.size() > most_weights) refuse(", which is past the limit of 4,194,304 weights");
  if (weights.rank() > use.axes()) refuse(" and ", shape_of_in(use), "; give weights no more axes than it lies along");

  const void* address = weights.data();
  if (address == nullptr) refuse(" but a null address");
  if (reinterpret_cast<std::uintptr_t>(address) % size_of(weights.type()) != 0) {
    refuse(" and is at ", address, "; align it to its item type");
  }
  backend& device = use.ctx.backend();
  if (device.trusts_addresses) return;
  const bool simulated = use.ctx.device().kind == device_kind::sim && device.foreign_memory(address) == nullptr;
  if (simulated || is_gpu_memory(address)) {
    throw value_error(message(use.operation, ": weights is in device memory, but it is read on the host; ",
                              "pass a host array, or copy it with to_host"));
  }
}

/// `radius_of(value)` checks one axis's value, and `weight_at(value, distance)` need not add up to 1.
template <class Value, class Radius, class Weight>
kernel blur_kernel(const kernel_use& use, const char* name, std::span<const Value> values, const Radius& radius_of,
                   const Weight& weight_at) {
  const auto given = static_cast<int>(values.size());
  if (given != use.axes()) {
    throw value_error(message(use.operation, ": ", name, " has ", given, given == 1 ? " value" : " values", " and ",
                              shape_of_in(use), "; give ", use.axes(), ", one for each axis"));
  }
  // No factor is zero, even far out in a Gaussian's tail. So a NaN spreads over the whole window, as in SciPy.
  const double least = use.sum_type == dtype::f32 ? std::numeric_limits<float>::min() : 0x1p-1022;
  kernel made{.rank = std::min(given, 3), .weights = {}, .factors = {{{1}, {1}, {1}}}};
  for (int axis = 0; axis < given; ++axis) {
    const int radius = radius_of(values[axis]);
    const int own = axis + 3 - given;
    if (own < 0 && values[axis] != 0) {
      throw value_error(message(use.operation, ": ", name, "[", axis, "] is ", values[axis],
                                ", but a blur runs along the last three axes at most; make it 0"));
    }
    if (radius == 0) continue;
    std::vector<double>& factors = made.factors[own];
    factors.resize(2 * radius + 1);
    for (int tap = 0; tap <= 2 * radius; ++tap) factors[tap] = weight_at(values[axis], tap - radius);
    const auto total = static_cast<double>(std::accumulate(factors.begin(), factors.end(), 0.0L));
    for (double& factor : factors) factor = std::max(factor / total, least);
    factors = folded(factors, use.in.extents()[axis], use.mode);
    made.counts[own] = static_cast<int>(factors.size());
    made.before[own] = made.counts[own] / 2;
  }
  return made;
}

}  // namespace

kernel given_kernel(const kernel_use& use, const any_const_view& weights, bool flipped) {
  check_weights(use, weights);
  kernel made{.rank = weights.rank(), .weights = std::vector<double>(weights.size()), .factors = {}};
  for (int axis = 0; axis < made.rank; ++axis) {
    const auto count = static_cast<int>(weights.extents()[axis]);
    made.counts[axis + 3 - made.rank] = count;
    // The centre is weight count / 2, as in SciPy. If the count is even, flipping moves it.
    made.before[axis + 3 - made.rank] = flipped ? count - 1 - count / 2 : count / 2;
  }

  const index_map offset_of = flat_map({"weights", weights});
  with_any_type(weights.type(), [&]<class T>(T) {
    for (std::int64_t index = 0; index < weights.size(); ++index) {
      made.weights[index] = static_cast<double>(static_cast<const T*>(weights.data())[offset_of(index)]);
    }
  });
  for (double& weight : made.weights) {
    const double as_summed = use.sum_type == dtype::f32 ? static_cast<float>(weight) : weight;
    if (!std::isfinite(as_summed)) {
      throw value_error(message(use.operation, ": weight ", &weight - made.weights.data(), " is ", weight,
                                "; give numbers that are finite in ", use.sum_type, ", the type of the sums"));
    }
    if (as_summed == 0) weight = 0;
  }
  if (flipped) std::ranges::reverse(made.weights);
  return made;
}

kernel box_kernel(const kernel_use& use, std::span<const int> radii) {
  const auto radius_of = [&](int radius) {
    if (radius >= 0 && radius <= most_radius) return radius;
    throw value_error(message(use.operation, ": radius is ", radius, "; give one from 0 to 1,000,000"));
  };
  return blur_kernel(use, "radii", radii, radius_of, [](int /*radius*/, int /*distance*/) { return 1.0; });
}

kernel gaussian_kernel(const kernel_use& use, std::span<const double> sigmas, double truncate) {
  const auto check = [&](const char* name, double value) {
    if (std::isfinite(value) && value >= 0) return;
    throw value_error(message(use.operation, ": ", name, " is ", value, "; give a finite number, 0 or more"));
  };
  check("truncate", truncate);
  const auto radius_of = [&](double sigma) {
    check("sigma", sigma);
    const double radius = std::floor(truncate * sigma + 0.5);
    if (radius <= most_radius) return static_cast<int>(radius);
    throw value_error(message(use.operation, ": sigma is ", sigma, " and truncate is ", truncate, ", so the radius is ",
                              radius, "; the limit is 1,000,000"));
  };
  return blur_kernel(use, "sigmas", sigmas, radius_of, [](double sigma, int distance) {
    const double in_sigmas = distance / sigma;
    return std::exp(-0.5 * in_sigmas * in_sigmas);
  });
}

std::vector<double> folded(const std::vector<double>& factors, std::int64_t size, border mode) {
  const std::int64_t radius = std::ssize(factors) / 2;
  if (radius <= size || size == 0) return factors;
  const bool repeats = mode != border::nearest && mode != border::constant;
  const std::int64_t period = mode == border::wrap      ? size
                              : mode == border::reflect ? 2 * size
                                                        : std::max<std::int64_t>(2 * size - 2, 1);
  const std::int64_t reach = repeats ? period / 2 : size;
  std::vector<long double> sums(2 * reach + 1);
  for (std::int64_t away = 0; away <= radius; ++away) {
    const std::int64_t same = repeats ? std::min(away % period, period - away % period) : std::min(away, size);
    sums[reach + same] += factors[radius + away];
    if (away > 0) sums[reach - same] += factors[radius - away];
  }
  return {sums.begin(), sums.end()};
}

void check_blurs_every_axis(const kernel_use& use, const char* argument_name) {
  if (use.axes() <= 3) return;
  throw value_error(message(use.operation, ": ", shape_of_in(use),
                            ", but a blur runs along three axes at most; give a ", argument_name,
                            " for each axis, with 0 for the batches"));
}

}  // namespace lanewise::patterns::filter
