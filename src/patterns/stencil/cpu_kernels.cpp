// The compiler makes the vector code from arithmetic.hpp's own expression, so each set gives the reference's bits.
#include "patterns/stencil/cpu_kernels.hpp"

#include "patterns/cpu_vectors.hpp"
#include "patterns/stencil/sweep.hpp"

namespace lanewise::patterns::stencil {
namespace {

template <class Sweep, int Bytes, class T>
inline void make_row(const T* given_weights, const T* const* given_slices, std::int64_t y_stride, T* out, int count,
                     const T* ahead) {
  constexpr int radius = Sweep::radius;
  constexpr int lanes = Bytes / sizeof(T);
  // Copies, which no store to `out` can change.
  Sweep step{};
  const T* slices[2 * radius + 1];
  for (int k = 0; k <= radius; ++k) step.weights[k] = given_weights[k];
  for (int k = 0; k <= 2 * radius; ++k) slices[k] = given_slices[k];
  const auto make = [&](std::int64_t x) {
    out[x] = step.next([&](int dz, int dy, int dx) { return slices[radius + dz][dy * y_stride + x + dx]; });
  };

  if (count < lanes) {
#pragma omp simd if (simd : false)
    for (int x = 0; x < count; ++x) make(x);
    return;
  }
  // The first and the last vector overlap their neighbours, so that the rest are aligned and none is partial.
  const std::int64_t last = count - lanes;
  std::int64_t next = lanes - items_past_boundary(out, Bytes);
  for (std::int64_t x = 0;; x = smaller(next, last), next += lanes) {
    __builtin_prefetch(ahead + x, 0, 2);
#pragma omp simd simdlen(lanes)
    for (int lane = 0; lane < lanes; ++lane) make(x + lane);
    if (x == last) return;
  }
}

}  // namespace

template <class T>
row_kernel<T> row_kernel_for(instruction_set set, const problem& job) {
  row_kernel<T> chosen = nullptr;
  with_sweep(job, [&]<class Sweep>(const Sweep& /*step*/) {
    if constexpr (std::is_same_v<typename Sweep::item, T>) {
      with_instructions(set, [&]<class Set>(Set) { chosen = Set::template compiled<make_row<Sweep, Set::bytes, T>>; });
    }
  });
  return chosen;
}

template row_kernel<float> row_kernel_for(instruction_set, const problem&);
template row_kernel<double> row_kernel_for(instruction_set, const problem&);

}  // namespace lanewise::patterns::stencil
