// What the serial reference is made of, for a checker that shares the rows of a large grid among threads.
#pragma once

#include "patterns/stencil/problem.hpp"

namespace lanewise::patterns::stencil {

/// One step for `count` rows, which are numbered through all the planes. `in` and `out` are apart.
void step_rows(const problem& pass, std::int64_t first, std::int64_t count);

}  // namespace lanewise::patterns::stencil
