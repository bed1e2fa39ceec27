// Where the items of a map's arrays are. Items may be visited in any order, so all the arrays are renumbered alike, in
// the order that suits the output's memory.
#pragma once

#include <lanewise/detail/lines.hpp>

#include <cstdint>

namespace lanewise::detail {

/// Item i is `first[place(i)]`. An axis that is broadcast has a stride of zero.
template <class T>
struct placed {
  T* first;
  index_map place;

  template <class Item>
  placed<Item> as() const {
    return {static_cast<Item*>(first), place};
  }
};

/// What is common to the arrays.
struct map_shape {
  std::int64_t size = 0;
  std::int64_t columns = 1;  ///< In every array, the items of each row of this many are evenly spaced.
  bool crosswise = false;    ///< Some input is transposed: its neighbours in memory are in neighbouring rows.
};

}  // namespace lanewise::detail
