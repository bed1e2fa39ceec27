#pragma once

#include <cstdint>

namespace lanewise {

/// What a filter finds past the ends of `a b c d`. The names are scipy.ndimage's.
enum class border : std::uint8_t {
  reflect,   ///< d c b a | a b c d | d c b a
  mirror,    ///<   d c b | a b c d | c b a
  nearest,   ///< a a a a | a b c d | d d d d
  wrap,      ///< a b c d | a b c d | a b c d
  constant,  ///< k k k k | a b c d | k k k k
};

}  // namespace lanewise
