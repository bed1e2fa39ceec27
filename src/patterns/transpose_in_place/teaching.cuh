// What the teaching rungs of the transpose in place share.
#pragma once

#include "patterns/transpose/teaching.cuh"
#include "patterns/transpose_in_place/problem.hpp"
#include "patterns/transpose_in_place/triangle.hpp"

namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND {

using transpose::matrix;
using transpose::usual_threads;
using transpose::usual_tile;
using transpose::with_word;

inline constexpr const char* takes_squares = "it takes square matrices";

}  // namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND
