// The shipped stencil.
#include <lanewise/detail/launch.cuh>

#include "patterns/stencil/problem.hpp"

namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND {

extern const variant<problem> basic;

extern const variant<problem> tuned{.name = "tuned",
                                    .idea = "A thread makes one cell from global memory.",
                                    .improves_on = "register_tiled",
                                    .run = [](call& run, const problem& job) { basic.run(run, job); }};

}  // namespace lanewise::patterns::stencil::inline LANEWISE_BACKEND
