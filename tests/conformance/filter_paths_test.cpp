// The calls that the tuned GPU kernels treat apart: small squares on aligned images, and long rows of few channels.
#include <cmath>

#include "conformance/filter_suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class filter_paths : public filter_suite {
 protected:
  /// Large enough to be filtered from registers: on the simulator, by the tiny policy.
  shape aligned_image(std::int64_t channels) {
    shape extents = simulated() ? shape{16 + roll(12), 24 + 8 * roll(3)} : shape{260 + roll(40), 256 + 8 * roll(70)};
    if (one_in(3)) extents.insert(extents.begin(), 2);
    extents.push_back(channels);
    return extents;
  }

  filter_case same_type(dtype type, const shape& extents, filter_kernel kernel) {
    filter_case job = varied(extents, std::move(kernel), true);
    job.in = job.out = type;
    return job;
  }
};

TEST_P(filter_paths, small_squares_of_each_type_on_each_border) {
  for (const auto& [type, channels] : {std::pair{f32, 1}, {u16, 1}, {u8, 1}, {u8, 3}, {u8, 4}}) {
    for (int radius = 1; radius <= (type == f32 ? 3 : 2); ++radius) {
      for (const border mode : all_borders) {
        const shape extents = aligned_image(channels);
        std::vector<int> radii(extents.size() - 1, radius);
        if (radii.size() == 3) radii[0] = 0;
        for (const filter_kernel& kernel : {{any_weights({2 * radius + 1, 2 * radius + 1})}, any_blur(radii)}) {
          filter_case job = same_type(type, extents, kernel);
          job.options.border = mode;
          insist(trial_of(job));
        }
      }
    }
  }
}

TEST_P(filter_paths, zeros_in_small_squares_keep_nan_out) {
  for (const dtype type : {f32, u8}) {
    for (const std::int64_t side : {3, 5, 7}) {
      filter_case job = same_type(type, aligned_image(1), given_weights{{side, side}, weighting::sparse});
      job.options.border = border::constant;
      job.options.fill = NAN;
      if (type == f32) job.items = planted(between(0, 200), {0, 205, 333}, nan);
      insist(trial_of(job));
    }
  }
}

TEST_P(filter_paths, weights_stay_in_step_with_the_channels_from_piece_to_piece) {
  for (const std::int64_t channels : {2, 3, 4, 6, 8, 16, 17}) {
    for (const dtype type : {u8, f64}) {
      offer(same_type(type, {9, 23, channels}, full_weights({2, 47 + roll(4)})));
      offer(same_type(type, {700, channels}, any_weights({50 + roll(4)})));
    }
  }
}

LANEWISE_RUN_ON(filter_paths, shipped(targets_of({"filter"})));

}  // namespace
}  // namespace lanewise::tests
