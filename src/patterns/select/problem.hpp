// A selection, as its variants get it.
#pragma once

#include "patterns/select/comparisons.hpp"
#include "patterns/source.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::select {

/// Which items are kept.
enum class rule : std::uint8_t { compared, flagged, first_of_run };

struct problem {
  rule keeps;
  source in;  ///< May be empty.
  void* out;  ///< Dense. Apart from `in`, or the very same items.
  std::int64_t* count;
  rung_options rung;

  // For `compared`.
  comparison where{};
  long double value = 0;

  // For `flagged`.
  source flags{};

  // For `first_of_run`, if the runs' lengths are wanted.
  void* lengths = nullptr;
  int length_bytes = 0;  ///< 4 or 8; otherwise zero.

  template <class Bits>
  range_test<Bits> range() const {
    return range_for(in.type, where, value).narrowed<Bits>();
  }
};

}  // namespace lanewise::patterns::select
