// The sparse matrix-vector product: every variant, type and structure.
#include <complex>
#include <cstring>

#include "conformance/spmv_cases.hpp"
#include "harness/settings.hpp"
#include "harness/suite.hpp"
#include "patterns/sparse/values.hpp"
#include "patterns/spmv/rung_formats.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;
using enum column_rule;
using patterns::sparse_value_types;

constexpr sparse_format formats[] = {sparse_format::coo, sparse_format::csr,    sparse_format::csc,
                                     sparse_format::ell, sparse_format::hybrid, sparse_format::jds};

/// `base`, with `item` as the real part at each of the places, or everywhere if there are none.
filler spoiled(const filler& base, double item, const shape& places = {}) {
  return {message(base.name, " with ", item), [=](const any_view& to, std::uint64_t seed) {
            base.fill(to, seed);
            patterns::with_value_type(to.type(), [&]<class T>(T) {
              T* items = static_cast<T*>(to.data());
              if (places.empty()) std::fill_n(items, to.size(), patterns::value_of<T>(item, 0));
              for (const std::int64_t place : places) items[place] = patterns::value_of<T>(item, 0);
            });
          }};
}

class spmv_products : public suite {
 protected:
  /// The types, factors and offset are left to chance.
  spmv_case any_case(const structure& places) {
    spmv_case job{places, {pick(sparse_value_types), pick({i32, i32, i64})}};
    const double imaginary = detail::is_complex(job.types.value) ? 1 : 0;
    job.whole = one_in(2);
    if (one_in(2)) job.alpha = {job.whole ? -2 : 0.3, imaginary};
    if (one_in(2)) job.beta = {job.whole ? 3 : -1.7, -imaginary};
    if (variant() == "reference") job.format = pick(formats);
    job.offset = one_in(2) ? 0 : static_cast<int>(roll(16));
    return job;
  }

  /// For the few cases that the simulator too must give the tuned kernel. Any other variant may be spared some.
  void insist(const trial& job) {
    if (variant() != "tuned" || !simulated() || !chosen_settings().only.empty()) return run(job);
    attempt(job.describe(), [&] { return staged(job, ctx(), variant()).run(roll(1000)); });
  }

  /// y = a x for a matrix in the format that the variant takes, or else in `usual`.
  template <class T>
  std::vector<T> product(const sparse_matrix& a, sparse_format usual, const std::vector<T>& x, const std::vector<T>& y,
                         spmv_options options = {}) {
    const sparse_format format = patterns::spmv::format_for(variant()).value_or(usual);
    const sparse_matrix suited = format == a.format() ? a : convert_sparse(ctx(), a, format);
    const buffer<T> factors = to_device(ctx(), x);
    buffer<T> result = to_device(ctx(), y);
    options.variant = variant();
    spmv(ctx(), suited, factors, result, options);
    return to_host(ctx(), result);
  }
};

TEST_P(spmv_products, add_entries_that_come_in_any_order_and_twice) {
  for (const int copies : {1, 11, 400, 11'001}) {
    if (simulated() && copies > 11) break;
    std::vector<int> rows;
    std::vector<int> columns;
    std::vector<float> entries;
    std::vector<float> x;
    std::vector<float> expected;
    for (int corner = 3 * (copies - 1); corner >= 0; corner -= 3) {
      rows.insert(rows.end(), {corner + 2, corner, corner + 2, corner});
      columns.insert(columns.end(), {corner, corner, corner, corner + 2});
      entries.insert(entries.end(), {1, 2, 3, 1});
      x.insert(x.end(), {1, 2, 3});
      expected.insert(expected.end(), {5, 0, 4});
    }
    const auto a = sparse_matrix::from_coo(ctx(), 3 * copies, 3 * copies, rows, columns, entries);
    for (const sparse_format format : formats) {
      EXPECT_EQ(product(a, format, x, std::vector<float>(x.size(), NAN)), expected) << copies << ' ' << name_of(format);
      if (GetParam().teaches() || simulated()) break;
    }
  }
}

TEST_P(spmv_products, multiply_complex_numbers_without_conjugating) {
  using number = std::complex<double>;
  const auto a = sparse_matrix::from_csr(ctx(), 2, 2, std::vector{0, 2, 3}, std::vector{0, 1, 0},
                                         std::vector<number>{{1, 2}, {0, 1}, {3, -1}});
  // a x is (-3 + 6i, 7 + i).
  EXPECT_EQ(product<number>(a, sparse_format::csr, {{2, 1}, {1, 3}}, {{1, 0}, {0, 1}}, {number(0, 1), number(2, -1)}),
            (std::vector<number>{{-4, -4}, {0, 9}}));
}

TEST_P(spmv_products, take_every_awkward_structure) {
  for (int round = 0; round < (simulated() ? 1 : on_gpu() && !GetParam().teaches() ? 12 : 3); ++round) {
    for (const structure& places : awkward_structures()) {
      spmv_case job = any_case(places);
      if (round == 0) job = {.places = places, .whole = true, .format = job.format};
      insist(borrowing_trial(job));
    }
  }
}

TEST_P(spmv_products, take_every_pair_of_types) {
  for (const dtype value_type : sparse_value_types) {
    for (const dtype index_type : {i32, i64}) {
      spmv_case job = any_case({{{30, 3}, {5, 0}, {1, GetParam().teaches() ? 70 : 2300}, {12, 33}}, 80});
      job.types = {value_type, index_type};
      job.alpha = {2, detail::is_complex(value_type) ? -1.0 : 0};
      job.beta = index_type == i32 ? job.alpha : 0;
      insist(borrowing_trial(job));
    }
  }
}

TEST_P(spmv_products, read_nothing_that_a_zero_factor_hides) {
  for (const dtype type : sparse_value_types) {
    if (simulated() && type != c64) continue;
    for (const auto& [alpha, beta] : {std::pair{0, 0}, {0, 2}, {2, 0}}) {
      trial job = borrowing_trial({{{{20, 3}, {3, 0}, {1, 1100}}, 30}, {type}, double(alpha), double(beta)});
      if (alpha == 0) job.operands[spmv_values].fill = spoiled(sparse_values(false), NAN);
      if (alpha == 0) job.operands[spmv_x].fill = spoiled(sparse_values(false), INFINITY);
      if (beta == 0) {
        operand y = job.operands.back();
        job.operands.back().fill = spoiled(sparse_values(false), NAN);
        y.same_as = spmv_x + 1;
        job.operands.push_back(y);
      }
      run(job);
    }
  }
}

// Padding and idle lanes must not multiply the first or the last item of x by zero.
TEST_P(spmv_products, let_nan_and_infinity_reach_only_the_rows_that_use_them) {
  for (const double special : {NAN, INFINITY}) {
    for (const structure& places :
         {structure{{{9, 1}, {2, 0}, {9, 5}, {1, 40}}, 200, rising, 20}, structure{{{300, 3}}, 300, banded},
          structure{{{2, 1}, {1, 1500}}, 9000, rising, 3}}) {
      trial job = borrowing_trial(any_case(places));
      job.operands[spmv_x].fill = spoiled(sparse_values(false), special, {0, 77, places.columns - 1});
      insist(job);
      job.operands[spmv_x].fill = sparse_values(false);
      job.operands[spmv_values].fill = spoiled(sparse_values(false), special, {0, 100, places.entries() - 1});
      if (!simulated()) run(job);
    }
  }
}

LANEWISE_RUN_ON(spmv_products, targets_of({"spmv"}));

class spmv_random_products : public spmv_products {};

TEST_P(spmv_random_products, take_any_structure) {
  const int rounds = simulated() ? 16 : on_gpu() && !GetParam().teaches() ? 300 : 40;
  for (int round = 0; round < rounds; ++round) {
    structure places{{}, 1 + roll_size(300'000), pick(column_rules), 1 + roll_size(6)};
    for (std::int64_t runs = 1 + roll(4); runs > 0; --runs) {
      const std::int64_t length = one_in(2) ? roll_size(3000) : pick({0, 1, 7, 32, 256, 1024}) + roll(2);
      places.runs.push_back({1 + roll_size(6000 / (length + 1) + 1), length});
    }
    run(borrowing_trial(any_case(places)));
  }
}

LANEWISE_RUN_ON(spmv_random_products, those(targets_of({"spmv"}), [](const target& subject) {
                  return subject.device != device_kind::sim || !subject.teaches();
                }));

class spmv_rungs : public spmv_products {};

TEST_P(spmv_rungs, take_any_block_size) {
  for (const int block_size : {1, 7, 32, 96, 1024}) {
    if (variant() == "warp_per_row" && block_size % 32 != 0) continue;
    require(borrowing_trial(any_case({{{40, 2}, {3, 0}, {2, 35}}, 50})).with({block_size}));
  }
}

LANEWISE_RUN_ON(spmv_rungs, teaching(targets_of({"spmv"})));

class spmv_plans : public spmv_products {
 protected:
  /// With rows that cross several of any plan's tiles.
  std::vector<structure> structures() const {
    if (simulated()) return {{{{90, 7}, {1, 2100}, {9, 0}}, 900, clustered}, {{{40, 1}, {9, 130}}, 70'000, power_law}};
    return {{{{20'000, 7}}, 20'000, banded},
            {{{900, 7}, {1, 70'000}, {9, 0}, {99, 300}}, 9000, clustered},
            {{{40, 1}, {9, 130}, {1, 1500}}, 300'000, power_law, 60}};
  }
};

TEST_P(spmv_plans, give_the_same_bits_anew_and_at_any_alignment) {
  for (const structure& places : structures()) {
    for (const dtype type : sparse_value_types) {
      if (simulated() && type != f32) continue;
      spmv_case job{places, {type, pick({i32, i64})}};
      run(borrowing_trial(job), [&](staged& aligned, std::uint64_t seed) -> std::string {
        if (std::string fault = aligned.run(seed); !fault.empty()) return fault;
        for (const int offset : {0, 3, 6}) {
          job.offset = offset;
          staged moved(borrowing_trial(job), ctx(), variant());
          moved.load(seed);
          reschedule(seed + offset + 1);
          moved.call();
          if (moved.output_bytes() != aligned.output_bytes()) return message("other bits at offset ", offset);
        }
        return {};
      });
    }
  }
}

TEST_P(spmv_plans, see_borrowed_values_change) {
  for (const structure& places : structures()) {
    run(borrowing_trial({places, {pick(sparse_value_types)}}), [&](staged& arrays, std::uint64_t seed) {
      arrays.load(seed);
      const sparse_matrix a = borrowed_matrix(arrays.site);
      plan_spmv(ctx(), a);
      arrays.load(seed + 10);
      spmv(ctx(), a, arrays.site.arrays[spmv_x], arrays.site.arrays.back());
      return arrays.fault();
    });
  }
}

LANEWISE_RUN_ON(spmv_plans,
                those(targets_of({"spmv"}), [](const target& subject) { return subject.variant == "tuned"; }));

class large_spmv : public spmv_products {};

TEST_P(large_spmv, fills_the_device) {
  const std::int64_t scale = on_gpu() && !GetParam().teaches() ? 8 : 1;
  for (const column_rule rule : column_rules) {
    run(borrowing_trial(any_case({{{30'000 * scale, 7}}, 300'000 * scale, rule})));
    run(borrowing_trial(any_case({{{50, 1}, {60, 0}, {7, 33}, {1, 1900}}, 300'000 * scale, rule, 70 * scale})));
  }
  for (const std::int64_t length : shape{32'768, 32'769, 65'536, 100'000 * scale + 1}) {
    spmv_case job = any_case({{{1, length}, {3, 1}, {2, length}, {40'000 * scale, 0}, {1, length}}, 70'000});
    job = {job.places, job.types, 1, -1, true, job.format};
    run(borrowing_trial(job));
  }
}

LANEWISE_RUN_ON(large_spmv, at_full_speed(targets_of({"spmv"})));

class huge_spmv : public suite {};

/// Repeats the items through a buffer, in copies that double.
template <class T>
buffer<T> repeated(const context& ctx, const std::vector<T>& items, std::int64_t size) {
  buffer<T> result(ctx, size);
  const std::span<T> all(result);
  copy(ctx, items, all.first(items.size()));
  for (std::size_t done = items.size(); done < all.size(); done *= 2) {
    const std::size_t count = std::min(done, all.size() - done);
    copy(ctx, all.first(count), all.subspan(done, count));
  }
  ctx.synchronize();
  return result;
}

// The entries repeat with a period that divides no power of two, so an index that wraps reads other ones.
TEST_P(huge_spmv, reaches_entries_past_2_to_the_31) {
  if (!chosen_settings().huge) GTEST_SKIP() << "set LANEWISE_TEST_HUGE=1 to run it";
  if (ctx().device().memory_bytes < std::size_t{48} << 30) GTEST_SKIP() << "it needs 48 GB";
  attempt("2^31 + 5,000,011 entries", [&]() -> std::string {
    constexpr std::int64_t entries = (std::int64_t{1} << 31) + 5'000'011;
    constexpr std::int64_t period = 100'003;
    std::vector<float> x(1009);
    for (float& item : x) item = static_cast<float>(roll(5) - 2);
    std::vector<std::int64_t> columns(period);
    std::vector<float> terms(period);
    std::vector<std::int64_t> sums{0};
    for (std::int64_t at = 0; at < period; ++at) {
      columns[at] = roll(std::ssize(x));
      terms[at] = static_cast<float>(roll(5) - 2);
      sums.push_back(sums.back() + static_cast<std::int64_t>(terms[at] * x[columns[at]]));
    }
    std::vector<std::int64_t> offsets{0};
    while (offsets.back() < entries) offsets.push_back(std::min(offsets.back() + roll_size(100'000), entries));
    const std::int64_t rows = std::ssize(offsets) - 1;

    const buffer<std::int64_t> starts = to_device(ctx(), offsets);
    const buffer<std::int64_t> all_columns = repeated(ctx(), columns, entries);
    const buffer<float> all_terms = repeated(ctx(), terms, entries);
    const buffer<float> factors = to_device(ctx(), x);
    buffer<float> y = to_device(ctx(), std::vector<float>(rows, NAN));
    const auto a =
        sparse_matrix::from_csr(ctx(), rows, std::ssize(x), starts, all_columns, all_terms, {.borrow = true});
    spmv(ctx(), a, factors, y, {.variant = variant()});
    const std::vector<float> found = to_host(ctx(), y);
    const auto sum_before = [&](std::int64_t at) { return at / period * sums.back() + sums[at % period]; };
    for (std::int64_t row = 0; row < rows; ++row) {
      const auto expected = static_cast<float>(sum_before(offsets[row + 1]) - sum_before(offsets[row]));
      if (found[row] != expected) return message("y[", row, "] is ", found[row], " but should be ", expected);
    }
    return {};
  });
}

LANEWISE_RUN_ON(huge_spmv, those(at_full_speed(targets_of({"spmv"})), [](const target& subject) {
                  return subject.variant == "tuned" ||
                         patterns::spmv::format_for(subject.variant) == sparse_format::csr;
                }));

}  // namespace
}  // namespace lanewise::tests
