// The oracle: one item after another.
#include "patterns/map/problem.hpp"

namespace lanewise::patterns::map {
namespace {

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  job.with_arrays([&](const auto& a, const auto& b, const auto& out) {
    for (std::int64_t index = 0; index < job.size; ++index) {
      out.first[out.place(index)] = job.function(a.first[a.place(index)], b.first[b.place(index)]);
    }
  });
}

}  // namespace

extern const variant<problem> reference{.name = "reference", .idea = "One item after another.", .run = solve};

}  // namespace lanewise::patterns::map
