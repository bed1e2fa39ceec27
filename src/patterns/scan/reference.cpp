// The serial oracle for scan: left to right, as NumPy's accumulate goes.
#include "patterns/scan/problem.hpp"
#include "patterns/serial.hpp"

namespace lanewise::patterns::scan {
namespace {

template <class T>
T combine(op operation, T running, T item) {
  if (operation == op::sum) return wrapping_add(running, item);
  return replaces(operation, item, running) ? item : running;
}

template <class In, class Out>
void scan_lines(const problem& job) {
  const lines& in = job.layout.in;
  const lines& out = job.layout.out;
  if (in.length == 0) return;
  for_each_run(in, job.segments, [&](std::int64_t, std::int64_t line, std::int64_t first, std::int64_t end) {
    Out running = identity_of<Out>(job.operation);
    for (std::int64_t index = first; index < end; ++index) {
      const auto item = static_cast<Out>(static_cast<const In*>(job.in)[in.start(line) + in.item(index)]);
      const Out before = running;
      running = index == first && !job.exclusive ? item : combine(job.operation, running, item);
      static_cast<Out*>(job.out)[out.start(line) + out.item(index)] = job.exclusive ? before : running;
    }
  });
}

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  with_sum_types(job.in_type, job.out_type, [&]<class In, class Out>(In, Out) { scan_lines<In, Out>(job); });
}

}  // namespace

extern const variant<problem> reference{.name = "reference", .idea = "One thread, left to right.", .run = solve};

}  // namespace lanewise::patterns::scan
