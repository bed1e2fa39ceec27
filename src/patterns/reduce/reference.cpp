// The serial oracle for reduce. It also defines the order of a float sum, which the tuned variants match bit for bit
// unless there are segments.
#include <bit>

#include "patterns/reduce/problem.hpp"
#include "patterns/serial.hpp"

namespace lanewise::patterns::reduce {
namespace {

/// Neighbours in pairs, then pairs of pairs: the left part is the largest power of two that leaves a right part.
template <class Sum, class In>
Sum pairwise_sum(const In* line, const index_map& item, std::int64_t first, std::int64_t count) {
  if (count == 0) return Sum{};
  if (count == 1) return static_cast<Sum>(line[item(first)]);
  const auto left = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count - 1)));
  return wrapping_add(pairwise_sum<Sum>(line, item, first, left),
                      pairwise_sum<Sum>(line, item, first + left, count - left));
}

template <class In, class Sum>
void sum_lines(const problem& job) {
  const lines& in = job.layout.in;
  for_each_run(in, job.segments, [&](std::int64_t result, std::int64_t line, std::int64_t first, std::int64_t end) {
    const In* items = in.length > 0 ? static_cast<const In*>(job.in) + in.start(line) : nullptr;
    // Adding to zero turns a sum of -0.0 into 0.0, as in NumPy.
    static_cast<Sum*>(job.out)[job.layout.out(result)] =
        wrapping_add(Sum{}, pairwise_sum<Sum>(items, in.item, first, end - first));
  });
}

template <class T>
void find_extremes(const problem& job) {
  const lines& in = job.layout.in;
  for_each_run(in, job.segments, [&](std::int64_t result, std::int64_t line, std::int64_t first, std::int64_t end) {
    const auto item = [&](std::int64_t index) {
      const T value = static_cast<const T*>(job.in)[in.start(line) + in.item(index)];
      if (!job.skip_nan || !std::isnan(value)) return value;
      return static_cast<T>(std::numeric_limits<T>::infinity() * (job.operation == op::min ? 1 : -1));
    };
    std::int64_t best = first < end ? first : -1;
    for (std::int64_t index = first + 1; index < end; ++index) {
      if (replaces(job.operation, item(index), item(best))) best = index;
    }
    if (job.operation == op::min || job.operation == op::max) {
      static_cast<T*>(job.out)[job.layout.out(result)] = best < 0 ? identity_of<T>(job.operation) : item(best);
    } else {
      static_cast<std::int64_t*>(job.out)[job.layout.out(result)] = best;
    }
  });
}

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  if (job.operation == op::sum) {
    with_sum_types(job.in_type, job.out_type, [&]<class In, class Sum>(In, Sum) { sum_lines<In, Sum>(job); });
  } else {
    with_type(job.in_type, [&]<class T>(T) { find_extremes<T>(job); });
  }
}

}  // namespace

extern const variant<problem> reference{.name = "reference", .idea = "One thread, one item at a time.", .run = solve};

}  // namespace lanewise::patterns::reduce
