#include "patterns/filter/problem.hpp"

namespace lanewise::patterns::filter {

extern const variant<problem> reference;

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Runs the reference.",
                                  .improves_on = "reference",
                                  .run = [](call& run, const problem& job) { reference.run(run, job); }};

}  // namespace lanewise::patterns::filter
