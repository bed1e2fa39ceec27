// From a problem to the shipped kernel for its width and rule.
#pragma once

#include <lanewise/detail/select_tiles.cuh>

#include "patterns/select/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::select::inline LANEWISE_BACKEND {

template <class Policy>
void launch_selection(call& run, const problem& job) {
  with_width(size_of(job.in.type), [&]<class Bits>(Bits) {
    const select_arrays<Bits> arrays{static_cast<const Bits*>(job.in.dense(run)),
                                     job.in.size,
                                     static_cast<Bits*>(job.out),
                                     job.count,
                                     job.lengths,
                                     job.length_bytes};
    const by_change<same_number<Bits>> run_starts{same_number<Bits>::of(job.in.type)};
    if (job.keeps == rule::compared) {
      select_tiles<Policy>(run, by_predicate<range_test<Bits>>{job.range<Bits>()}, arrays);
    } else if (job.keeps == rule::flagged) {
      select_tiles<Policy>(run, by_flags{static_cast<const std::uint8_t*>(job.flags.dense(run))}, arrays);
    } else if (job.length_bytes == 0) {
      select_tiles<Policy>(run, run_starts, arrays);
    } else {
      select_tiles<Policy, true>(run, run_starts, arrays);
    }
  });
}

}  // namespace lanewise::patterns::select::inline LANEWISE_BACKEND
