// Filters whose answers are known without the checker. Those with many digits are what scipy.ndimage 1.18 gives.
#include <lanewise/buffer.hpp>

#include <cmath>

#include "conformance/filter_suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

given_weights listed_weights(shape extents, std::vector<double> items, bool flipped = false) {
  return {std::move(extents), weighting::real, flipped, std::move(items)};
}

values repeated(const values& items, std::int64_t copies) {
  values all;
  for (std::int64_t copy = 0; copy < copies; ++copy) all.insert(all.end(), items.begin(), items.end());
  return all;
}

class filter_answers : public filter_suite {
 protected:
  /// Alone, and as a batch of copies that passes a tile.
  void expect(filter_case job, const values& in, const values& out, std::int64_t clipped = 0) {
    job.items = listed(in);
    insist(trial_of(job).expecting(1, out).expecting(2, {static_cast<value>(clipped)}));
    if (!std::holds_alternative<given_weights>(job.kernel)) return;
    const std::int64_t copies = simulated() ? 33 : 1001;
    job.extents.insert(job.extents.begin(), copies);
    insist(trial_of(job).expecting(1, repeated(out, copies)).expecting(2, {static_cast<value>(clipped * copies)}));
  }

  /// In f32 and f64, within a few roundings and that share of the answer.
  void expect_near(filter_case job, const values& in, const values& out, double share = 0) {
    job.items = listed(in);
    for (const dtype type : {f32, f64}) {
      job.in = job.out = type;
      trial near = trial_of(job);
      near.inspections.emplace_back([&](const call_site& host) -> std::string {
        const values found = values_of(host.arrays[1]);
        for (std::size_t index = 0; index < out.size(); ++index) {
          if (std::abs(found[index] - out[index]) <= out[index] * (share + (type == f32 ? 2e-6 : 1e-14))) continue;
          return message("out[", index, "] is ", found[index], " but SciPy gives ", out[index]);
        }
        return {};
      });
      insist(near);
    }
  }
};

TEST_P(filter_answers, sums_are_not_made_in_the_inputs_type) {
  filter_case job{{3}, listed_weights({3}, {1, 1, 1}), u8, f32, {.border = border::constant}};
  expect(job, {200, 200, 200}, {400, 600, 400});
  job.out = u16;
  expect(job, {200, 200, 200}, {400, 600, 400});
  job.out = u8;
  expect(job, {200, 200, 200}, {255, 255, 255}, 3);
  expect({{2}, listed_weights({2}, {1, 1}), f32, f64}, {0x1p24, 1}, {0x1p25, 0x1p24 + 1});
}

TEST_P(filter_answers, each_border) {
  const values sums[] = {{10, 12, 13}, {13, 11, 10}, {9, 12, 15}, {13, 12, 10}, {7, 7, 7}};
  const values far_sums[] = {
      {2886, 2454, 2130}, {1941, 2778, 2535}, {4308, 5091, 5775}, {3282, 2850, 2526}, {1365, 1275, 1185}};
  const std::vector<double> rising{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  for (const border mode : all_borders) {
    const auto row = static_cast<int>(mode);
    expect({{3}, listed_weights({5}, {1, 1, 1, 1, 1}), f32, f32, {mode}}, {1, 2, 4}, sums[row]);
    expect({{3}, listed_weights({12}, rising), f32, f32, {mode, 7}}, {1, 10, 100}, far_sums[row]);
    expect({{3, 1}, listed_weights({12, 1}, rising), u8, f32, {mode, 7}}, {1, 10, 100}, far_sums[row]);
    expect({{3, 1, 1}, listed_weights({12, 1, 1}, rising), f32, f32, {mode, 7}}, {1, 10, 100}, far_sums[row]);
    values means = sums[row];
    for (value& each : means) each /= 5;
    expect_near({{3}, box_radii{{2}}, f32, f32, {mode}}, {1, 2, 4}, means);
  }
}

TEST_P(filter_answers, convolve_flips_and_correlate_does_not) {
  expect({{3}, listed_weights({3}, {1, 2, 3}, true)}, {0, 1, 0}, {1, 2, 3});
  expect({{3}, listed_weights({3}, {1, 2, 3})}, {0, 1, 0}, {3, 2, 1});
}

TEST_P(filter_answers, even_kernels_have_scipys_centres) {
  const values correlated[] = {{11, 18, 36, 67, 109, 218},
                               {43, 53, 106, 92, 109, 218},
                               {11, 18, 36, 67, 109, 218},
                               {65, 53, 106, 142, 109, 218},
                               {47, 34, 47, 70, 109, 218}};
  const values convolved[] = {{43, 86, 128, 120, 240, 352},
                              {43, 86, 106, 92, 184, 218},
                              {43, 86, 128, 120, 240, 352},
                              {43, 86, 95, 92, 184, 193},
                              {43, 86, 112, 109, 197, 202}};
  for (const bool flipped : {false, true}) {
    for (const border mode : all_borders) {
      expect({{2, 3}, listed_weights({2, 2}, {1, 2, 3, 5}, flipped), f32, f32, {mode, 7}}, {1, 2, 4, 8, 16, 32},
             (flipped ? convolved : correlated)[static_cast<int>(mode)]);
    }
    expect({{2, 2, 2}, listed_weights({2, 3, 2}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, flipped)},
           {1, 2, 4, 8, 16, 32, 64, 128},
           flipped ? values{822, 1164, 1386, 1950, 3072, 4224, 4896, 6720}
                   : values{180, 276, 258, 396, 2070, 3156, 3003, 4581});
  }
}

TEST_P(filter_answers, gaussians_are_cut_off_where_scipys_are) {
  const values spike{0, 0, 0, 0, 0, 100};
  expect_near({{6}, gaussian_sigmas{{1}}}, spike,
              {0, 0.013383062461474174, 0.45656922446460074, 5.8422989040735676, 29.59625730773051, 64.09149150126984});
  expect_near({{6}, gaussian_sigmas{{1}}, f32, f32, {.truncate = 2.4}}, spike,
              {0, 0, 0, 5.448868454964294, 29.869002655287627, 64.68212888974807});
  expect_near({{6}, gaussian_sigmas{{1}}, f32, f32, {.truncate = 2.5}}, spike,
              {0, 0, 0.4433048175243745, 5.843863079765823, 29.60418119985288, 64.10865090285692});
  expect_near({{2, 3}, gaussian_sigmas{{2, 0.5}}, f32, f32, {border::constant, 7}}, {1, 2, 4, 8, 16, 32},
              {6.26054353289663, 7.7577862098428305, 10.053123384407863, 6.424702341617632, 8.103223098622394,
               10.604315536634957});
  for (const double sigma : {0.0, 1e-300, 0.124}) expect({{2, 3}, gaussian_sigmas{{sigma}}}, spike, spike);
}

// Summed one by one in f32, two million terms would be off by a part in 200.
TEST_P(filter_answers, a_vast_blur_gives_the_mean) {
  for (const border mode : {border::reflect, border::wrap}) {
    expect_near({{2, 3}, box_radii{{1'000'000}}, f32, f32, {mode}}, {101, 102, 103, 104, 105, 106}, values(6, 103.5),
                1e-7);
  }
}

// Factors this far out round to zero in f32, and the products of nearer ones do.
TEST_P(filter_answers, nan_spreads_over_a_gaussians_whole_window) {
  values in(25, 1);
  in[0] = nan;
  expect({{5, 5}, gaussian_sigmas{{0.25}}, f32, f32, {.truncate = 16}}, in, values(25, nan));
}

TEST_P(filter_answers, items_under_a_weight_of_zero_are_not_used) {
  const filter_options spoilt_border{border::constant, NAN};
  expect({{4}, listed_weights({3}, {0, 2, 0}), f32, f32, spoilt_border}, {1, nan, 3, infinity}, {2, nan, 6, infinity});
  expect({{3}, listed_weights({3}, {1, 0, 1})}, {1, nan, 3}, {nan, 4, nan});
  expect({{2}, listed_weights({3}, {1e-60, 1, -1e-60})}, {infinity, 5}, {infinity, 5});
  expect({{2}, listed_weights({3}, {1e-60, 1, -1e-60}), f32, f64}, {infinity, 5}, {infinity, infinity});
  expect({{1, 2}, listed_weights({2, 2}, {0, 0, 0, 0})}, {nan, infinity}, {0, 0});
}

TEST_P(filter_answers, integers_round_to_even_and_saturate) {
  filter_case job{{10}, listed_weights({1}, {0.5}), f32, u8};
  expect(job, {1, 3, 5, -1, -1.5, 510.5, 511, nan, infinity, -infinity}, {0, 2, 2, 0, 0, 255, 255, 0, 255, 0}, 5);
  job.extents = {4};
  job.out = u16;
  expect(job, {511, 131'070, 131'071, -2}, {256, 65'535, 65'535, 0}, 2);
  for (const dtype type : {u8, u16}) {
    const values white(42, highest_of(type));
    expect({{6, 7}, box_radii{{3}}, type, type}, white, white);
    expect({{6, 7}, gaussian_sigmas{{1.3}}, type, type}, white, white);
  }
}

TEST_P(filter_answers, channels_do_not_mix) {
  expect({{3, 2}, listed_weights({3}, {1, 1, 1}), u8, f32, {.channels = true}}, {1, 10, 2, 20, 4, 40},
         {4, 40, 7, 70, 10, 100});
  expect({{1, 2, 2}, box_radii{{1}}, u8, u8, {.channels = true}}, {3, 30, 6, 60}, {4, 40, 5, 50});
}

TEST_P(filter_answers, each_image_of_a_batch_gets_the_same_result) {
  for (const std::int64_t copies : {1, 3, simulated() ? 70 : 65'537}) {
    filter_case job{{copies, 2, 3}, listed_weights({2, 2}, {1, 2, 3, 5})};
    job.items = listed({1, 2, 4, 8, 16, 32});
    insist(trial_of(job).expecting(1, repeated({11, 18, 36, 67, 109, 218}, copies)));
    job = {{copies, 1, 2}, box_radii{{0, 1, 1}}, u8, u8, {}, listed({3, 6})};
    insist(trial_of(job).expecting(1, repeated({4, 5}, copies)));
  }
}

TEST_P(filter_answers, empty_arrays_clip_nothing) {
  for (const shape& extents : {shape{0, 0}, shape{0, 5}, shape{5, 0}, shape{0, 3, 3}}) {
    expect({extents, full_weights({3, 3}), u8, u8}, {1}, {});
    expect({extents, any_blur({1}), u8, u8, {.channels = one_in(2)}}, {1}, {});
  }
}

LANEWISE_RUN_ON(filter_answers, targets_of({"filter"}));

TEST(filter_weights, may_have_any_type_and_strides) {
  const std::vector<float> in{0, 0, 0, 1, 0, 0};
  const auto spread = [&](const any_const_view& weights) {
    std::vector<float> out(6);
    convolve(context::cpu(), view<const float, 2>(in.data(), {2, 3}), weights, view<float, 2>(out.data(), {2, 3}),
             {.border = border::constant});
    return out;
  };
  using floats = std::vector<float>;
  EXPECT_EQ(spread(std::vector<std::int8_t>{1, -2, 3}), (floats{0, 0, 0, -2, 3, 0}));
  EXPECT_EQ(spread(std::vector{half(1), half(0.5F), half(3)}), (floats{0, 0, 0, 0.5, 3, 0}));
  const std::vector<std::uint64_t> items{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(spread(view<const std::uint64_t>(&items[5], {3}, {-2})), (floats{0, 0, 0, 4, 2, 0}));
  EXPECT_EQ(spread(view<const std::uint64_t, 2>(items.data(), {2, 3}, {1, 2})), (floats{3, 5, 0, 4, 6, 0}));
}

}  // namespace
}  // namespace lanewise::tests
