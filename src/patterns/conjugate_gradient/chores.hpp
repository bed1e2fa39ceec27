// The passes over the vectors that come before and after the iterations, an item at a time. They run a few times in a
// solve, so all variants share them, and differ only in how they share out the items. solver.cpp puts them in order.
#pragma once

#include <cmath>
#include <cstdint>

#include "patterns/conjugate_gradient/problem.hpp"
#include "patterns/sparse/values.hpp"

namespace lanewise::patterns::conjugate_gradient {

/// u and v are random vectors, and e is the correction.
enum class task : std::uint8_t {
  start_sizing,      ///< p = u
  continue_sizing,   ///< e = |q|, p = v
  start_probing,     ///< e = 1 / sqrt(e + |q|), p = e u
  continue_probing,  ///< r = p, p = e v, e = q
  add_probes,        ///< p += r, e += q
  load_x,            ///< p = x factor
  // Those from here on have totals.
  compare_probes,  ///< r . q - e . p, and the sum of the squares of its terms
  measure_noise,   ///< The sum of the squares of p (q - e)
  take_diagonal,   ///< Inverts it. How many items are not positive, and the largest
  load_b,          ///< r = b, and its largest item
  subtract,        ///< r = b factor - q, and its largest item
  begin,           ///< r *= factor, p = z, e = 0; r . r and r . z
  correct          ///< x += e factor second_factor, and its largest item
};

struct chore {
  task what;
  double factor = 1;  ///< A power of two, like the next.
  double second_factor = 1;
  const void* diagonal = nullptr;

  LANEWISE_HOST_DEVICE bool has_totals() const { return what >= task::compare_probes; }
};

/// Item `index` of u or v: from 1 to 2, with either sign.
LANEWISE_HOST_DEVICE inline float random_item(std::int64_t index, int which) {
  std::uint64_t bits = (2 * static_cast<std::uint64_t>(index) + which + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  const auto top = static_cast<std::int32_t>(bits >> 40);
  return (1 + static_cast<float>(top >> 1) * 0x1p-23F) * static_cast<float>(1 - 2 * (top & 1));
}

/// NaN counts as infinite, so that a maximum does not lose it.
LANEWISE_HOST_DEVICE inline totals magnitude(double value) { return {0, 0, is_finite(value) ? fabs(value) : HUGE_VAL}; }

template <class Real>
LANEWISE_HOST_DEVICE totals do_item(const problem& job, const vectors<Real>& all, const chore& work, std::int64_t i) {
  const auto* b = static_cast<const Real*>(job.b);
  auto* x = static_cast<Real*>(job.x);
  Real* r = all.residual;
  Real* p = all.direction;
  Real* e = all.correction;
  const Real* q = all.product;
  switch (work.what) {
    case task::start_sizing: p[i] = random_item(i, 0); return {};
    case task::continue_sizing:
      e[i] = fabs(q[i]);
      p[i] = random_item(i, 1);
      return {};
    case task::start_probing: {
      const Real row_size = e[i] + fabs(q[i]);
      e[i] = row_size > 0 ? 1 / sqrt(row_size) : 1;
      p[i] = e[i] * random_item(i + all.size, 0);
      return {};
    }
    case task::continue_probing:
      r[i] = p[i];
      p[i] = e[i] * random_item(i + all.size, 1);
      e[i] = q[i];
      return {};
    case task::add_probes:
      p[i] += r[i];
      e[i] += q[i];
      return {};
    case task::load_x: p[i] = static_cast<Real>(x[i] * work.factor); return {};
    case task::compare_probes: {
      const double one_way = double{r[i]} * q[i];
      const double other_way = double{e[i]} * p[i];
      return {one_way - other_way, one_way * one_way + other_way * other_way};
    }
    case task::measure_noise: {
      const double error = double{p[i]} * (q[i] - e[i]);
      return {error * error};
    }
    case task::take_diagonal: {
      const Real item = static_cast<const Real*>(work.diagonal)[job.parts == 1 ? i : i - i % 2];
      if (all.inverse_diagonal != nullptr) all.inverse_diagonal[i] = 1 / item;
      return {item > 0 ? 0.0 : 1.0, 0, magnitude(item).largest};
    }
    case task::load_b: r[i] = b[i]; return magnitude(r[i]);
    case task::subtract: r[i] = static_cast<Real>(b[i] * work.factor - q[i]); return magnitude(r[i]);
    case task::begin: {
      const auto scaled = static_cast<Real>(r[i] * work.factor);
      const Real z = all.inverse_diagonal != nullptr ? scaled * all.inverse_diagonal[i] : scaled;
      r[i] = scaled;
      p[i] = z;
      e[i] = 0;
      return {double{scaled} * scaled, double{scaled} * z};
    }
    case task::correct:
      x[i] = static_cast<Real>(x[i] + e[i] * work.factor * work.second_factor);
      return magnitude(x[i]);
  }
  return {};
}

/// The sum of the real parts of those entries from `first` to `end - 1`, `stride` apart, that lie in the column.
template <class Real, class Index>
LANEWISE_HOST_DEVICE Real sum_in_column(const sparse_form& a, int parts, std::int64_t column, std::int64_t first,
                                        std::int64_t end, int stride) {
  Real sum = 0;
  for (std::int64_t entry = first; entry < end; entry += stride) {
    if (static_cast<const Index*>(a.column_indices)[entry] != column) continue;
    sum += static_cast<const Real*>(a.values)[entry * parts];
  }
  return sum;
}

/// Calls `function(Real{}, Index{}, parts)` with the matrix's types.
template <class Function>
void with_matrix_types(const sparse_form& a, const Function& function) {
  const int parts = a.value_type == dtype::c64 || a.value_type == dtype::c128 ? 2 : 1;
  with_index_type(a.index_type, [&](auto index) {
    if (a.value_type == dtype::f32 || a.value_type == dtype::c64) return function(float{}, index, parts);
    return function(double{}, index, parts);
  });
}

/// On the host: the diagonal items of `count` rows.
inline void copy_diagonal(const sparse_form& a, std::int64_t first, std::int64_t count, void* diagonal) {
  with_matrix_types(a, [&]<class Real, class Index>(Real, Index, int parts) {
    const auto* offsets = static_cast<const Index*>(a.offsets);
    for (std::int64_t row = first; row < first + count; ++row) {
      static_cast<Real*>(diagonal)[row * parts] =
          sum_in_column<Real, Index>(a, parts, row, offsets[row], offsets[row + 1], 1);
    }
  });
}

}  // namespace lanewise::patterns::conjugate_gradient
