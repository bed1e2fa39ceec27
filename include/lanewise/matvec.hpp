// Matrix-vector product: y = alpha a x + beta y. See docs/matvec.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <string_view>

namespace lanewise {

struct matvec_options {
  double alpha = 1;  ///< If it is 0, `a` and `x` are not read.
  double beta = 0;   ///< If it is 0, `y` is not read.
  bool transpose_a = false;
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// `a` is m × k, `x` has k items and `y` has m, each with any strides. Axes before those are batches, and broadcast as
/// in NumPy. `a` and `x` have one type: f32, f64, f16 or bf16. `y` has the same, or f32 for the last two, whose sums
/// are always made in f32. It overlaps neither operand.
void matvec(const context& ctx, const any_const_view& a, const any_const_view& x, const any_view& y,
            const matvec_options& options = {});

/// The `.workspace` that the same call to `matvec` needs.
std::size_t matvec_workspace_bytes(const context& ctx, const any_const_view& a, const any_const_view& x,
                                   const any_view& y, const matvec_options& options = {});

}  // namespace lanewise
