// A few numbers about a whole field.
#pragma once

#include "runtime/array.hpp"

namespace lanewise::heat {

struct levels {
  double least, greatest, mean;
};

/// Of an f32 or f64 array in host memory, with at least one cell.
levels levels_of(const array& field);

}  // namespace lanewise::heat
