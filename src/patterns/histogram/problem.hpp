// A histogram, as its variants get it.
#pragma once

#include "patterns/histogram/bins.hpp"
#include "patterns/source.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::histogram {

struct problem {
  std::int64_t size;  ///< May be zero.
  int bins;
  source values;
  source weights;  ///< f32 or f64, if `weighted`.
  source edges;    ///< f64 or the type of the values, unless `even`.
  bool weighted;
  bool even;
  spacing even_edges;
  void* counts;  ///< Dense, holding anything: f64 if `weighted`, or else 64-bit integers.
  rung_options rung;
};

}  // namespace lanewise::patterns::histogram
