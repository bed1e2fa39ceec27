// What the checkers of sort and partition share: whether one list of pairs is a rearrangement of another, and a stable
// one.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "workloads/items.hpp"

namespace lanewise::workloads {

/// Keys, each with a value unless `values` is empty.
struct pairs {
  items keys;
  items values;

  std::int64_t size() const { return keys.size; }
  pairs part(std::int64_t first, std::int64_t count) const {
    return {keys.part(first, count), values.size > 0 ? values.part(first, count) : values};
  }
};

/// Gives each key its *standing*: the number that it is ordered by. Keys with the same standing are *tied*.
template <class Standing>
using standings_of = std::function<std::vector<Standing>(const items& keys)>;

/// Rising order, with every NaN last and tied.
template <class Standing>
bool precedes(Standing a, Standing b) {
  if constexpr (std::is_floating_point_v<Standing>) return !std::isnan(a) & !(a >= b);
  return a < b;
}

/// Empty if `out` holds the pairs of `in`, in any order. It misses a fault by a chance of about 2^-64.
std::string fault_in_contents(const pairs& in, const pairs& out);

/// The first position of `out` whose pair a stable sort of `in` would not put there, or `out.size()`. It is exact.
/// `out` must be in order, and must hold the keys of `in`. A long input is copied once.
template <class Standing>
std::int64_t first_unstable(const pairs& in, const pairs& out, const standings_of<Standing>& standings);

}  // namespace lanewise::workloads
