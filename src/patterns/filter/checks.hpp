// The checks on the arrays and options of a call, and the problems that it comes to.
#pragma once

#include <lanewise/detail/lines.hpp>
#include <lanewise/filter.hpp>

#include "patterns/filter/kernel.hpp"
#include "patterns/filter/problem.hpp"

namespace lanewise::patterns::filter {

/// Throws unless all but the kernel and `options.variant` is valid.
kernel_use check_call(const context& ctx, const char* operation, const any_const_view& in, const any_view& out,
                      const filter_options& options);

/// A problem has one batch stride for each array. Batch axes that cannot be merged into that make several problems,
/// which differ only in their addresses. They point into the kernel.
class problems {
 public:
  problems(const any_const_view& in, const kernel& weights, const any_view& out, const filter_options& options);

  /// For choosing a variant. If the arrays are empty, it has extents of 1 in place of 0, and `count` is 0.
  const problem& first() const { return first_; }

  std::int64_t count() const { return count_; }
  problem at(std::int64_t index) const;

 private:
  problem first_{};
  std::int64_t count_ = 1;
  index_map in_starts_;  ///< From a problem's number to its offset.
  index_map out_starts_;
};

}  // namespace lanewise::patterns::filter
