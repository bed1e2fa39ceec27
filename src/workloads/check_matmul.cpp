#include "workloads/check_matmul.hpp"

#include <lanewise/detail/host_device.hpp>

#include <atomic>
#include <cmath>
#include <sstream>

#include "patterns/matmul/checks.hpp"
#include "patterns/selector.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

using patterns::mix_bits;
using wide = long double;

/// Rounding to a float format moves x by at most unit |x| + least.
struct format {
  wide unit;
  wide least;
  wide largest;
};

format format_of(dtype type) {
  if (type == dtype::f16) return {0x1p-11, 0x1p-25, 65504};
  if (type == dtype::bf16) return {0x1p-8, 0x1p-134, 0x1.fep127};
  if (type == dtype::f32) return {0x1p-24, 0x1p-150, std::numeric_limits<float>::max()};
  return {0x1p-53, 0x1p-1075L, std::numeric_limits<double>::max()};
}

/// What the operands may be rounded to.
format format_of(dtype type, precision kept) {
  if (type != dtype::f32 || kept == precision::full || kept == precision::split) return {0, 0, format_of(type).largest};
  if (kept == precision::tf32) return {0x1p-11, 0x1p-136, 0x1.ffcp127};
  return format_of(kept == precision::f16 ? dtype::f16 : dtype::bf16);
}

/// The rows of a, or the columns of b, each with its k items side by side.
class operand_lines {
 public:
  operand_lines(const any_const_view& array, int axis_of_k, const any_const_view& c)
      : k_(array.extents()[array.rank() + axis_of_k]), items_(dense_items(array, axis_of_k).reals()) {
    std::int64_t stride = array.extents()[array.rank() - 3 - axis_of_k];
    first_line_.rank = std::max(c.rank() - 2, 1);
    for (int axis = c.rank() - 3, own = array.rank() - 3; axis >= 0; --axis, --own) {
      const std::int64_t extent = own >= 0 ? array.extents()[own] : 1;
      first_line_.extents[axis] = c.extents()[axis];
      first_line_.strides[axis] = extent == 1 ? 0 : stride;
      stride *= extent;
    }
    for (const double item : items_) {
      whole = whole && std::abs(item) < 0x1p53 && item == static_cast<double>(static_cast<std::int64_t>(item));
      if (std::isfinite(item)) largest = std::max(largest, std::abs(item));
    }
  }

  const double* line(std::int64_t batch, std::int64_t index) const {
    return items_.data() + (first_line_(batch) + index) * k_;
  }

  std::int64_t k() const { return k_; }

  bool whole = true;
  double largest = 0;  ///< Of the finite items.

 private:
  std::int64_t k_;
  std::vector<double> items_;
  detail::index_map first_line_;
};

struct dot_product {
  wide sum = 0;
  wide size = 0;  ///< The sum of the terms' absolute values.
};

template <class Sum>
dot_product dot(const double* a, const double* b, std::int64_t count) {
  Sum sum = 0;
  Sum size = 0;
#pragma omp simd reduction(+ : sum, size)
  for (std::int64_t index = 0; index < count; ++index) {
    const Sum term = Sum{a[index]} * b[index];
    sum += term;
    size += std::abs(term);
  }
  return {sum, size};
}

/// What a thread has seen of the errors.
struct tally {
  double worst = 0;
  double squares = 0;
  double count = 0;
  bool has_fault = false;
};

class judge {
 public:
  judge(const any_const_view& a, const any_const_view& b, const any_const_view& c_before, const any_const_view& c,
        const matmul_options& options, bool narrow_partial_sums)
      : a_(a, -1, c),
        b_(b, -2, c),
        c_(dense_items(c).reals()),
        before_(options.beta != 0 ? dense_items(c_before).reals() : std::vector<double>()),
        m_(c.extents()[c.rank() - 2]),
        n_(c.extents()[c.rank() - 1]),
        k_(options.alpha == 0 ? 0 : a_.k()),
        alpha_(k_ == 0 ? 0 : options.alpha),
        beta_(options.beta),
        of_doubles_(a.type() == dtype::f64),
        operands_(format_of(a.type(), options.precision)),
        sums_(format_of(of_doubles_ ? dtype::f64 : dtype::f32)),
        results_(format_of(c.type())) {
    const bool may_round = a.type() == dtype::f32 && options.precision != precision::full;
    const bool exact = a_.whole && b_.whole && a_.largest * b_.largest * k_ * sums_.unit < 1 &&
                       (!may_round || std::max(a_.largest, b_.largest) <= 256);
    // Tensor cores cut each term off where they align it with the others, which costs a short sum more.
    const bool on_tensor_cores = operands_.unit > 0 || detail::is_narrow_float(a.type());
    const wide of_terms = operands_.unit * (2 + operands_.unit);
    of_sum_ = exact ? 0 : of_terms + (1 + of_terms) * std::expm1((k_ + (on_tensor_cores ? 16 : 1)) * sums_.unit);
    if (narrow_partial_sums && detail::is_narrow_float(c.type())) of_sum_ += results_.unit;
    underflow_ = exact ? 0 : 2 * k_ * (sums_.least + operands_.least * (a_.largest + b_.largest + operands_.least));
  }

  matmul_verdict check(double most_terms) {
    const std::int64_t rows = std::ssize(c_) / n_;
    const double share = most_terms / (static_cast<double>(c_.size()) * static_cast<double>(k_));
    const auto side =
        static_cast<std::int64_t>(share >= 1 || std::min(m_, n_) < 8 ? 1 : std::ceil(std::sqrt(1 / share)));
    if (side > 1) sum_columns(rows / m_);
    const std::int64_t step = 1 + 4 * chunk * side * side / (n_ * (k_ + 16));
    std::vector<tally> tallies(detail::divide_up(rows, step));
    for_pieces(rows, step, [&](std::int64_t first, std::int64_t count) {
      for (std::int64_t row = first; row < first + count; ++row) check_row(row, side, tallies[first / step]);
    });
    tally total;
    for (const tally& each : tallies) {
      found_.note_error(each.worst);
      total.squares += each.squares;
      total.count += each.count;
    }
    return {found_.result(), std::sqrt(total.squares / std::max(total.count, 1.0))};
  }

 private:
  static double sign_of(std::int64_t column) { return mix_bits(column + 1) % 2 == 0 ? 1 : -1; }

  dot_product dot_of(const double* a, const double* b) const {
    return of_doubles_ ? dot<wide>(a, b, k_) : dot<double>(a, b, k_);
  }

  /// `row` counts through all batches.
  void check_row(std::int64_t row, std::int64_t side, tally& errors) {
    if (side == 1 || row % m_ == m_ - 1) {
      for (std::int64_t column = 0; column < n_; ++column) check_item(row, column, errors);
      return;
    }
    for (std::int64_t first = 0; first < n_; first += side) {
      const std::uint64_t bits = mix_bits(row / side * n_ + first + 1);
      const auto column = static_cast<std::int64_t>(first + (bits >> 32) % std::min(side, n_ - first));
      if (static_cast<std::int64_t>(bits % side) == row % side) check_item(row, column, errors);
    }
    check_item(row, n_ - 1, errors);
    if (failed_ || !looks_wrong(row)) return;
    tally apart;
    for (std::int64_t column = 0; column < n_; ++column) check_item(row, column, apart);
    errors.worst = std::max(errors.worst, apart.worst);
  }

  /// For each batch: b times the signs, and the sum of the sizes in each row of b.
  void sum_columns(std::int64_t batches) {
    signed_sums_.resize(batches * k_);
    size_sums_.resize(batches * k_);
    for_pieces(batches, 1, [&](std::int64_t batch, std::int64_t) {
      for (std::int64_t column = 0; column < n_; ++column) {
        const double* line = b_.line(batch, column);
        const double sign = sign_of(column);
        for (std::int64_t step = 0; step < k_; ++step) {
          signed_sums_[batch * k_ + step] += sign * line[step];
          size_sums_[batch * k_ + step] += std::abs(line[step]);
        }
      }
    });
  }

  /// Errors with random signs add up as a square root does. A false alarm costs only time.
  bool looks_wrong(std::int64_t row) const {
    const double* line = a_.line(row / m_, row % m_);
    wide difference = alpha_ * dot_of(line, &signed_sums_[row / m_ * k_]).sum;
    const wide size = std::abs(alpha_) * dot_of(line, &size_sums_[row / m_ * k_]).size;
    wide held = 0;
    for (std::int64_t column = 0; column < n_; ++column) {
      const double added = beta_ == 0 ? 0 : beta_ * before_[row * n_ + column];
      difference += sign_of(column) * (added - c_[row * n_ + column]);
      held += std::abs(added) + std::abs(c_[row * n_ + column]);
    }
    const wide usual = (of_sum_ * size / 2 + (2 * results_.unit + 4 * sums_.unit) * held) / std::sqrt(wide(n_));
    return !std::isfinite(difference) || std::abs(difference) > usual;
  }

  void check_item(std::int64_t row, std::int64_t column, tally& errors) {
    const std::int64_t place = row * n_ + column;
    const double* a = a_.line(row / m_, row % m_);
    const double* b = b_.line(row / m_, column);
    const auto [sum, size] = dot_of(a, b);
    const wide added = beta_ == 0 ? 0 : wide{beta_} * before_[place];
    const wide expected = alpha_ * sum + added;
    const wide actual = c_[place];
    if (!std::isfinite(expected) && (actual == expected || (std::isnan(actual) && std::isnan(expected)))) return;

    // Alpha and beta are rounded, and so are their products, and then the sum of those.
    const wide of_product = std::abs(alpha_) * (of_sum_ * size + underflow_);
    const wide in_register =
        of_product + 4 * (sums_.unit * (std::abs(alpha_ * sum) + of_product + std::abs(added)) + sums_.least);
    const wide bound = in_register + results_.unit * (std::abs(expected) + in_register) + results_.least;
    const wide error = std::abs(actual - expected);
    if (std::isfinite(error) && error <= bound) {
      const wide scale = std::abs(alpha_) * size + std::abs(added);
      const auto relative = static_cast<double>(scale > 0 ? error / scale : 0);
      errors.worst = std::max(errors.worst, static_cast<double>(error));
      errors.squares += relative * relative;
      ++errors.count;
      return;
    }
    if (!std::isfinite(actual) && may_overflow(a, b, added, actual, expected, bound)) return;
    errors.worst = std::isfinite(error) ? std::max(errors.worst, static_cast<double>(error)) : HUGE_VAL;
    failed_ = true;
    if (errors.has_fault) return;  // A thread goes through its items in order, and only the first fault is told.
    errors.has_fault = true;
    std::ostringstream text;
    text.precision(of_doubles_ ? 17 : 9);
    text << "c[" << (std::ssize(c_) > m_ * n_ ? detail::message("batch ", row / m_, ", ") : "") << row % m_ << ", "
         << column << "] is " << actual << " but should be " << expected;
    text.precision(3);
    if (std::isfinite(bound)) text << ", within " << bound;
    found_.fail(place, text.str());
  }

  /// Whether an infinity or NaN that was not expected has a cause. Whether finite terms overflow, and which way,
  /// depends on the order in which they are added.
  bool may_overflow(const double* a, const double* b, wide added, wide actual, wide expected, wide bound) const {
    if (std::isnan(expected)) return false;
    const bool finite = std::isfinite(expected);
    if (finite && std::abs(expected) + bound > results_.largest && actual * expected > 0) return true;
    wide size = 0;
    for (std::int64_t step = 0; step < k_; ++step) {
      const wide high = std::max(std::abs(a[step]), std::abs(b[step]));
      const wide low = std::min(std::abs(a[step]), std::abs(b[step]));
      // A narrower format can make an operand infinite, or one that meets an infinity zero.
      if (std::isinf(high) ? low < 2 * operands_.least || (std::isfinite(low) && low > operands_.largest)
                           : high > operands_.largest)
        return true;
      if (std::isfinite(high)) size += high * low;
    }
    const wide reach =
        std::max<wide>(1, std::abs(alpha_)) * size * (1 + of_sum_) + (std::isfinite(added) ? std::abs(added) : 0);
    return reach > sums_.largest && (finite || std::isnan(actual));
  }

  operand_lines a_;
  operand_lines b_;
  std::vector<double> c_;
  std::vector<double> before_;
  std::int64_t m_;
  std::int64_t n_;
  std::int64_t k_;
  double alpha_;
  double beta_;
  bool of_doubles_;
  format operands_;
  format sums_;
  format results_;
  wide of_sum_;     ///< The bound on a sum's error, as a share of its terms' sizes.
  wide underflow_;  ///< What is added to that for operands and terms too small for their formats.
  std::vector<double> signed_sums_;
  std::vector<double> size_sums_;
  findings found_{"c"};
  std::atomic<bool> failed_ = false;
};

}  // namespace

matmul_verdict check_matmul(const any_const_view& a, const any_const_view& b, const any_const_view& c_before,
                            const any_const_view& c, const matmul_options& options, double most_terms,
                            bool narrow_partial_sums) {
  if (c.size() == 0) return {};
  const patterns::matmul::plain_product plain = patterns::matmul::in_plain_form(a, b, c, options);
  return judge(plain.a, plain.b, c_before, plain.c, options, narrow_partial_sums).check(most_terms);
}

}  // namespace lanewise::workloads
