// The checks of a call to matmul or matvec, and the problems that it comes to.
#pragma once

#include <lanewise/detail/lines.hpp>
#include <lanewise/matmul.hpp>

#include "patterns/in_turn.hpp"
#include "patterns/matmul/problem.hpp"

namespace lanewise::patterns::matmul {

struct named_array {
  const char* name;
  any_const_view array;
};

struct product_shape {
  std::array<std::int64_t, max_rank> storage{};
  std::size_t rank = 0;

  std::span<const std::int64_t> extents() const { return std::span(storage).first(rank); }
};

/// The shape that c needs. Throws value_error, with both shapes, if the operands have no product.
product_shape shape_of_product(const char* operation, const named_array& a, const named_array& b,
                               const matmul_options& options);

/// The arrays of a valid call, with transposes applied and each vector made a row or a column.
struct plain_product {
  any_const_view a;
  any_const_view b;
  any_const_view c;
};

plain_product in_plain_form(const any_const_view& a, const any_const_view& b, const any_const_view& c,
                            const matmul_options& options);

/// A problem has one batch stride for each array. Batch axes that cannot be merged into that, as when each operand is
/// broadcast along another one, make several problems, which differ only in their addresses.
class products {
 public:
  /// Throws unless the call is valid. `options.variant` is left to the caller.
  products(const context& ctx, const char* operation, const named_array& a, const named_array& b, const named_array& c,
           const matmul_options& options);

  /// For choosing a variant. If `c` is empty, it has extents of 1 in place of 0, and is never solved.
  const problem& first() const { return first_; }

  /// Calls `solve(run, problem)` for each problem. They run in order, so they share their scratch.
  template <class Solve>
  void for_each(call& run, const Solve& solve) const {
    solve_in_turn(run, count_, [&](call& within, std::int64_t index) { solve(within, at(index)); });
  }

 private:
  void split_batches(const any_const_view& a, const any_const_view& b, const any_const_view& c);
  problem at(std::int64_t index) const;

  problem first_{};
  std::int64_t count_ = 1;
  index_map starts_[3];  ///< From a problem's number to its offset in a, b and c.
};

}  // namespace lanewise::patterns::matmul
