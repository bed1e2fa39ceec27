// The serial oracle for histogram: it looks each value up among the edges, with no estimate to go wrong.
#include "patterns/histogram/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::histogram {
namespace {

template <class T>
T item_at(const source& array, std::int64_t index) {
  return static_cast<const T*>(array.data)[array.map(index)];
}

/// `edge(index)` gives each of the bins + 1 edges, in the type in which values are compared with them.
template <class T, class EdgeAt>
void count_on(const problem& job, EdgeAt edge) {
  for (std::int64_t index = 0; index < job.size; ++index) {
    const auto value = static_cast<decltype(edge(0))>(item_at<T>(job.values, index));
    if (!(value >= edge(0) && value <= edge(job.bins))) continue;
    int bin = 0;
    for (int past = job.bins; past - bin > 1;) {
      const int middle = bin + (past - bin) / 2;
      (edge(middle) <= value ? bin : past) = middle;
    }
    if (!job.weighted) {
      ++static_cast<std::uint64_t*>(job.counts)[bin];
    } else {
      static_cast<double*>(job.counts)[bin] +=
          job.weights.type == dtype::f32 ? item_at<float>(job.weights, index) : item_at<double>(job.weights, index);
    }
  }
}

template <class T>
void count(const problem& job) {
  using real = real_for<T>;
  const spacing& even = job.even_edges;
  if (job.even) {
    count_on<T>(job, [&](int index) -> real {
      if (index == job.bins) return static_cast<real>(even.stop);
      return even.f32_arithmetic ? even.f32_edge(static_cast<float>(index)) : even.edge<real>(index);
    });
  } else if (job.edges.type == dtype::f64) {
    count_on<T>(job, [&](int index) { return item_at<double>(job.edges, index); });
  } else {
    count_on<T>(job, [&](int index) { return item_at<T>(job.edges, index); });
  }
}

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  run.zero(job.counts, job.bins * sizeof(std::uint64_t));
  with_type(job.values.type, [&]<class T>(T) { count<T>(job); });
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread, with a binary search of the edges for each value.", .run = solve};

}  // namespace lanewise::patterns::histogram
