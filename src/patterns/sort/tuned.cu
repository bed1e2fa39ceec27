#include <lanewise/detail/launch.cuh>
#include "patterns/sort/problem.hpp"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {
extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Not written yet.",
    .declines = [](const device_limits&, const problem&) { return "it is not written yet"; },
    .run = [](call&, const problem&) {}};
}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
