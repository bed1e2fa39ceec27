#include "patterns/reduce/problem.hpp"

namespace lanewise::patterns::reduce {

extern const variant<problem> reference;
extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Not tuned yet: the reference.",
                                  .run = [](call& run, const problem& job) { reference.run(run, job); }};

}  // namespace lanewise::patterns::reduce
