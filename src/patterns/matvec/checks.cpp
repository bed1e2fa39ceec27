#include "patterns/matvec/checks.hpp"

#include <lanewise/error.hpp>

#include <algorithm>
#include <array>

#include "runtime/message.hpp"

namespace lanewise::patterns::matvec {
namespace {

std::string both_shapes(const any_const_view& a, const any_const_view& x, const matvec_options& options) {
  return message("matvec: a has shape ", a.extents(), options.transpose_a ? ", to be transposed," : "",
                 " and x has shape ", x.extents());
}

/// The last axis is 1. Those that an array lacks have one item, as in NumPy.
std::int64_t from_end(const any_const_view& array, int axis) {
  return axis <= array.rank() ? array.extents()[array.rank() - axis] : 1;
}

}  // namespace

matmul::product_shape shape_of_y(const any_const_view& a, const any_const_view& x, const matvec_options& options) {
  const auto refuse = [&](const auto&... parts) {
    throw value_error(message(both_shapes(a, x, options), "; ", parts...));
  };
  if (a.rank() < 2 || x.rank() < 1 || x.rank() == max_rank) {
    refuse("a needs two axes or more, and x from 1 to ", max_rank - 1);
  }
  if (const std::int64_t k = from_end(a, options.transpose_a ? 2 : 1); k != from_end(x, 1)) {
    refuse("the last axis of x needs an item for each column of a (", k, ")");
  }
  matmul::product_shape result;
  for (int axis = std::max(a.rank() - 1, x.rank()); axis >= 2; --axis) {
    const std::int64_t of_a = from_end(a, axis + 1);
    const std::int64_t of_x = from_end(x, axis);
    if (of_a != of_x && of_a != 1 && of_x != 1) {
      refuse("batches of ", of_a, " and ", of_x, " do not broadcast: make them equal, or one of them 1");
    }
    result.storage[result.rank++] = of_a == 1 ? of_x : of_a;
  }
  result.storage[result.rank++] = from_end(a, options.transpose_a ? 1 : 2);
  return result;
}

void check_shapes(const any_const_view& a, const any_const_view& x, const any_const_view& y,
                  const matvec_options& options) {
  const matmul::product_shape wanted = shape_of_y(a, x, options);
  if (std::ranges::equal(y.extents(), wanted.extents())) return;
  throw value_error(
      message(both_shapes(a, x, options), ", so y needs shape ", wanted.extents(), "; it has ", y.extents()));
}

any_const_view as_columns(const any_const_view& vectors) {
  std::array<std::int64_t, max_rank> extents{};
  std::array<std::int64_t, max_rank> strides{};
  std::ranges::copy(vectors.extents(), extents.begin());
  std::ranges::copy(vectors.strides(), strides.begin());
  extents[vectors.rank()] = strides[vectors.rank()] = 1;
  const std::size_t rank = std::clamp(vectors.rank() + 1, 1, max_rank);
  return {vectors.data(), vectors.type(), {extents.data(), rank}, {strides.data(), rank}};
}

matmul_options for_matmul(const matvec_options& options) {
  return {.alpha = options.alpha,
          .beta = options.beta,
          .transpose_a = options.transpose_a,
          .block_size = options.block_size,
          .tile = options.tile,
          .workspace = options.workspace};
}

}  // namespace lanewise::patterns::matvec
