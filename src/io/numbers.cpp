#include "io/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "io/complex_text.hpp"
#include "runtime/narrow.hpp"

namespace lanewise::io {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::size_t leading_digits(std::string_view text) { return std::ranges::find_if_not(text, is_digit) - text.begin(); }

bool accept(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

template <class T>
bool parse_all(std::string_view text, T& value) {
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  return status == std::errc{} && end == text.data() + text.size();
}

/// Well formed, though perhaps out of range.
bool is_plain(std::string_view text) {
  double value = 0;
  return !text.empty() &&
         std::from_chars(text.data(), text.data() + text.size(), value).ptr == text.data() + text.size();
}

/// Takes one mark between thousands, if exactly three digits follow it.
bool accept_group_mark(std::string_view& text, char decimal_mark) {
  for (const std::string_view mark : {decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (text.starts_with(mark) && leading_digits(text.substr(mark.size())) == 3) return accept(text, mark);
  }
  return false;
}

template <class T>
bool parse_as(std::string_view plain, T& item) {
  if (parse_all(plain, item)) return true;
  // Left over: "3.0" or "1e3" for an integer, and what is too small for a float. A long double holds any 64-bit
  // integer exactly.
  long double wide = 0;
  if (!parse_all(plain, wide)) return false;
  const bool fits = std::is_floating_point_v<T> ? std::abs(wide) < 1
                                                : wide == std::trunc(wide) &&
                                                      wide >= std::numeric_limits<T>::lowest() &&
                                                      wide <= std::numeric_limits<T>::max();
  if (fits) item = static_cast<T>(wide);
  return fits;
}

template <narrow_float T>
bool parse_as(std::string_view plain, T& item) {
  double wide = 0;
  if (!parse_as(plain, wide) || (std::isfinite(wide) && std::isinf(float{T(wide)}))) return false;
  item = T(wide);
  return true;
}

template <class T>
T printable(T item) {
  return item;
}

/// The number with the fewest digits that rounds to the item. A small whole number keeps all of its own: bf16's 752
/// would be 750.
template <narrow_float T>
double printable(T item) {
  const double exact = item;
  if (!std::isfinite(exact) || (exact == std::trunc(exact) && std::abs(exact) < 1e6)) return exact;
  for (int decimals = 0;; ++decimals) {
    char digits[32];
    const char* end = std::to_chars(digits, std::end(digits), exact, std::chars_format::scientific, decimals).ptr;
    double shorter = 0;
    std::from_chars(digits, end, shorter);
    if (T(shorter).bits == item.bits) return shorter;
  }
}

}  // namespace

std::string_view plain_number(std::string_view text, char decimal_mark, std::string& storage) {
  if (is_integer(text) || (decimal_mark == '.' && is_plain(text))) return text;
  storage.clear();
  if (accept(text, "-") || accept(text, "\u2212")) {
    storage += '-';
  } else {
    accept(text, "+");
  }
  std::size_t digits = leading_digits(text);
  const bool may_group = digits >= 1 && digits <= 3 && text[0] != '0';
  do {
    digits = leading_digits(text);
    storage += text.substr(0, digits);
    text.remove_prefix(digits);
  } while (may_group && accept_group_mark(text, decimal_mark));

  if (text.starts_with('-')) return {};
  for (const char letter : text) {
    if (letter == '.' && decimal_mark != '.') return {};
    storage += letter == decimal_mark ? '.' : letter == 'D' || letter == 'd' ? 'e' : letter;  // Fortran's exponent.
  }
  return is_plain(storage) ? std::string_view(storage) : std::string_view();
}

bool is_number(std::string_view text) {
  std::string storage;
  return !plain_number(text, '.', storage).empty() || !plain_number(text, ',', storage).empty() ||
         complex_number_in(text);
}

bool is_integer(std::string_view plain) {
  accept(plain, "-");
  return !plain.empty() && leading_digits(plain) == plain.size();
}

bool parse_number(std::string_view plain, dtype type, void* item) {
  return detail::with_any_type(type, [&]<class T>(T) { return parse_as(plain, *static_cast<T*>(item)); });
}

void append_item(std::string& text, const array& items, std::int64_t index) {
  if (detail::is_complex(items.type())) return append_complex_item(text, items, index);
  char digits[32];
  const std::string_view written = detail::with_any_type(items.type(), [&]<class T>(T) -> std::string_view {
    const auto item = printable(items.items<T>()[index]);
    if (std::isnan(item)) return "nan";
    return {digits, std::to_chars(digits, std::end(digits), item).ptr};
  });
  text += written;
  if (detail::is_any_float(items.type()) && is_integer(written)) text += ".0";
}

std::string item_text(const array& items, std::int64_t index) {
  std::string text;
  append_item(text, items, index);
  return text;
}

}  // namespace lanewise::io
