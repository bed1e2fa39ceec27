// The tuned CPU stencil.
#include "patterns/cpu_threads.hpp"
#include "patterns/stencil/passes.hpp"
#include "patterns/stencil/reference.hpp"

namespace lanewise::patterns::stencil {
namespace {

void solve(call& run, const problem& job) {
  const std::int64_t rows = job.depth * job.height;
  for_each_pass(run, job, job.steps, [&](const problem& pass) {
    for_each_piece(threads_for(run, rows * job.width), rows, divide_up<std::int64_t>(1 << 14, job.width),
                   [&](std::int64_t first, std::int64_t count, int /*worker*/) { step_rows(pass, first, count); });
  });
}

}  // namespace

extern const variant<problem> cpu{
    .name = "tuned", .idea = "Threads share the rows.", .improves_on = "reference", .run = solve};

}  // namespace lanewise::patterns::stencil
