// Stencils against the reference's bits: each star, sizes around tiles, steps, strides and aliasing, and the rungs.
#include "conformance/rung_suite.hpp"
#include "conformance/stencil_cases.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class stencil_results : public rung_suite {
 protected:
  /// No setting leaves it out.
  void always(const trial& job) {
    attempt(job.describe(), [&] { return staged(job, ctx(), variant()).run(roll(1000)); });
  }

  /// The harness thins simulated cases by their cells, and knows nothing of their steps.
  void run_or_simulate_one_in(int count, const stencil_case& job) {
    if (!simulated() || one_in(GetParam().teaches() ? count : count / 2)) run(trial_of(job));
  }

  stencil_case any_star(const shape& extents) {
    const std::int64_t steps = simulated() ? pick({1, 1, 2, 3}) : pick({1, 1, 2, 3, 4, 5, 9});
    return {pick({f32, f64}), extents, uneven_weights(pick({1, 1, 2, 3, 4})), steps};
  }
};

TEST_P(stencil_results, every_star) {
  for (const stencil_case& job : every_star({2, 5, 31})) always(trial_of(job));
  for (const stencil_case& job : every_star({1, 1, 1}, 2)) run(trial_of(job));
  for (const stencil_case& job : every_star({35, 10, 34}, 2)) run_or_simulate_one_in(8, job);
}

TEST_P(stencil_results, each_side_around_each_tile) {
  for (const std::int64_t round : {4, 8, 12, 16, 24, 32, 48, 60, 64, 120, 128, 248, 256, 512, 1024}) {
    for (std::int64_t side = round - 2; side <= round + 2; ++side) {
      for (const shape& extents : {shape{side, 11}, {12, side}, {side, 9, 12}, {10, side, 9}, {9, 10, side}}) {
        run_or_simulate_one_in(16, any_star(extents));
      }
    }
  }
}

// However many steps a pass fuses, each remainder is met, with an odd and an even number of passes.
TEST_P(stencil_results, any_number_of_steps) {
  for (const std::int64_t steps : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 15, 16, 17, 25, 33}) {
    for (const bool in_place : {false, true}) {
      for (stencil_case job : every_star({7, 9, 22}, steps)) {
        job.in_place = in_place;
        run_or_simulate_one_in(48, job);
      }
    }
  }
}

TEST_P(stencil_results, grids_with_no_cell_that_changes_are_copied) {
  for (const shape& extents :
       {shape{0, 0}, {0, 9}, {9, 0, 9}, {1, 1}, {4, 50}, {50, 4}, {4, 9, 9}, {9, 1, 9}, {9, 9, 1}}) {
    for (const order layout : output_orders) {
      run(trial_of({f32, extents, uneven_weights(2), 3, {layout}, {pick(output_orders)}, one_in(4)}));
    }
  }
}

TEST_P(stencil_results, any_strides) {
  for (const order from : input_orders) {
    for (const order to : output_orders) {
      stencil_case job = any_star(one_in(2) ? shape{19, 37} : shape{10, 11, 21});
      job.in = {from};
      job.out = {to};
      job.steps = roll(4);
      run(trial_of(job));
    }
  }
}

TEST_P(stencil_results, in_place_with_any_strides) {
  for (const order layout : output_orders) {
    for (const std::int64_t steps : {0, 1, 2, 3}) {
      const shape extents = one_in(2) ? shape{19, 37} : shape{7, 11, 21};
      run(trial_of({pick({f32, f64}), extents, uneven_weights(pick({1, 2})), steps, {layout}, {}, true}));
    }
  }
}

TEST_P(stencil_results, any_alignment) {
  for (int offset = 1; offset < 16; ++offset) {
    for (const shape& extents : {shape{13, 160}, {9, 10, 64}}) {
      stencil_case job = any_star(extents);
      job.in = at_offset(pick({0, offset}));
      job.out = at_offset(job.in.offset == 0 ? offset : pick({0, offset, 16 - offset}));
      run_or_simulate_one_in(4, job);
    }
  }
}

TEST_P(stencil_results, nan_infinities_zeros_and_subnormals) {
  for (const std::int64_t steps : {1, 3}) {
    for (stencil_case job : every_star({4, 6, 30}, steps)) {
      for (const filler& fill : {with_specials(mixed(), 150), listed({-0.0L, -0.0L, infinity, 0, 0, 0, 0, 0, -0.0L})}) {
        job.fill = fill;
        run(trial_of(job));
      }
    }
  }
}

TEST_P(stencil_results, random_cases) {
  for (int round = 0; round < 100; ++round) {
    const shape extents = one_in(2) ? shape{3 + roll_size(300), 3 + roll_size(700)}
                                    : shape{3 + roll_size(70), 3 + roll_size(70), 3 + roll_size(200)};
    stencil_case job = any_star(extents);
    job.in_place = one_in(4);
    job.in = job.in_place ? pick_placement(output_orders) : pick_placement(input_orders);
    job.out = pick_placement(output_orders);
    run(trial_of(job));
  }
}

LANEWISE_RUN_ON(stencil_results, targets_of({"stencil"}));

class large_stencils : public stencil_results {};

TEST_P(large_stencils, long_thin_grids) {
  constexpr std::int64_t many = 2'100'000;
  for (const shape& extents : {shape{many, 2}, {many, 3}, {3, many}, {many, 3, 3}, {3, many, 3}, {3, 3, many}}) {
    if (on_gpu() || extents.size() == 2) always(trial_of({f32, extents, uneven_weights(1), on_gpu() ? 3 : 1}));
  }
}

TEST_P(large_stencils, many_tiles_along_each_axis) {
  if (!on_gpu()) GTEST_SKIP() << "these sizes are for a GPU";
  for (const shape& inner : {shape{150, 130, 254}, {70, 141, 391}, {3, 1500, 1022}, {1, 900, 2051}}) {
    for (const std::int64_t steps : {1, 7}) {
      for (stencil_case job : every_star(inner, steps)) {
        job.in_place = one_in(4);
        if (one_in(2)) job.extents.back() = detail::round_up(job.extents.back(), 4);
        run(trial_of(job));
      }
    }
  }
}

LANEWISE_RUN_ON(large_stencils, at_full_speed(targets_of({"stencil"})));

class stencil_rungs : public stencil_results {};

TEST_P(stencil_rungs, take_any_block_size_that_is_a_power_of_two_and_any_tile) {
  for (const int threads : {1, 2, 32, 64, 128, 1024}) {
    for (const shape& extents : {shape{13, 70}, {9, 11, 35}}) {
      const int radius = threads == 1024 ? 2 : pick({1, 3, 4});
      const rung_options options{threads, takes_tile() ? pick({1, 3, 4096}) : 0};
      require(trial_of({f32, extents, uneven_weights(radius)}).with(options));
    }
  }
}

TEST_P(stencil_rungs, say_what_they_take) {
  const trial job = trial_of({f64, {9, 9, 9}, uneven_weights(4)});
  expect_decline(job.with({48}), "a power of two");
  expect_decline(job.with({2048}), "1 to 1,024");
  if (takes_tile()) expect_decline(job.with({0, 4097}), "1 to 4,096");
  if (is({"coarsened"}) && ctx().device().shared_bytes_per_block < 9 * 40 * 40 * sizeof(double)) {
    expect_decline(job.with({1024}), "shared memory");
  }
}

LANEWISE_RUN_ON(stencil_rungs, those(targets_of({"stencil"}), [](const target& subject) {
                  return is_one_of(subject.variant, {"basic", "shared_tile", "coarsened", "register_tiled"});
                }));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(stencil_rungs);

class fused_rung : public stencil_results {};

// Stretches shorter than the slices that the steps run behind, too.
TEST_P(fused_rung, takes_any_tile) {
  for (const int tile : {1, 3, 4096}) {
    for (const shape& extents : {shape{13, 260}, {9, 11, 26}}) {
      require(trial_of({f32, extents, uneven_weights(pick({1, 2})), 4}).with({0, tile}));
    }
  }
  expect_decline(trial_of({f32, {9, 9}, uneven_weights(1)}).with({0, 4097}), "1 to 4,096");
}

LANEWISE_RUN_ON(fused_rung,
                those(targets_of({"stencil"}), [](const target& subject) { return subject.variant == "fused"; }));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(fused_rung);

}  // namespace
}  // namespace lanewise::tests
