// Reduce: one value for a whole array, or one for each line along an axis or each segment. See docs/reduce.md.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/operation.hpp>
#include <lanewise/segments.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace lanewise {

struct reduce_options {
  lanewise::op op = lanewise::op::sum;
  std::optional<int> axis{};  ///< Negative counts from the last. None means the whole array, last index fastest.
  std::string_view variant{};
  int block_size = 0;
  int tile = 0;
  view<std::byte> workspace{};
  any_const_view segments{};  ///< In place of an axis: offsets, as segments.hpp describes.
};

/// `out` has one item, or with an axis the shape of `in` without that axis (or with 1 in its place). Any strides work.
///
/// A sum accumulates in the type of `out`: that of `in`, a 64-bit integer for integers, or f64 for f32. Integers wrap.
/// A float sum adds neighbours in pairs, then pairs of pairs and so on, so it has the same bits on every device.
/// min and max keep the type; argmin and argmax give the first such index as i64. NaN wins all four, as in NumPy, and
/// all four refuse an empty line.
///
/// With segments, `out` is dense and has one item for each. Positions count from the start of the whole array. An empty
/// segment gives 0 for sum, the type's highest value (infinity for floats) for min, its lowest for max, and -1 for
/// argmin and argmax. Float sums repeat bit for bit on one device model, but round differently on another.
///
/// A teaching rung adds in an order of its own. "many_blocks", "coarsened" and "warp_shuffle" join their blocks with
/// atomics, so their rounding, and the sign of a least or greatest zero, may also vary from run to run.
void reduce(const context& ctx, const any_const_view& in, const any_view& out, const reduce_options& options = {});

/// The `.workspace` that the same call to `reduce` needs.
std::size_t reduce_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                   const reduce_options& options = {});

namespace detail {

template <class T>
using widened = std::conditional_t<std::is_floating_point_v<T>, T,
                                   std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;

template <class Array>
using number_in = std::remove_cvref_t<decltype(*std::declval<const Array&>().data())>;

void reduce_to_host(const context& ctx, const any_const_view& in, void* result, dtype result_type,
                    const reduce_options& options);

}  // namespace detail

/// Reduces the whole array, waits, and returns the value. `Result` is the type of `out` in `reduce`, and any type that
/// holds the answer exactly also serves for min and max, and any such integer for argmin and argmax.
template <number Result>
Result reduce_to_host(const context& ctx, const any_const_view& in, const reduce_options& options = {}) {
  Result result{};
  detail::reduce_to_host(ctx, in, &result, dtype_of<Result>, options);
  return result;
}

/// The same with NumPy's type for a sum: 64 bits for integers, and a float's own type.
template <int = 0, class Array>
  requires number<detail::number_in<Array>>
auto reduce_to_host(const context& ctx, const Array& in, const reduce_options& options = {}) {
  return reduce_to_host<detail::widened<detail::number_in<Array>>>(ctx, in, options);
}

}  // namespace lanewise
