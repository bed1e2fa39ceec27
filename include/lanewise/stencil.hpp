// Star stencils in two and three dimensions, for any number of steps. See docs/stencil.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace lanewise {

struct stencil_options {
  std::int64_t steps = 1;  ///< Each works on the result of the one before. 0 copies.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// In a step, a cell becomes `weights[0]` times itself, plus `weights[k]` times the sum of its neighbours at distance k
/// along each axis. The radius, `weights.size() - 1`, is 1 to 4, and cells within it of an edge keep their values.
/// `in` and `out` are f32 or f64, of one type and shape, with two or three axes and any strides. They may be the very
/// same array. Every device and variant gives the same bits, NaN payloads aside.
void stencil(const context& ctx, const any_const_view& in, const any_view& out, const std::vector<double>& weights,
             const stencil_options& options = {});

/// The `.workspace` that the same call to `stencil` needs.
std::size_t stencil_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                    const std::vector<double>& weights, const stencil_options& options = {});

}  // namespace lanewise
