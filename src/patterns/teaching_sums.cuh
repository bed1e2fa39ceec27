// The types that the teaching rungs of reduce and scan are compiled for.
#pragma once

#include "patterns/teaching.cuh"
#include "runtime/types.hpp"

namespace lanewise::patterns::inline LANEWISE_BACKEND {

inline requirement has_rung_types(dtype in, dtype out) {
  return {size_of(in) >= 4 && (in != dtype::f32 || out == in),
          "it takes 32- and 64-bit integers, f64, and f32 into f32"};
}

/// Calls `function(In{}, Sum{})`. Signed integers wrap as unsigned ones do, so only widening tells them apart.
template <class Function>
void with_rung_types(dtype in, dtype out, Function&& function) {
  if (in == dtype::f32) return function(float{}, float{});
  if (in == dtype::f64) return function(double{}, double{});
  if (size_of(in) == 8) return function(counter{}, counter{});
  if (size_of(out) == 4) return function(unsigned{}, unsigned{});
  return in == dtype::i32 ? function(int{}, counter{}) : function(unsigned{}, counter{});
}

}  // namespace lanewise::patterns::inline LANEWISE_BACKEND
