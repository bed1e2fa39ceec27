// The fixture of the tests of convolution and blurs.
#pragma once

#include "conformance/filter_cases.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {

class filter_suite : public suite {
 protected:
  /// The harness weighs a case by its largest array, which says little of a filter's work.
  bool affordable(const filter_case& job) const {
    if (simulated()) return job.terms() <= (GetParam().teaches() ? 4e4 : 1.5e6);
    if (!on_gpu()) return job.terms() <= (variant() == "reference" ? 1e6 : 3e7);
    return job.terms() <= (GetParam().teaches() ? 1e8 : 4e9);
  }

  /// The harness may leave it out.
  void offer(const filter_case& job) {
    if (affordable(job)) run(trial_of(job));
  }

  /// It runs, unless a teaching rung declines it.
  void insist(const trial& job) {
    attempt(job.describe(), [&] {
      staged arrays(job, ctx(), variant());
      arrays.workspace_bytes();  // If it declines, that is known before any data is drawn.
      return arrays.run(roll(1000));
    });
  }

  /// Any border and, half of the time, any types that the variant takes.
  filter_case varied(shape extents, filter_kernel kernel, bool channels = false) {
    filter_case job{std::move(extents), std::move(kernel)};
    const auto any_type = [&] { return GetParam().teaches() ? pick({dtype::u8, dtype::f32}) : pick(pixel_types); };
    if (one_in(2)) {
      job.in = any_type();
      job.out = one_in(2) ? job.in : any_type();
    }
    job.options = {.border = pick(all_borders), .fill = pick({0.0, 7.0, -2.5}), .channels = channels};
    job.counts_clipped = !one_in(4);
    return job;
  }

  /// With no zero among them.
  given_weights full_weights(shape extents) {
    return {std::move(extents), pick({weighting::real, weighting::exact, weighting::average}), one_in(2)};
  }

  given_weights any_weights(shape extents) {
    return one_in(3) ? given_weights{std::move(extents), weighting::sparse, one_in(2)}
                     : full_weights(std::move(extents));
  }

  /// A box or a Gaussian with those radii.
  filter_kernel any_blur(const std::vector<int>& radii) {
    if (one_in(2)) return box_radii{radii};
    gaussian_sigmas sigmas;
    for (const int radius : radii) sigmas.values.push_back(radius / 4.0);
    return sigmas;
  }
};

}  // namespace lanewise::tests
