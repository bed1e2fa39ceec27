// The scalars of conjugate gradient, and when it stops. The same code runs on the host or in one thread of a kernel.
#pragma once

#include <lanewise/detail/host_device.hpp>

#include <cfloat>
#include <cstdint>

namespace lanewise::patterns::conjugate_gradient {

enum class ending : std::uint8_t { none, at_goal, at_limit, not_positive, not_finite };

LANEWISE_HOST_DEVICE inline bool is_finite(double value) { return value >= -DBL_MAX && value <= DBL_MAX; }

/// r is the residual, z is r after preconditioning, p is the direction and q is a p.
struct recurrence {
  double r_dot_r = 0;
  double r_dot_z = 0;
  double goal = 0;         ///< For `r_dot_r`.
  double to_relative = 0;  ///< Turns |r| into a share of |b|.
  double alpha = 0;        ///< The length of the step along p.
  double beta = 0;         ///< How much of p the next direction keeps.
  std::int64_t iterations = 0;
  std::int64_t limit = 0;
  ending end = ending::none;
  bool stepping = false;  ///< Whether this iteration takes its step. The one that ends the recurrence still does.

  LANEWISE_HOST_DEVICE bool running() const { return end == ending::none; }

  LANEWISE_HOST_DEVICE void choose_step(double p_dot_q) {
    if (!is_finite(p_dot_q)) {
      end = ending::not_finite;
    } else if (p_dot_q <= 0) {
      end = ending::not_positive;
    } else {
      alpha = r_dot_z / p_dot_q;
    }
    stepping = running();
  }

  LANEWISE_HOST_DEVICE void choose_direction(double new_r_dot_r, double new_r_dot_z) {
    beta = new_r_dot_z / r_dot_z;
    r_dot_r = new_r_dot_r;
    r_dot_z = new_r_dot_z;
    ++iterations;
    if (!is_finite(r_dot_r) || !is_finite(r_dot_z)) {
      end = ending::not_finite;
    } else if (r_dot_r <= goal || r_dot_z < DBL_MIN) {  // After an underflow, the solver scales r up again.
      end = ending::at_goal;
    } else if (iterations >= limit) {
      end = ending::at_limit;
    }
  }
};

}  // namespace lanewise::patterns::conjugate_gradient
