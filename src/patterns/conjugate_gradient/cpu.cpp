// Conjugate gradient on the CPU: three threaded passes an iteration, besides the product.
//
// The vectors are cut into pieces of a fixed length. Each piece is summed in the same lanes on every CPU, and the
// pieces' sums are added in order, so the bits do not depend on the number of threads.
#include <numeric>

#include "patterns/conjugate_gradient/chores.hpp"
#include "patterns/cpu_threads.hpp"
#include "patterns/cpu_vectors.hpp"

namespace lanewise::patterns::conjugate_gradient {
namespace {

constexpr std::int64_t piece_items = 1 << 14;
constexpr std::int64_t cached_items = 512;  ///< Written and then read again while they are in L1.

/// Adds up `function(first, count)` over the pieces.
template <class Function>
totals over_pieces(const call& run, std::int64_t size, totals* partials, const Function& function) {
  for_each_piece(threads_for(run, size), size, piece_items, [&](std::int64_t first, std::int64_t count, int) {
    partials[first / piece_items] = vectorized([=] { return function(first, count); });
  });
  return std::accumulate(partials, partials + divide_up(size, piece_items), totals{});
}

/// Adds up `term(i)` in enough lanes to hide the delay of an addition.
template <class Term>
double sum_in_lanes(std::int64_t first, std::int64_t count, const Term& term) {
  constexpr int lanes = 16;
  double sums[lanes] = {};
  const std::int64_t end = first + count;
  for (; first + lanes <= end; first += lanes) {
#pragma omp simd
    for (int lane = 0; lane < lanes; ++lane) sums[lane] += term(first + lane);
  }
  double total = std::accumulate(sums, sums + lanes, 0.0);
  for (; first < end; ++first) total += term(first);
  return total;
}

totals do_chore(const call& run, const problem& job, const any_vectors& memory, const chore& work) {
  return with_reals(job, memory, [&](const auto& all) {
    return over_pieces(run, job.size, all.partials, [=](std::int64_t first, std::int64_t count) {
      totals sums;
      for (std::int64_t i = first; i < first + count; ++i) sums = sums + do_item(job, all, work, i);
      return sums;
    });
  });
}

void find_diagonal(const call& run, const sparse_form& a, void* diagonal) {
  for_each_piece(threads_for(run, a.entries), a.rows, 1 << 12,
                 [&](std::int64_t first, std::int64_t count, int) { copy_diagonal(a, first, count, diagonal); });
}

template <bool Jacobi, class Real>
void take_one_step(const call& run, const vectors<Real>& all, recurrence& state) {
  Real* r = all.residual;
  Real* p = all.direction;
  Real* e = all.correction;
  const Real* q = all.product;
  const auto z = [r, scales = all.inverse_diagonal](std::int64_t i) { return Jacobi ? scales[i] * r[i] : r[i]; };
  const auto pass = [&](const auto& function) { return over_pieces(run, all.size, all.partials, function); };

  const totals curvature = pass([=](std::int64_t first, std::int64_t count) {
    return totals{sum_in_lanes(first, count, [=](std::int64_t i) { return double{p[i]} * q[i]; })};
  });
  state.choose_step(curvature.first);
  if (!state.running()) return;

  const auto alpha = static_cast<Real>(state.alpha);
  const totals left = pass([=](std::int64_t first, std::int64_t count) {
    totals sums;
    for (std::int64_t start = first; start < first + count; start += cached_items) {
      const std::int64_t length = smaller(cached_items, first + count - start);
#pragma omp simd
      for (std::int64_t i = start; i < start + length; ++i) r[i] -= alpha * q[i];
      sums.first += sum_in_lanes(start, length, [=](std::int64_t i) { return double{r[i]} * r[i]; });
      if (Jacobi) sums.second += sum_in_lanes(start, length, [=](std::int64_t i) { return double{r[i]} * z(i); });
    }
    return sums;
  });
  state.choose_direction(left.first, Jacobi ? left.second : left.first);

  const auto beta = static_cast<Real>(state.beta);
  pass([=](std::int64_t first, std::int64_t count) {
#pragma omp simd
    for (std::int64_t i = first; i < first + count; ++i) {
      e[i] += alpha * p[i];
      p[i] = z(i) + beta * p[i];
    }
    return totals{};
  });
}

void iterate(const call& run, const problem& job, const any_vectors& memory, recurrence& state) {
  while (state.running()) {
    multiply(job, memory);
    with_reals(job, memory, [&](const auto& all) {
      all.inverse_diagonal != nullptr ? take_one_step<true>(run, all, state) : take_one_step<false>(run, all, state);
    });
    announce(job, state);
  }
}

}  // namespace

extern const variant<problem> cpu{
    .name = "tuned",
    .idea = "Threads share three passes an iteration, in which the updates and the dot products are fused.",
    .improves_on = "reference",
    .run = [](call& run, const problem& job) {
      solve(run, job, {divide_up(job.size, piece_items), do_chore, find_diagonal, iterate});
    }};

}  // namespace lanewise::patterns::conjugate_gradient
