// How a matrix product becomes a trial.
#pragma once

#include <lanewise/matmul.hpp>

#include <optional>

#include "harness/trial.hpp"
#include "workloads/check_matmul.hpp"

namespace lanewise::tests {

/// Operands: a, b, what c holds at first if it holds anything, and c.
struct matmul_case {
  dtype type;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  bool to_f32 = false;  ///< For f16 and bf16.
  matmul_options options{};
  filler a = drawn(distribution::normal);
  filler b = drawn(distribution::normal);
  filler c{};  ///< By default poison, or normal if beta is not 0.
  shape a_batches{};
  shape b_batches{};
  placement a_place{};
  placement b_place{};
  placement c_place{};

  shape c_batches() const;
  double terms() const;
};

trial trial_of(const matmul_case& job);

/// The checker's verdict on a trial's host arrays.
workloads::matmul_verdict judge_matmul(const call_site& host, const matmul_options& options);

/// For floats: sets each item to `item(index, random bits)`.
filler computed(std::string name, const std::function<double(std::int64_t, std::uint64_t)>& item);

/// -1, 0 and 1. Sums of their products are exact, so one lost term in a million shows.
filler signs();

/// Of either sign, with every bit in use, from 2^`low` up to 2^`high` in size.
filler of_sizes(int low, int high);

std::vector<trial> matmul_samples();

/// Whether the variant declines everything on this device.
bool lacks_instructions(const context& ctx, std::string_view variant);

}  // namespace lanewise::tests
