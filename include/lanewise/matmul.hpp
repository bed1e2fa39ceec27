// Matrix multiply: c = alpha a b + beta c. See docs/matmul.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/precision.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <string_view>

namespace lanewise {

struct matmul_options {
  double alpha = 1;  ///< If it is 0, `a` and `b` are not read.
  double beta = 0;   ///< If it is 0, `c` is not read.
  bool transpose_a = false;
  bool transpose_b = false;
  lanewise::precision precision = precision::full;  ///< For f32 operands.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// `a` is m × k, `b` is k × n and `c` is m × n, each with any strides. Axes before those are batches, and broadcast as
/// in NumPy. A vector is a row as `a` and a column as `b`, and `c` then lacks that axis. `a` and `b` have one type:
/// f32, f64, f16 or bf16. `c` has the same, or f32 for the last two, whose sums are always made in f32. It overlaps
/// neither operand.
void matmul(const context& ctx, const any_const_view& a, const any_const_view& b, const any_view& c,
            const matmul_options& options = {});

/// The `.workspace` that the same call to `matmul` needs.
std::size_t matmul_workspace_bytes(const context& ctx, const any_const_view& a, const any_const_view& b,
                                   const any_view& c, const matmul_options& options = {});

}  // namespace lanewise
