// The serial oracle for scan: left to right, as NumPy's accumulate goes.
#include "patterns/scan/problem.hpp"
#include "patterns/serial.hpp"

namespace lanewise::patterns::scan {
namespace {

template <class T>
T identity_of(op operation) {
  using limits = std::numeric_limits<T>;
  if (operation == op::sum) return T{};
  if (operation == op::min) return limits::has_infinity ? limits::infinity() : limits::max();
  return limits::has_infinity ? static_cast<T>(-limits::infinity()) : limits::lowest();
}

template <class T>
T combine(op operation, T running, T item) {
  if (operation == op::sum) return wrapping_add(running, item);
  return replaces(operation, item, running) ? item : running;
}

template <class In, class Out>
void scan_lines(const problem& job) {
  const auto& [in, out] = job.layout;
  for (std::int64_t line = 0; line < in.count && in.length > 0; ++line) {
    Out running = identity_of<Out>(job.operation);
    for (std::int64_t index = 0; index < in.length; ++index) {
      const auto item = static_cast<Out>(static_cast<const In*>(job.in)[in.start(line) + in.item(index)]);
      const Out before = running;
      running = index == 0 && !job.exclusive ? item : combine(job.operation, running, item);
      static_cast<Out*>(job.out)[out.start(line) + out.item(index)] = job.exclusive ? before : running;
    }
  }
}

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  with_sum_types(job.in_type, job.out_type, [&]<class In, class Out>(In, Out) { scan_lines<In, Out>(job); });
}

}  // namespace

extern const variant<problem> reference{.name = "reference", .idea = "One thread, left to right.", .run = solve};

}  // namespace lanewise::patterns::scan
