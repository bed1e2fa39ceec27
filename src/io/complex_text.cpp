#include "io/complex_text.hpp"

#include <charconv>
#include <cmath>

#include "io/numbers.hpp"

namespace lanewise::io {
namespace {

/// Takes a number from the front.
std::optional<double> take_part(std::string_view& text) {
  // np.savetxt has written 1+-2j.
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (status != std::errc{}) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

template <class Real>
void append_part(std::string& text, Real part, bool with_sign) {
  char digits[32];
  const std::string_view written =
      std::isnan(part) ? "nan" : std::string_view(digits, std::to_chars(digits, std::end(digits), part).ptr);
  if (with_sign && written[0] != '-') text += '+';
  text += written;
  if (is_integer(written)) text += ".0";
}

}  // namespace

std::optional<std::complex<double>> complex_number_in(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (!text.ends_with('j') && !text.ends_with('i')) return std::nullopt;
  text.remove_suffix(1);
  const std::optional<double> first = take_part(text);
  if (!first) return std::nullopt;
  if (text.empty()) return std::complex<double>(0, *first);
  if (text[0] != '+' && text[0] != '-') return std::nullopt;
  const std::optional<double> second = take_part(text);
  if (!second || !text.empty()) return std::nullopt;
  return std::complex(*first, *second);
}

void append_complex_item(std::string& text, const array& items, std::int64_t index) {
  const auto append = [&](const auto& item) {
    append_part(text, item.real(), false);
    append_part(text, item.imag(), true);
    text += 'j';
  };
  if (items.type() == dtype::c64) return append(items.items<std::complex<float>>()[index]);
  append(items.items<std::complex<double>>()[index]);
}

}  // namespace lanewise::io
