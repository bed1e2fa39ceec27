// Products too large to simulate: past the grid's limits, and on every path of the tuned kernels. Half of them have
// whole numbers, whose sums must be exact.
#include <future>

#include "conformance/matmul_suite.hpp"
#include "harness/settings.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class matmul_limits : public matmul_suite {};

TEST_P(matmul_limits, sides_and_batches_past_the_grid_limit) {
  constexpr std::int64_t many = 2'100'000;
  const bool every_type = on_gpu() && !GetParam().teaches();
  for (const dtype type : {f32, bf16, f64}) {
    if (cases_run() > 0 && !every_type) break;
    insist(trial_of(of_signs({type, many, 2, 2})));
    insist(trial_of(of_signs({type, 2, many, 2})));
    if (!GetParam().teaches()) insist(trial_of(of_signs({type, 2, 2, many, true})));
    insist(trial_of(of_signs({.type = type, .m = 2, .n = 3, .k = 2, .a_batches = {65'537}, .b_batches = {65'537}})));
  }
}

TEST_P(matmul_limits, the_bits_do_not_depend_on_alignment) {
  if (variant() == "reference") GTEST_SKIP() << "it has one path";
  std::vector<matmul_case> jobs;
  for (const dtype type : matmul_types) {
    for (const matmul_case& job : {matmul_case{type, 264, 272, 328}, {type, 16, 24, 8192}, {type, 512, 1, 512}}) {
      jobs.push_back(in_layout(job, roll(4)));
    }
  }
  for (const precision kept : all_precisions)
    jobs.push_back({f32, on_gpu() ? 1544 : 40, 784, on_gpu() ? 904 : 328, false, {.precision = kept}});
  for (matmul_case& job : jobs) {
    attempt(trial_of(job).describe(), [&]() -> std::string {
      const auto bits = [&] {
        staged arrays(trial_of(job), ctx(), variant());
        arrays.load(1);
        arrays.call();
        return arrays.output_bytes();
      };
      const std::string aligned = bits();
      for (placement* place : {&job.b_place, &job.c_place, &job.a_place}) {
        place->offset = pick({1, 2, 5});
        if (bits() != aligned) return "other bits in " + trial_of(job).describe();
      }
      return {};
    });
  }
}

// The TMA's maps come from the driver, which wants a current device in the thread.
TEST_P(matmul_limits, a_call_may_be_the_first_thing_that_a_thread_does) {
  const trial job = trial_of(matmul_case{bf16, 72, 64, 64});
  attempt(job.describe(), [&]() -> std::string {
    staged arrays(job, ctx(), variant());
    arrays.load(1);
    arrays.call();
    const std::string warm = arrays.output_bytes();
    arrays.load(1);
    std::async(std::launch::async, [&] { arrays.call(); }).get();
    return arrays.output_bytes() == warm ? "" : "it gave other bits";
  });
}

LANEWISE_RUN_ON(matmul_limits, at_full_speed(targets_of({"matmul"})));

class matmul_paths : public matmul_suite {
 protected:
  /// In each type, and for f32 each precision, with a layout, data and scaling that change from one to the next.
  void in_every_type(matmul_case job) {
    std::vector<std::pair<dtype, precision>> kinds;
    for (const precision kept : all_precisions) {
      if (on_gpu() || kept == precision::full) kinds.emplace_back(f32, kept);
    }
    for (const dtype type : {f64, f16, bf16}) kinds.emplace_back(type, precision::full);
    for (const auto& [type, kept] : kinds) {
      if (!on_gpu() && type != f32 && !one_in(3)) continue;
      job.type = type;
      job.to_f32 = one_in(2);
      job.options = one_in(3) ? matmul_options{.alpha = -0.5, .beta = 2} : matmul_options{};
      job.options.precision = kept;
      job.c_place = {one_in(3) ? pick({order::transposed, order::padded}) : order::dense};
      insist(in_layout(one_in(2) ? of_signs(job) : job, roll(4)));
    }
  }
};

TEST_P(matmul_paths, ragged_and_whole_tiles) {
  const std::array<std::int64_t, 3> shapes[] = {
      {64, 64, 64},    {1536, 1536, 200}, {4100, 60, 2000},   {256, 256, 256},   {257, 257, 257},
      {520, 392, 264}, {1100, 600, 300},  {1031, 1031, 1031}, {1024, 2048, 512}, {2312, 2056, 328}};
  for (const auto& [m, n, k] : shapes) in_every_type({f32, m, n, k});
}

TEST_P(matmul_paths, skinny_shapes_and_long_sums) {
  const std::array<std::int64_t, 3> shapes[] = {
      {1, 1031, 777},   {1031, 1, 777},  {1, 1, 100'003},    {16, 2048, 1024}, {2049, 9, 1031}, {1500, 1300, 3},
      {33, 17, 50'021}, {3, 5, 300'007}, {128, 128, 16'384}, {264, 256, 4104}, {776, 769, 4104}};
  for (const auto& [m, n, k] : shapes) in_every_type({f32, m, n, k});
}

TEST_P(matmul_paths, many_batches) {
  const auto batched = [&](const shape& of_a, const shape& of_b, std::int64_t m, std::int64_t n, std::int64_t k) {
    in_every_type({.type = f32, .m = m, .n = n, .k = k, .a_batches = of_a, .b_batches = of_b});
  };
  batched({700}, {700}, 17, 32, 24);
  batched({9}, {9}, 264, 256, 272);
  batched({9}, {9}, 257, 259, 261);
  batched({}, {37}, 256, 264, 456);
  batched({5}, {5}, 520, 513, 832);
  batched({9}, {}, 300, 256, 264);
  batched({2, 1}, {9}, 257, 256, 256);
  batched({3}, {3}, 24, 40, 9000);
}

TEST_P(matmul_paths, every_layout_and_stride) {
  for (const dtype type : matmul_types) {
    for (int layout = 0; layout < 8; ++layout) {
      matmul_case job{.type = type,
                      .m = 264,
                      .n = 280,
                      .k = 296,
                      .to_f32 = one_in(2),
                      .c_place = {layout < 4 ? order::dense : order::transposed}};
      if (on_gpu() || one_in(4)) insist(in_layout(job, layout));
      if (!on_gpu()) continue;
      job.m = 1544;
      job.n = 1560;
      job.k = 456;
      for (const precision kept : all_precisions) {
        job.options.precision = kept;
        if (type == f32 || kept == precision::full) insist(in_layout(job, layout));
      }
    }
  }
  for (int round = 0; round < (on_gpu() ? 8 : 1); ++round) {
    in_every_type({.type = f32,
                   .m = on_gpu() ? 2201 : 261,
                   .n = 269,
                   .k = 277,
                   .a_place = {input_orders[round], round % 2},
                   .b_place = {pick(input_orders)}});
  }
}

std::vector<target> fast_variants() {
  return those(at_full_speed(targets_of({"matmul"})), [](const target& subject) {
    return subject.variant == "tuned" || subject.variant == "warp_tiles" || subject.variant.ends_with("mma");
  });
}

LANEWISE_RUN_ON(matmul_paths, fast_variants());

class matmul_full_gpu : public matmul_suite {};

TEST_P(matmul_full_gpu, more_tiles_than_multiprocessors) {
  for (int layout = 0; layout < 4; ++layout) {
    for (const dtype type : {f32, bf16}) insist(in_layout(of_signs({type, 4096, 4352, 520, layout == 1}), layout));
  }
  insist(matmul_case{bf16, 4097, 4097, 4097});
  for (const precision kept : {precision::full, precision::split, precision::tf32}) {
    insist(matmul_case{f32, 4097, 4097, 1031, false, {.precision = kept}});
  }
  for (const dtype type : {f16, f64}) insist(of_signs({type, 4097, 2056, 520, false, {.beta = 1}}));
}

// Rows 2^21 items apart, so that the last are past 2^32 items. Only the first of each row are touched.
TEST_P(matmul_full_gpu, offsets_past_32_bits) {
  if (!chosen_settings().huge) GTEST_SKIP() << "set LANEWISE_TEST_HUGE=1 to run it";
  constexpr std::int64_t rows = 2056;
  constexpr std::int64_t pitch = 1 << 21;
  constexpr std::int64_t side = 264;
  for (const dtype type : {bf16, f32}) {
    const std::int64_t width = size_of(type);
    if (ctx().device().memory_bytes < std::size_t{2} * rows * pitch * width) continue;
    for (const int far : {0, 1}) {
      attempt(message(type, far == 0 ? " a" : " c", " with rows far apart"), [&] {
        const array a = workloads::generate(type, {rows, side}, distribution::normal, 1);
        const array b = workloads::generate(type, {side, side}, distribution::normal, 2);
        array near = a.copy_to(ctx());
        array spread(ctx(), type, {rows, pitch});
        const any_view wide(spread.bytes().data(), type, a.extents(), shape{pitch, 1});
        const auto copy_rows = [&](array& from, std::int64_t from_pitch, array& to, std::int64_t to_pitch) {
          for (std::int64_t row = 0; row < rows; ++row) {
            copy(ctx(), from.bytes().subspan(row * from_pitch * width, side * width),
                 to.bytes().subspan(row * to_pitch * width, side * width));
          }
        };
        const array right = b.copy_to(ctx());
        if (far == 0) copy_rows(near, side, spread, pitch);
        matmul(ctx(), far == 0 ? wide : near.view(), right.view(), far == 0 ? near.view() : wide);
        if (far == 1) copy_rows(spread, pitch, near, side);
        return workloads::check_matmul(a.view(), b.view(), {}, near.copy_to(a.owner()).view(), {}).fault;
      });
    }
  }
}

LANEWISE_RUN_ON(matmul_full_gpu, only_on(device_kind::cuda, shipped(targets_of({"matmul"}))));

}  // namespace
}  // namespace lanewise::tests
