// All of a solve but the iterations themselves, for every variant.
//
// The iterations never see x or b. They solve a e = r for a correction e, where r is the true residual of x, scaled by
// a power of two so that its largest item is about 1. So no sum of squares over- or underflows, whatever the size of b.
// Then e is added to x and the true residual is found again, and only that can end a solve as converged.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "patterns/conjugate_gradient/caller.hpp"
#include "patterns/conjugate_gradient/chores.hpp"
#include "runtime/backend.hpp"

namespace lanewise::patterns::conjugate_gradient {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Within the range where both it and its negative make normal powers of two.
int exponent_of(double largest) { return largest > 0 ? std::clamp(std::ilogb(largest), -1022, 1022) : 0; }

double power_of_two(int exponent) { return std::ldexp(1.0, exponent); }

class solver {
 public:
  solver(const call& run, const problem& job, const steps& own, const any_vectors& memory)
      : run_(run), job_(job), own_(own), memory_(memory), from_(*job.from), single_(job.real_type == dtype::f32) {}

  solve_report solve() {
    if (!from_.options.start_from_x) clear_x();
    std::optional<solve_status> fault = take_diagonal();
    if (const auto worse = from_.options.check_symmetry ? probe_symmetry() : std::nullopt) fault = worse;

    const double largest = perform({task::load_b}).largest;
    if (!is_finite(largest)) return {solve_status::not_finite, 0, not_a_number};
    if (largest == 0) {
      clear_x();
      return {};
    }
    b_exponent_ = exponent_of(largest);
    begin(largest);
    b_norm_ = std::sqrt(state_.r_dot_r);
    if (from_.options.start_from_x) find_residual(perform({task::correct}).largest);
    const solve_status status = fault ? *fault : converge();
    return {status, state_.iterations, status == solve_status::not_finite ? not_a_number : residual_};
  }

 private:
  totals perform(const chore& work) const { return own_.do_chore(run_, job_, memory_, work); }

  void multiply_after(const chore& work) const {
    perform(work);
    multiply(job_, memory_);
  }

  void clear_x() const { run_.zero(job_.x, job_.size * size_of(job_.real_type)); }

  std::optional<solve_status> take_diagonal() const {
    const void* diagonal = from_.options.diagonal.data();
    if (diagonal == nullptr) {
      if (from_.matrix == nullptr) return std::nullopt;
      own_.find_diagonal(run_, *from_.matrix, memory_.product);
      diagonal = memory_.product;
    }
    const totals found = perform({.what = task::take_diagonal, .diagonal = diagonal});
    if (!is_finite(found.largest)) return solve_status::not_finite;
    return found.first > 0 ? std::optional(solve_status::not_positive_definite) : std::nullopt;
  }

  /// For random u and v, u . a v differs from v . a u by about the size of a's skew part.
  std::optional<solve_status> probe_symmetry() const {
    // Two products find the size of each row, and u and v are scaled to suit. One huge row then hides no other.
    multiply_after({task::start_sizing});
    multiply_after({task::continue_sizing});
    multiply_after({task::start_probing});
    multiply_after({task::continue_probing});
    const totals found = perform({task::compare_probes});
    if (!is_finite(found.first)) return solve_status::not_finite;
    const double difference = std::abs(found.first);
    if (difference <= (single_ ? 1e-5 : 1e-6) * std::sqrt(found.second)) return std::nullopt;

    // The operator may just round coarsely. If so, a (u + v) is as far from a u + a v.
    multiply_after({task::add_probes});
    const double noise = std::sqrt(perform({task::measure_noise}).first);
    return difference > 30 * noise ? std::optional(solve_status::not_symmetric) : std::nullopt;
  }

  /// Starts the recurrence from the residual vector, whose largest item is given.
  void begin(double largest) {
    r_exponent_ = exponent_of(largest);
    const totals sums = perform({.what = task::begin, .factor = power_of_two(-r_exponent_)});
    state_ = {
        .r_dot_r = sums.first, .r_dot_z = sums.second, .iterations = state_.iterations, .limit = from_.max_iterations};
  }

  void find_residual(double largest_of_x) {
    residual_ = not_a_number;
    if (!is_finite(largest_of_x)) return;
    // Halfway between the sizes of x and b, the product has room on both sides.
    x_exponent_ = largest_of_x > 0 ? (exponent_of(largest_of_x) + b_exponent_) / 2 : b_exponent_;
    multiply_after({.what = task::load_x, .factor = power_of_two(-x_exponent_)});
    const double largest = perform({.what = task::subtract, .factor = power_of_two(-x_exponent_)}).largest;
    if (!is_finite(largest)) return;
    begin(largest);
    residual_ = std::ldexp(std::sqrt(state_.r_dot_r) / b_norm_, x_exponent_ + r_exponent_ - b_exponent_);
  }

  /// Iterates until the recurrence believes that the residual is `aim`, and then finds what it really is.
  ending iterate_towards(double aim) {
    // Below this the recurrence says nothing about x, and on its way to underflow it would only waste time.
    const double least = single_ ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
    const double share = std::max(aim / residual_, least);
    state_.goal = state_.r_dot_r * share * share;
    state_.to_relative = residual_ / std::sqrt(state_.r_dot_r);
    own_.iterate(run_, job_, memory_, state_);
    const ending end = state_.end;
    find_residual(perform({task::correct, power_of_two(r_exponent_), power_of_two(x_exponent_)}).largest);
    return end;
  }

  solve_status converge() {
    bool gaining = true;
    for (int round = 0;; ++round) {
      if (std::isnan(residual_)) return solve_status::not_finite;
      if (residual_ <= from_.tolerance) return solve_status::converged;
      if (state_.iterations >= from_.max_iterations) return solve_status::iteration_limit;
      if (!gaining) return solve_status::stalled;
      // A later round is there because the recurrence drifted. It aims past the tolerance, but not so far that it
      // takes long to learn that rounding allows no better.
      const double before = residual_;
      const ending end = iterate_towards(round == 0 ? from_.tolerance : std::max(from_.tolerance / 2, before / 100));
      if (end == ending::not_positive) return solve_status::not_positive_definite;
      if (end == ending::not_finite) return solve_status::not_finite;
      gaining = round == 0 || residual_ < 0.9 * before;
    }
  }

  const call& run_;
  const problem& job_;
  const steps& own_;
  const any_vectors& memory_;
  const caller& from_;
  bool single_;
  recurrence state_{};
  double residual_ = 1;  ///< The true one, as a share of |b|.
  double b_norm_ = 0;    ///< In units of 2^b_exponent_.
  int b_exponent_ = 0;
  // The residual vector is in units of 2^(x_exponent_ + r_exponent_).
  int x_exponent_ = 0;
  int r_exponent_ = 0;
};

}  // namespace

void solve(call& run, const problem& job, const steps& own) {
  const std::int64_t bytes = job.size * size_of(job.real_type);
  const auto take_vector = [&]() -> void* {
    auto* vector = run.scratch<std::byte>(round_up(bytes, 16));
    run.zero(vector + bytes, round_up(bytes, 16) - bytes);
    return vector;
  };
  const any_vectors memory{.size = job.size,
                           .residual = take_vector(),
                           .direction = take_vector(),
                           .product = take_vector(),
                           .correction = take_vector(),
                           .inverse_diagonal = job.from->options.jacobi ? take_vector() : nullptr,
                           .partials = run.scratch<totals>(own.partials),
                           .arrivals = run.zeroed_scratch<unsigned>(1),
                           .scalars = run.scratch<recurrence>(1)};
  if (run.sizing() || job.size == 0) return;
  job.from->report = solver(run, job, own, memory).solve();
  run.device().synchronize();
}

void multiply(const problem& job, const any_vectors& memory) {
  const any_const_view& b = job.from->b;
  job.from->a(any_const_view(memory.direction, b.type(), b.extents()), any_view(memory.product, b.type(), b.extents()));
}

void announce(const problem& job, const recurrence& state) {
  const auto& monitor = job.from->options.monitor;
  if (monitor) monitor(state.iterations, std::sqrt(state.r_dot_r) * state.to_relative);
}

void fetch(const call& run, const void* from, void* to, std::size_t bytes) {
  run.copy(from, to, bytes);
  run.device().synchronize();
}

}  // namespace lanewise::patterns::conjugate_gradient
