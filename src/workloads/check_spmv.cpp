#include "workloads/check_spmv.hpp"

#include <type_traits>
#include <vector>

#include "patterns/sparse/storage.hpp"
#include "patterns/spmv/typed_form.hpp"
#include "runtime/message.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

using patterns::complex_value;
using patterns::is_complex_value;
using patterns::spmv::typed_form;

template <class T>
auto real_part(const T& value) {
  if constexpr (is_complex_value<T>) {
    return value.real;
  } else {
    return value;
  }
}

/// How T is judged: in a type with at least 11 more bits.
template <class T>
struct finer {
  using real = decltype(real_part(T{}));
  using wide_real = std::conditional_t<sizeof(real) == 4, double, long double>;
  using wide = std::conditional_t<is_complex_value<T>, complex_value<wide_real>, wide_real>;

  static wide of(const T& value) {
    if constexpr (is_complex_value<T>) {
      return {value.real, value.imaginary};
    } else {
      return value;
    }
  }

  /// It bounds both parts of a product, since it is at least the modulus.
  static wide_real size(const wide& value) {
    if constexpr (is_complex_value<T>) {
      return std::abs(value.real) + std::abs(value.imaginary);
    } else {
      return std::abs(value);
    }
  }

  static bool is_whole(const T& value) {
    if constexpr (is_complex_value<T>) {
      return value.real == std::trunc(value.real) && value.imaginary == std::trunc(value.imaginary);
    } else {
      return value == std::trunc(value);
    }
  }

  static std::string text(const wide& value) {
    if constexpr (is_complex_value<T>) {
      return detail::message(value.real, std::signbit(value.imaginary) ? "" : "+", value.imaginary, 'i');
    } else {
      return detail::message(value);
    }
  }
};

template <class T>
struct sum_of_products {
  using fine = finer<T>;

  typename fine::wide sum{};
  typename fine::wide_real magnitude = 0;
  std::int64_t terms = 0;
  bool whole = true;

  void add(const T& first, const T& second) {
    sum += fine::of(first) * fine::of(second);
    magnitude += fine::size(fine::of(first)) * fine::size(fine::of(second));
    ++terms;
    whole = whole && fine::is_whole(first) && fine::is_whole(second);
  }

  void scale(const T& factor) {
    sum = fine::of(factor) * sum;
    magnitude *= fine::size(fine::of(factor));
    whole = whole && fine::is_whole(factor);
  }
};

template <class T>
class row_judge {
  using fine = finer<T>;
  using limits = std::numeric_limits<typename fine::real>;
  using wide_real = typename fine::wide_real;

 public:
  row_judge(const T* y_before, const T* y, const spmv_options& options, findings& found)
      : y_before_(y_before), y_(y), options_(options), found_(found) {}

  /// Returns the row's error.
  double judge(std::int64_t row, const sum_of_products<T>& products) const {
    sum_of_products<T> expected = is_zero(options_.alpha) ? sum_of_products<T>{} : products;
    expected.scale(factor(options_.alpha));
    if (!is_zero(options_.beta)) expected.add(factor(options_.beta), y_before_[row]);

    const typename fine::wide actual = fine::of(y_[row]);
    const wide_real bound = bound_for(expected);
    const wide_real error = fine::size(actual - expected.sum);
    if (std::isfinite(error) && error <= bound) return static_cast<double>(error);
    if (!std::isfinite(fine::size(actual)) && owes_no_number(expected, actual)) return 0;
    found_.fail(row,
                detail::message("y[", row, "] is ", fine::text(actual), " but should be ", fine::text(expected.sum),
                                std::isfinite(bound) && bound > 0 ? detail::message(", within ", bound) : ""));
    return std::isnan(error) ? std::numeric_limits<double>::infinity() : static_cast<double>(error);
  }

 private:
  static bool is_zero(const scalar& given) { return given.real == 0 && given.imaginary == 0; }
  static T factor(const scalar& given) { return patterns::value_of<T>(given.real, given.imaginary); }

  wide_real bound_for(const sum_of_products<T>& expected) const {
    constexpr wide_real unit = limits::epsilon() / 2;
    if (expected.whole && expected.magnitude * unit < 1) return 0;
    const bool in_blocks = options_.variant.empty() || options_.variant == "tuned";
    const double depth = in_blocks ? blocked_depth(expected.terms, 4096) : static_cast<double>(expected.terms);
    // A GPU's atomics flush whatever is below the least normal number.
    const wide_real underflow = 4 * wide_real{limits::min()} * (1 + fine::size(fine::of(factor(options_.alpha))));
    return (depth + 6) * unit * expected.magnitude + (expected.terms + 1) * underflow;
  }

  /// Whether `actual`, which is not finite, is right.
  static bool owes_no_number(const sum_of_products<T>& expected, const typename fine::wide& actual) {
    // Whether finite terms overflow depends on the order in which they are added.
    if (std::isfinite(expected.magnitude)) return expected.magnitude > limits::max();
    if constexpr (is_complex_value<T>) {
      return true;  // Which part is NaN and which infinite depends on where alpha is applied.
    } else {
      return std::isnan(expected.sum) ? std::isnan(actual) : actual == expected.sum;
    }
  }

  const T* y_before_;
  const T* y_;
  const spmv_options& options_;
  findings& found_;
};

}  // namespace

verdict check_spmv(const sparse_matrix& a, const any_const_view& x, const any_const_view& y_before,
                   const any_const_view& y, const spmv_options& options) {
  findings found("y");
  patterns::spmv::with_typed_form(a.storage().form, [&]<class T, class Index>(const typed_form<T, Index>& form) {
    const T* factors = static_cast<const T*>(x.data());
    const bool by_rows = a.format() == sparse_format::csr;
    std::vector<sum_of_products<T>> gathered(by_rows ? 0 : form.rows);
    if (!by_rows) {
      for_each_entry(a.format(), form, [&](std::int64_t row, std::int64_t column, const T& value) {
        gathered[row].add(value, factors[column]);
      });
    }
    const auto sum_of = [&](std::int64_t row) {
      if (!by_rows) return gathered[row];
      sum_of_products<T> sum;
      for (Index at = form.offsets[row]; at < form.offsets[row + 1]; ++at) {
        sum.add(form.values[at], factors[form.column_indices[at]]);
      }
      return sum;
    };
    const row_judge rows(static_cast<const T*>(y_before.data()), static_cast<const T*>(y.data()), options, found);
    for_pieces(form.rows, 4096, [&](std::int64_t first, std::int64_t count) {
      double worst = 0;
      for (std::int64_t row = first; row < first + count; ++row) worst = std::max(worst, rows.judge(row, sum_of(row)));
      found.note_error(worst);
    });
  });
  return found.result();
}

}  // namespace lanewise::workloads
