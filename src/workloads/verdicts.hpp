// What the checkers share: the rules for comparing results, and one verdict from many threads.
#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <limits>
#include <mutex>
#include <string>

#include "workloads/check.hpp"
#include "workloads/items.hpp"

namespace lanewise::workloads {

/// A sum with about twice the precision of f64, and what an error bound needs to know about its terms.
struct fine_sum {
  double high = 0;
  double low = 0;
  double magnitude = 0;   ///< The sum of the absolute values of the finite terms.
  double not_finite = 0;  ///< The sum of the other terms.
  bool whole = true;      ///< Whether every finite term is a whole number.

  void add(double term) {
    if (!std::isfinite(term)) {
      not_finite += term;
      return;
    }
    add_exactly(term);
    magnitude += std::abs(term);
    whole = whole && term == std::trunc(term);
  }

  void add(const fine_sum& later) {
    add_exactly(later.high);
    low += later.low;
    magnitude += later.magnitude;
    not_finite += later.not_finite;
    whole = whole && later.whole;
  }

 private:
  /// Knuth's two-sum: `low` collects what each addition rounds away.
  void add_exactly(double term) {
    const double sum = high + term;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }
};

/// One sum for each `chunk` of the items.
std::vector<fine_sum> chunk_sums(const items& terms);

/// How many roundings a term may meet in a parallel sum: `in_block` in its own block, and then one for each block.
inline double blocked_depth(std::int64_t terms, double in_block) {
  return std::min<double>(terms, in_block + 2 * std::sqrt(terms));
}

/// What a teaching rung adds to that, where one thread adds `tile` terms in a row or sums pass through every block in
/// turn. Zero for the variants that only build trees.
double serial_depth(std::int64_t terms, std::string_view variant, int block_size, int tile, bool rounds_between_blocks);

/// Collects comparisons from any thread, and keeps the fault with the lowest position.
class findings {
 public:
  /// With a `line_length`, faults give a position as a line and an index in it.
  explicit findings(const char* output, std::int64_t line_length = 0) : output_(output), line_length_(line_length) {}

  /// Items must be equal, where NaN equals NaN and 0.0 equals -0.0. `first` is the position of the first.
  void compare(const items& actual, const items& expected, std::int64_t first);

  /// In a sum whose terms meet at most `depth` roundings each, the error is at most depth * u * magnitude, where u is
  /// half the type's epsilon. Returns the error, which the caller passes on to `note_error`.
  double compare_sum(double actual, dtype type, const fine_sum& expected, double depth, std::int64_t position) {
    const double unit = type == dtype::f32 ? 0x1p-24 : 0x1p-53;
    // Whole numbers add exactly, in any order, while they fit the significand.
    const bool exact = expected.whole && expected.magnitude * unit < 1;
    const double bound = exact ? 0 : depth * unit * expected.magnitude;
    const double error = std::abs((actual - expected.high) - expected.low);
    if (expected.not_finite == 0 && error <= bound && std::isfinite(error)) return error;
    return judge_outlier(actual, type, expected, bound, position);
  }

  void note_error(double error);
  void fail(std::int64_t position, const std::string& fault);

  verdict result() const { return verdict_; }

 private:
  double judge_outlier(double actual, dtype type, const fine_sum& expected, double bound, std::int64_t position);
  double mismatch(std::int64_t position, long double actual, long double expected, double bound);

  const char* output_;
  std::int64_t line_length_;
  std::mutex mutex_;
  verdict verdict_;
  std::atomic<std::int64_t> first_fault_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace lanewise::workloads
