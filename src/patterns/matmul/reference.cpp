// The serial oracle for matrix multiply: each item of c is one sum, from left to right.
#include "patterns/matmul/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::matmul {
namespace {

template <class In, class Out>
void multiply(const problem& job) {
  using Sum = std::conditional_t<std::is_same_v<In, double>, double, float>;
  const auto a = job.a.as<const In>();
  const auto b = job.b.as<const In>();
  const auto c = job.c.as<Out>();
  for (std::int64_t batch = 0; batch < job.batches; ++batch) {
    for (std::int64_t row = 0; row < job.m; ++row) {
      for (std::int64_t column = 0; column < job.n; ++column) {
        Sum sum = 0;
        for (std::int64_t step = 0; step < job.k; ++step) {
          sum += Sum(a.data[a.offset(batch, row, step)]) * Sum(b.data[b.offset(batch, step, column)]);
        }
        sum *= Sum(job.alpha);
        Out& item = c.data[c.offset(batch, row, column)];
        item = Out(job.beta == 0 ? sum : sum + Sum(job.beta) * Sum(item));
      }
    }
  }
}

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  with_any_float(job.in_type, [&]<class In>(In) {
    if constexpr (narrow_float<In>) {
      if (job.out_type == dtype::f32) return multiply<In, float>(job);
    }
    multiply<In, In>(job);
  });
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread makes each sum from left to right.", .run = solve};

}  // namespace lanewise::patterns::matmul
