#include "patterns/filter/problem.hpp"
#include "patterns/teaching.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

extern const variant<problem> basic;

extern const variant<problem> tuned{
    .name = "tuned",
    .idea = "Runs the basic rung.",
    .improves_on = "basic",
    .declines = [](const device_limits& limits, const problem& job) { return basic.declines(limits, job); },
    .run = [](call& run, const problem& job) { basic.run(run, job); }};

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
