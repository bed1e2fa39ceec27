// Whether a selection is right: see check.hpp.
#pragma once

#include <lanewise/select.hpp>

#include <optional>

#include "workloads/check.hpp"

namespace lanewise::workloads {

/// Any call of the select family, so that the command, the tests and the benchmarks each describe it once. With
/// neither a comparison nor flags it is `unique`, or with lengths `run_length_encode`.
struct selection {
  any_const_view in{};
  any_view out{};
  any_view count{};
  std::optional<comparison> where{};
  long double value = 0;
  any_const_view flags{};
  any_view lengths{};

  void run(const context& ctx, const select_options& options) const;
  std::size_t workspace_bytes(const context& ctx, const select_options& options) const;
};

/// The kept items must have the reference's bits. After a call in place, pass a copy of the input.
verdict check_select(const selection& done);

}  // namespace lanewise::workloads
