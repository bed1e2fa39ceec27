// Map: item-by-item sums and products. gpu/map.cuh takes a function of your own. See docs/map.md.
//
// The three arrays have one type, which may be any, f16 and bf16 included, and any strides. `a` and `b` are broadcast
// to the shape of `out`, as in NumPy. `out` may be the very same items as an input; any other overlap is refused.
// Integers wrap, and floats are rounded once, so every device gives the same bits, NaN payloads aside.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <string_view>

namespace lanewise {

struct map_options {
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
};

/// out = a + b.
void add(const context& ctx, const any_const_view& a, const any_const_view& b, const any_view& out,
         const map_options& options = {});

/// out = a * b.
void multiply(const context& ctx, const any_const_view& a, const any_const_view& b, const any_view& out,
              const map_options& options = {});

/// The `.workspace` that the same call to `add` or `multiply` needs. It makes their checks; no variant takes scratch.
std::size_t map_workspace_bytes(const context& ctx, const any_const_view& a, const any_const_view& b,
                                const any_view& out, const map_options& options = {});

}  // namespace lanewise
