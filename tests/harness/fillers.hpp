// What goes into a test's inputs. Nothing is drawn until a case runs, so a case that is left out costs nothing.
#pragma once

#include <lanewise/view.hpp>

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "workloads/generate.hpp"

namespace lanewise::tests {

using workloads::distribution;

/// Holds any value of any item type exactly.
using value = long double;
using values = std::vector<value>;

inline constexpr value nan = std::numeric_limits<value>::quiet_NaN();
inline constexpr value infinity = std::numeric_limits<value>::infinity();

value lowest_of(dtype type);
value highest_of(dtype type);

/// Writes the items of a dense host array. A value past the ends of an integer type becomes that end.
struct filler {
  std::string name;
  std::function<void(const any_view& to, std::uint64_t seed)> fill;
};

filler drawn(distribution spread);

/// Integers over the whole type; floats of both signs and many sizes, so that the order of a sum shows in its bits.
filler mixed();

/// Whole numbers so small that even an f32 sum of all of them is exact.
filler small_whole();

filler between(value low, value high);

/// From `low` to `high` in uneven steps that never go back, each value `repeats` times.
filler rising(value low, value high, int repeats = 1);

/// Across the whole type, with noise, so that the running maximum (or, falling, the minimum) keeps changing.
filler drifting(bool upward);

/// Only that many different values.
filler few(int count);

/// `base`, with one item in `every` replaced by an end of the type, a zero of either sign, a subnormal or NaN.
filler with_specials(const filler& base, int every);

/// `base`, with `item` at each of the places.
filler planted(const filler& base, const std::vector<std::int64_t>& places, value item);

/// These items, over and over.
filler listed(values items);

}  // namespace lanewise::tests
