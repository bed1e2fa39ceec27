// For a call that comes to several problems, which run one after another and so share their scratch.
#pragma once

#include <lanewise/detail/call.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::patterns {

/// Calls `solve(run, index)` for each index below `count`.
template <class Solve>
void solve_in_turn(detail::call& run, std::int64_t count, const Solve& solve) {
  if (count == 1) return solve(run, 0);
  std::size_t scratch_end = run.scratch_bytes();
  std::size_t zeroed_end = run.zeroed_bytes();
  for (std::int64_t index = 0; index < count; ++index) {
    detail::call own = run;
    solve(own, index);
    scratch_end = detail::larger(scratch_end, own.scratch_bytes());
    zeroed_end = detail::larger(zeroed_end, own.zeroed_bytes());
  }
  run.scratch<std::byte>(static_cast<std::int64_t>(scratch_end - run.scratch_bytes()));
  run.zeroed_scratch<std::byte>(static_cast<std::int64_t>(zeroed_end - run.zeroed_bytes()));
}

}  // namespace lanewise::patterns
