// Reduce and scan take the same operations, types, axes and views, so they share these sweeps.
#include "conformance/cases.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

bool seeks_greatest(const fold& what) { return what.operation == op::max || what.operation == op::argmax; }

class folds : public suite {
 protected:
  const std::vector<fold> every_fold = all_folds(GetParam().pattern);

  /// About one fold in `count`, and always an f32 sum, whose order shows in its bits.
  std::vector<fold> some_folds(int count) {
    std::vector<fold> some;
    for (const fold& what : every_fold) {
      if (one_in(count) || (what.out == dtype::f32 && what.sums_floats() && what.kind != fold_kind::exclusive)) {
        some.push_back(what);
      }
    }
    return some;
  }

  /// Data on which a lost item, a lost carry or a wrong tie changes the answer.
  filler telling_fill(const fold& what) {
    if (what.sums_floats()) return what.kind == fold_kind::reduce || one_in(3) ? mixed() : small_whole();
    if (what.operation == op::sum) return mixed();
    return pick({mixed(), drifting(seeks_greatest(what)), drifting(!seeks_greatest(what)), few(200)});
  }

  void run_if_valid(const fold_case& job) {
    const shape& extents = job.extents;
    const bool empty_lines = job.axis ? *((*job.axis < 0 ? extents.end() : extents.begin()) + *job.axis) == 0
                                      : any_view(nullptr, dtype::u8, extents).size() == 0;
    if (job.what.kind == fold_kind::reduce && job.what.operation != op::sum && empty_lines) return;
    run(trial_of(job));
  }

  void run_each_axis(const std::vector<shape>& shapes, int thinning) {
    for (const shape& extents : shapes) {
      for (int axis = 0; axis < std::ssize(extents); ++axis) {
        for (const fold& what : some_folds(thinning)) run_if_valid({what, extents, axis, telling_fill(what)});
      }
    }
  }

  bool can_be_in_place(const fold& what) const {
    return what.kind != fold_kind::reduce && size_of(what.in) == size_of(what.out);
  }
};

TEST_P(folds, sizes_around_every_tile) {
  for (const std::int64_t size : small_sizes()) {
    for (const fold& what : every_fold) run_if_valid({what, {size}, {}, telling_fill(what)});
  }
}

TEST_P(folds, misaligned_arrays) {
  for (int offset = 1; offset < 16; ++offset) {
    for (const fold& what : some_folds(4)) {
      const shape extents{pick({1, 7, 37, 1031, 8192, 33'001, 70'001})};
      const int other = static_cast<int>(1 + roll(15));
      for (const auto& [in, out] : {std::pair{offset, 0}, {0, offset}, {offset, offset}, {offset, other}}) {
        if (what.kind == fold_kind::reduce && in != offset) continue;
        run_if_valid({what, extents, {}, telling_fill(what), at_offset(in), at_offset(out)});
      }
    }
  }
}

TEST_P(folds, many_dimensions_and_empty_ones) {
  run_each_axis({{5, 300, 7}, {37, 3, 129}, {3, 9001, 5}, {2, 3, 1, 4, 2, 3, 2, 5}, {1}, {5000}}, 8);
  run_each_axis({{0}, {0, 5}, {5, 0}, {0, 0}, {3, 0, 4}, {40'000, 0}}, 4);
  for (const fold& what : every_fold) run_if_valid({what, {}});
}

TEST_P(folds, strided_views) {
  for (const shape& extents : std::vector<shape>{{6}, {40'001}, {5, 9001}, {131, 67}, {3001, 6}, {9, 34, 21}}) {
    for (const order in : input_orders) {
      for (int axis = -1; axis < std::ssize(extents); ++axis) {
        for (const fold& what : some_folds(30)) {
          run_if_valid({what,
                        extents,
                        axis < 0 ? std::nullopt : std::optional(axis),
                        telling_fill(what),
                        {in},
                        {pick(output_orders)}});
        }
      }
    }
  }
}

TEST_P(folds, skewed_data) {
  for (const distribution spread : workloads::all_distributions) {
    for (const fold& what : some_folds(3)) run_if_valid({what, {pick({999, 70'001})}, {}, drawn(spread)});
  }
}

TEST_P(folds, nan_infinity_zeros_and_type_limits) {
  for (const fold& what : every_fold) {
    for (const int size : {9, 5001, 70'001}) {
      run_if_valid({what, {size}, {}, with_specials(mixed(), size / 3)});
      // A value that equals the identity must not be taken for padding.
      const value identity = is_float(what.in)      ? (seeks_greatest(what) ? -infinity : infinity)
                             : seeks_greatest(what) ? lowest_of(what.in)
                                                    : highest_of(what.in);
      run_if_valid({what, {size}, {}, listed({identity}), at_offset(size % 4)});
    }
    for (const int axis : {0, 1}) run_if_valid({what, {203, 101}, axis, with_specials(mixed(), 60)});
    if (is_float(what.in)) run_if_valid({what, {5001}, {}, between(0, what.in == dtype::f32 ? 1e-42L : 1e-320L)});
  }
}

TEST_P(folds, random_cases) {
  for (int round = 0; round < 1000; ++round) {
    fold_case job{pick(every_fold), {}};
    std::int64_t room = 300'000;
    for (std::int64_t rank = 1 + roll(4); rank > 0; --rank) {
      const std::int64_t extent = one_in(50) ? 0 : 1 + roll_size(room);
      job.extents.insert(job.extents.begin() + roll(std::ssize(job.extents) + 1), extent);
      room /= std::max<std::int64_t>(extent, 1);
    }
    const auto rank = std::ssize(job.extents);
    if (!one_in(3)) job.axis = static_cast<int>(roll(2 * rank) - rank);
    job.fill = one_in(8) ? with_specials(mixed(), 1000) : telling_fill(job.what);
    job.in_place = can_be_in_place(job.what) && one_in(3);
    job.in = job.in_place ? pick_placement(output_orders) : pick_placement(input_orders);
    job.out = pick_placement(output_orders);
    job.keeps_axis = one_in(2);
    run_if_valid(job);
  }
}

LANEWISE_RUN_ON(folds, targets_of({"reduce", "scan"}));

// No teaching rung takes an axis or a position. The sweeps above show that they decline those.
class shipped_folds : public folds {};

TEST_P(shipped_folds, short_rows_and_long_columns) {
  std::vector<shape> shapes;
  for (const int length : {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100}) {
    shapes.push_back({40'000 / length + 1, length});
  }
  run_each_axis(shapes, 6);
}

TEST_P(shipped_folds, medium_rows_and_columns) {
  std::vector<shape> shapes;
  for (int length = 128; length <= 32'768; length *= 2) {
    for (const int step : {-1, 0, 1}) shapes.push_back({2 + 65'536 / length - step, length + step});
  }
  run_each_axis(shapes, 10);
}

TEST_P(shipped_folds, one_extreme_at_each_boundary) {
  constexpr std::int64_t size = 66'001;
  for (const std::int64_t place : small_sizes()) {
    if (place >= size) break;
    for (const fold& what : some_folds(12)) {
      if (what.operation == op::sum) continue;
      const value winner = is_float(what.in) && one_in(2) ? nan : seeks_greatest(what) ? 120 : 1;
      // Its twins come later, so they must lose.
      const filler fill = planted(between(10, 100), {place, place + roll(size - place), size - 1}, winner);
      run_if_valid({what, {size}, {}, fill, pick({placement{}, at_offset(3)})});
    }
  }
}

LANEWISE_RUN_ON(shipped_folds, shipped(targets_of({"reduce", "scan"})));

class large_folds : public folds {};

TEST_P(large_folds, large_sizes) {
  for (const std::int64_t size : large_sizes()) {
    for (const fold& what : some_folds(40)) {
      run_if_valid({what, {size}, {}, telling_fill(what), pick({placement{}, at_offset(1)})});
    }
  }
  for (const fold& what : every_fold) {
    if (what.kind == fold_kind::exclusive && !one_in(4)) continue;
    run_if_valid({what, {20'000'003 / size_of(what.out)}, {}, telling_fill(what)});
  }
}

LANEWISE_RUN_ON(large_folds, at_full_speed(targets_of({"reduce", "scan"})));

class large_shipped_folds : public folds {};

TEST_P(large_shipped_folds, long_lines_and_many_lines) {
  run_each_axis({{1, 100'003}, {3, 100'003}, {100'003, 3}, {600, 601}, {9001, 40}}, 12);
  run_each_axis({{2, 2'100'000}, {2'100'000, 2}, {70'001, 33}, {140, 40'001}, {3000, 2049}}, 50);
}

TEST_P(large_shipped_folds, scratch_is_under_one_percent) {
  constexpr std::int64_t bytes = 1 << 27;
  constexpr std::size_t limit = bytes / 100 + (1 << 20);
  for (const fold& what : every_fold) {
    const std::int64_t size = bytes / size_of(what.in);
    expect_scratch_within(limit, trial_of(fold_case{what, {size}}));
    expect_scratch_within(limit, trial_of(fold_case{.what = what, .extents = {size}, .in = {order::reversed}}));
    for (const std::int64_t columns : {4, 128, 4096, 1 << 20}) {
      for (const int axis : {0, 1}) expect_scratch_within(limit, trial_of({what, {size / columns, columns}, axis}));
    }
  }
}

LANEWISE_RUN_ON(large_shipped_folds, at_full_speed(shipped(targets_of({"reduce", "scan"}))));

TEST(cpu_scratch, grows_by_a_constant_for_each_thread) {
  constexpr int threads = 16;
  const context ctx = context::cpu(threads);
  std::vector<double> in(1 << 21);
  std::vector<double> out(in.size());
  const std::size_t limit = in.size() * sizeof(double) / 100 + threads * (512 << 10);
  EXPECT_LE(scan_workspace_bytes(ctx, in, out), limit);
  for (const std::int64_t columns : {4, 1024, 1 << 17}) {
    const view<double, 2> matrix(in.data(), {std::ssize(in) / columns, columns});
    for (const int axis : {0, 1}) {
      EXPECT_LE(reduce_workspace_bytes(ctx, matrix, view(out.data(), matrix.extents()[1 - axis]), {.axis = axis}),
                limit);
      EXPECT_LE(scan_workspace_bytes(ctx, matrix, matrix, {.axis = axis}), limit);
    }
  }
}

class scans : public folds {};

TEST_P(scans, in_place) {
  for (const fold& what : every_fold) {
    if (!can_be_in_place(what)) continue;
    fold_case job{.what = what, .extents = {}, .fill = telling_fill(what), .in_place = true};
    for (const int size : {1, 1025, 70'001, one_in(8) ? 5'000'011 : 32'768}) {
      job.extents = {size};
      job.in = at_offset(static_cast<int>(roll(4)));
      run_if_valid(job);
    }
    job.extents = pick({shape{3, 40'001}, shape{9001, 5}, shape{130, 257}});
    job.in = pick_placement(output_orders);
    for (const int axis : {0, 1}) {
      job.axis = axis;
      run_if_valid(job);
    }
  }
}

LANEWISE_RUN_ON(scans, targets_of({"scan"}));

}  // namespace
}  // namespace lanewise::tests
