#include "conformance/spmv_cases.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "patterns/spmv/rung_formats.hpp"
#include "runtime/message.hpp"
#include "workloads/check_convert_sparse.hpp"
#include "workloads/check_spmv.hpp"
#include "workloads/random_words.hpp"

namespace lanewise::tests {
namespace {

using detail::message;
using workloads::csr_arrays;

std::int64_t column_of(const structure& places, std::int64_t rows, std::int64_t row, std::int64_t place,
                       std::int64_t length) {
  const std::int64_t columns = places.columns;
  const auto dice = static_cast<std::int64_t>(workloads::random_word(workloads::random_word(7, row), place) >> 1);
  const std::int64_t diagonal = row * columns / rows;
  const std::int64_t step = std::max<std::int64_t>(columns / length, 1);
  switch (places.rule) {
    case column_rule::scattered: return dice % columns;
    case column_rule::rising: return (place * step + dice % step) % columns;
    case column_rule::banded: return (row + place * (step / 2 + 1)) % columns;
    case column_rule::clustered: return std::clamp<std::int64_t>(diagonal + dice % 201 - 100, 0, columns - 1);
    case column_rule::far_clusters:
      return (place % 3 == 0 ? diagonal + dice % 9 : 30 * columns + dice % 60 - 30) % columns;
    case column_rule::power_law: return dice % std::max<std::int64_t>(columns >> (dice >> 50) % 20, 1) * 7919 % columns;
    case column_rule::sixteen_bits: return (row / 2000 + dice % 2 * (65'534 + row / 500 % 4)) % columns;
    case column_rule::same_column: return columns - 1;
  }
  return 0;
}

std::string describe(const spmv_case& job) {
  constexpr const char* rules[] = {"scattered",    "rising",    "banded",       "clustered",
                                   "far_clusters", "power_law", "sixteen_bits", "same_column"};
  std::string text = message("spmv ", name_of(job.format), ' ', name_of(job.types.index), " rows");
  for (const row_run& run : job.places.runs) text += message(' ', run.rows, 'x', run.length);
  if (job.places.repeats > 1) text += message(", ", job.places.repeats, " times,");
  return message(text, ' ', rules[static_cast<int>(job.places.rule)], " alpha ", job.alpha.real, '+',
                 job.alpha.imaginary, "i beta ", job.beta.real, '+', job.beta.imaginary, 'i');
}

bool reads_y(const spmv_case& job) { return job.beta.real != 0 || job.beta.imaginary != 0; }

/// A case with what is made for it, as late as can be.
class materials {
 public:
  explicit materials(spmv_case description) : job(std::move(description)) {}

  const csr_arrays& host() {
    if (!host_) host_ = job.places.make(job.types);
    return *host_;
  }

  /// In the format that the call's variant gets.
  sparse_matrix converted(const call_site& at, const sparse_matrix& csr) const {
    const sparse_format format = format_at(at);
    if (format == sparse_format::csr) return csr;
    if (at.ctx.device().kind != device_kind::sim) return convert_sparse(at.ctx, csr, format);
    // The simulator would take far longer to convert it than to multiply by it.
    return workloads::copy_matrix(convert_sparse(context::cpu(), workloads::matrix_on_host(csr), format), at.ctx);
  }

  const sparse_matrix& planned(const call_site& at) {
    const std::pair key(at.ctx.device().kind, format_at(at));
    if (!planned_.contains(key)) {
      const sparse_matrix made = converted(at, host().on(at.ctx));
      if (at.variant == "tuned") plan_spmv(at.ctx, made);
      at.ctx.release_scratch();  // What those took is not the product's.
      planned_.emplace(key, made);
    }
    return planned_.at(key);
  }

  /// Declines an ELL form that would be nearly all padding, and slow to make.
  sparse_format format_at(const call_site& at) const {
    const sparse_format format = patterns::spmv::format_for(at.variant).value_or(job.format);
    const std::int64_t most_slots = at.ctx.device().kind == device_kind::sim ? 100'000 : 30'000'000;
    for (const row_run& run : job.places.runs) {
      if (format != sparse_format::ell || run.length * job.places.rows() <= most_slots) continue;
      if (at.variant != "ell") return sparse_format::hybrid;
      throw unsupported_error("the tests make no ELL form that large");
    }
    return format;
  }

  spmv_options options(const call_site& at) const { return at.complete(spmv_options{job.alpha, job.beta}); }

  const spmv_case job;

 private:
  std::optional<csr_arrays> host_;
  std::map<std::pair<device_kind, sparse_format>, sparse_matrix> planned_;
};

/// A trial with those operands, then x and y.
trial with_vectors(const spmv_case& job, std::vector<operand> operands) {
  const dtype type = job.types.value;
  operands.push_back({"x", type, {job.places.columns}, at_offset(job.offset), sparse_values(job.whole)});
  operand y{"y", type, {job.places.rows()}, at_offset(job.offset / 2)};
  if (reads_y(job)) {
    y.same_as = static_cast<int>(operands.size());
    operands.push_back({"y_before", type, y.extents, y.place, sparse_values(job.whole)});
  }
  operands.push_back(y);
  return {describe(job), std::move(operands), !reads_y(job), {}, {}, {}};
}

filler copied(const std::shared_ptr<materials>& made, array csr_arrays::* member) {
  return {"as described", [=](const any_view& to, std::uint64_t /*seed*/) {
            std::ranges::copy((made->host().*member).bytes(), static_cast<std::byte*>(to.data()));
          }};
}

}  // namespace

std::int64_t structure::rows() const {
  std::int64_t total = 0;
  for (const row_run& run : runs) total += run.rows;
  return total * repeats;
}

std::int64_t structure::entries() const {
  std::int64_t total = 0;
  for (const row_run& run : runs) total += run.rows * run.length;
  return total * repeats;
}

csr_arrays structure::make(const workloads::matrix_types& types) const {
  std::vector<std::int64_t> lengths;
  for (const row_run& run : runs) lengths.insert(lengths.end(), run.rows, run.length);
  const std::int64_t all_rows = rows();
  const auto choose_columns = [&](std::int64_t row, std::span<std::int64_t> to) {
    const std::int64_t length = std::ssize(to);
    std::int64_t* chosen = to.data();
    for (std::int64_t place = 0; place < length; ++place)
      chosen[place] = column_of(*this, all_rows, row, place, length);
  };
  return workloads::matrix_of_rows(
      all_rows, columns, [&](std::int64_t row) { return lengths[row % lengths.size()]; }, choose_columns, types);
}

filler sparse_values(bool whole) {
  return {whole ? "whole" : "fractions", [=](const any_view& to, std::uint64_t seed) {
            array drawn_values = workloads::generate_values(to.type(), to.size(), seed);
            const auto make_whole = []<class Real>(std::span<Real> parts) {
              for (Real& part : parts) part = part < 0 ? Real{-1} : part < Real{0.5} ? Real{1} : Real{2};
            };
            const bool single = to.type() == dtype::f32 || to.type() == dtype::c64;
            if (whole) single ? make_whole(drawn_values.items<float>()) : make_whole(drawn_values.items<double>());
            std::ranges::copy(drawn_values.bytes(), static_cast<std::byte*>(to.data()));
          }};
}

sparse_matrix borrowed_matrix(const call_site& at) {
  return sparse_matrix::from_csr(at.ctx, at.arrays.back().size(), at.arrays[spmv_x].size(), at.arrays[spmv_offsets],
                                 at.arrays[spmv_columns], at.arrays[spmv_values], {.borrow = true});
}

trial borrowing_trial(const spmv_case& job) {
  const auto made = std::make_shared<materials>(job);
  const std::int64_t entries = job.places.entries();
  const auto [value_type, index_type] = job.types;
  trial result = with_vectors(
      job, {{"offsets", index_type, {job.places.rows() + 1}, at_offset(job.offset), copied(made, &csr_arrays::offsets)},
            {"columns", index_type, {entries}, at_offset(job.offset / 3), copied(made, &csr_arrays::column_indices)},
            {"values", value_type, {entries}, at_offset(job.offset), sparse_values(job.whole)}});
  result.call = [=](const call_site& at) {
    const sparse_matrix a = made->converted(at, borrowed_matrix(at));
    spmv(at.ctx, a, at.arrays[spmv_x], at.arrays.back(), made->options(at));
    at.ctx.synchronize();
  };
  // It is asked before the arrays hold a matrix, and only to learn whether the case is declined.
  result.workspace_bytes = [=](const call_site& at) {
    made->format_at(at);
    return std::size_t{0};
  };
  result.inspections = {[=](const call_site& at) {
    return workloads::check_spmv(borrowed_matrix(at), at.arrays[spmv_x], at.arrays[spmv_x + 1], at.arrays.back(),
                                 made->options(at))
        .fault;
  }};
  return result;
}

trial planned_trial(const spmv_case& job) {
  const auto made = std::make_shared<materials>(job);
  trial result = with_vectors(job, {});
  result.fixed_work = job.places.entries();
  result.call = [=](const call_site& at) {
    spmv(at.ctx, made->planned(at), at.arrays[0], at.arrays.back(), made->options(at));
  };
  result.workspace_bytes = [=](const call_site& at) {
    return spmv_workspace_bytes(at.ctx, made->planned(at), at.arrays[0], at.arrays.back(), made->options(at));
  };
  result.inspections = {[=](const call_site& at) {
    return workloads::check_spmv(made->host().borrowed(), at.arrays[0], at.arrays[1], at.arrays.back(),
                                 made->options(at))
        .fault;
  }};
  return result;
}

std::vector<structure> awkward_structures() {
  using enum column_rule;
  return {
      {{{1, 1}}, 1},
      {{{0, 0}}, 5},
      {{{5, 0}}, 0},
      {{{3000, 0}}, 7},
      {{{40, 0}, {9, 3}}, 20},
      {{{9, 3}, {40, 0}}, 20},
      {{{2500, 0}, {3, 700}, {2500, 0}, {1, 1}, {2500, 0}}, 900},
      {{{1, 9001}}, 9001, rising},
      {{{5, 2}, {1, 7000}, {1, 0}, {1, 2100}, {5, 2}}, 300},
      {{{4100, 1}}, 1},
      {{{1, 1}, {3, 0}}, 50, clustered, 1100},
      {{{700, 7}}, 700, banded},
      {{{64, 32}}, 5000, banded},  // As many diagonals as a span's table holds,
      {{{64, 33}}, 5000, banded},  // one too many,
      {{{70, 31}}, 5000, banded},  // and room for that of the padding.
      {{{5, 1}, {2, 9}}, 300, banded, 130},
      {{{1, 4}, {13, 5}, {9, 0}, {8, 19}}, 2000, banded, 10},
      {{{30, 6}}, 4, same_column},
      {{{1, 31}, {1, 32}, {1, 33}}, 500, rising, 40},
      {{{1, 255}, {1, 256}, {1, 257}, {1, 0}}, 3000, rising, 6},
      {{{160, 32}}, 500, clustered},
      {{{4, 1024}, {2, 0}, {1, 2048}, {1, 0}}, 5000},
      {{{1, 1023}, {1, 1}, {1, 1025}, {1, 1022}, {3, 0}, {1, 2}, {1, 1023}}, 5000},
      {{{1, 1}, {5, 1024}}, 5000, power_law},
      {{{2100, 2}}, 70'000, sixteen_bits},
      {{{600, 6}}, 200'000, far_clusters},
      {{{300, 11}}, 200'000, scattered},
      {{{20, 1}, {4, 9}, {1, 150}, {30, 0}}, 100'000, power_law, 20},
  };
}

std::vector<trial> spmv_samples() {
  using enum dtype;
  using enum column_rule;
  const spmv_case cases[] = {
      {{{{60, 3}, {9, 0}, {2, 40}}, 90}},
      {{{{3, 2}, {1, 2500}, {3, 5}}, 400}, {f64, i64}, -2},
      {{{{200, 7}}, 200, banded}, {c64}, {1, 2}, {0.5, -1}},
      {{{{60'000, 7}}, 60'000, banded}, {f64}},
      {{{{50, 2}, {1, 70'000}, {9, 0}, {40, 90}}, 400'000, power_law, 5}},
  };
  std::vector<trial> samples;
  for (const spmv_case& each : cases) samples.push_back(planned_trial(each));
  return samples;
}

}  // namespace lanewise::tests
