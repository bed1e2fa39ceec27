// What the templates in this folder share.
#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/context.hpp>
#include <lanewise/error.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>

namespace lanewise::gpu {

struct fold_options {
  std::optional<int> axis{};  ///< Negative counts from the last. None means the whole array, last index fastest.
  view<std::byte> workspace{};
};

}  // namespace lanewise::gpu

namespace lanewise::detail {

/// The item type of a view, a buffer or a span.
template <class Array>
using value_of = std::remove_cvref_t<decltype(*std::declval<Array&>().data())>;

inline void require_gpu(const context& ctx, const char* operation) {
  if (ctx.device().kind == device_kind::cuda) return;
  throw device_error(std::string(operation) +
                     ": the context is the CPU's, and this runs only on a GPU; pass context::cuda()");
}

}  // namespace lanewise::detail
