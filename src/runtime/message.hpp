// Text for error messages.
#pragma once

#include <lanewise/dtype.hpp>
#include <lanewise/operation.hpp>

#include <cstdint>
#include <span>
#include <sstream>
#include <string>

namespace lanewise::detail {

inline std::ostream& operator<<(std::ostream& out, dtype type) { return out << name_of(type); }
inline std::ostream& operator<<(std::ostream& out, op operation) { return out << name_of(operation); }

/// A shape, as in (3, 4).
inline std::ostream& operator<<(std::ostream& out, std::span<const std::int64_t> shape) {
  out << '(';
  for (std::size_t axis = 0; axis < shape.size(); ++axis) out << (axis > 0 ? ", " : "") << shape[axis];
  return out << ')';
}

template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  text.precision(15);
  (text << ... << parts);
  return text.str();
}

}  // namespace lanewise::detail
