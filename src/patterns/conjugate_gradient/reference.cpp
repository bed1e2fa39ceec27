// The serial oracle for conjugate gradient: the method of Hestenes and Stiefel, a loop for each step.
#include "patterns/conjugate_gradient/chores.hpp"

namespace lanewise::patterns::conjugate_gradient {
namespace {

totals do_chore(const call& /*run*/, const problem& job, const any_vectors& memory, const chore& work) {
  return with_reals(job, memory, [&](const auto& all) {
    totals sums;
    for (std::int64_t i = 0; i < job.size; ++i) sums = sums + do_item(job, all, work, i);
    return sums;
  });
}

void find_diagonal(const call& /*run*/, const sparse_form& a, void* diagonal) { copy_diagonal(a, 0, a.rows, diagonal); }

template <class Real>
double dot(const Real* a, const Real* b, std::int64_t size) {
  double sum = 0;
  for (std::int64_t i = 0; i < size; ++i) sum += double{a[i]} * b[i];
  return sum;
}

void iterate(const call& /*run*/, const problem& job, const any_vectors& memory, recurrence& state) {
  with_reals(job, memory, [&]<class Real>(const vectors<Real>& all) {
    Real* r = all.residual;
    Real* p = all.direction;
    Real* q = all.product;
    Real* z = all.inverse_diagonal != nullptr ? q : r;  // q has been used by the time that z is made.
    while (state.running()) {
      multiply(job, memory);
      state.choose_step(dot(p, q, all.size));
      if (!state.running()) return;
      const auto alpha = static_cast<Real>(state.alpha);
      for (std::int64_t i = 0; i < all.size; ++i) all.correction[i] += alpha * p[i];
      for (std::int64_t i = 0; i < all.size; ++i) r[i] -= alpha * q[i];
      if (all.inverse_diagonal != nullptr) {
        for (std::int64_t i = 0; i < all.size; ++i) z[i] = all.inverse_diagonal[i] * r[i];
      }
      state.choose_direction(dot(r, r, all.size), dot(r, z, all.size));
      const auto beta = static_cast<Real>(state.beta);
      for (std::int64_t i = 0; i < all.size; ++i) p[i] = z[i] + beta * p[i];
      announce(job, state);
    }
  });
}

}  // namespace

extern const variant<problem> reference{
    .name = "reference",
    .idea = "One thread, and a loop for each step of the method.",
    .run = [](call& run, const problem& job) { solve(run, job, {0, do_chore, find_diagonal, iterate}); }};

}  // namespace lanewise::patterns::conjugate_gradient
