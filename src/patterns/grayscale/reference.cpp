// The serial oracle for colour to grey.
#include "patterns/grayscale/problem.hpp"

namespace lanewise::patterns::grayscale {
namespace {

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  job.with_types([&]<class In, class Out>(In, Out) {
    const placed<const In> in = job.in.as<const In>();
    const placed<Out> out = job.out.as<Out>();
    for (std::int64_t pixel = 0; pixel < job.size; ++pixel) {
      const unsigned clipped = job.convert(in.first + in.place(pixel), out.first + out.place(pixel));
      if (job.clipped != nullptr) *job.clipped += clipped;
    }
  });
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread converts one pixel after another.", .run = solve};

}  // namespace lanewise::patterns::grayscale
