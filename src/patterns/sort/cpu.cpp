#include "patterns/sort/problem.hpp"

namespace lanewise::patterns::sort {
extern const variant<problem> reference;
extern const variant<problem> cpu{
    .name = "tuned", .idea = "Not written yet.", .improves_on = "reference", .run = [](call& run, const problem& job) {
      reference.run(run, job);
    }};
}  // namespace lanewise::patterns::sort
