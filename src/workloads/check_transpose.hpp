// Whether a transpose is right, on the terms of check.hpp.
#pragma once

#include <lanewise/transpose.hpp>

#include "runtime/array.hpp"
#include "workloads/check.hpp"

namespace lanewise::workloads {

/// Every item must have its bits, so a NaN keeps its payload. After a transpose in place, pass a copy of the input.
verdict check_transpose(const any_const_view& in, const any_const_view& out, const transpose_options& options);

/// The shape of the result. `extents` has rows and columns, and `channels` after them if that is set.
shape transposed_shape(std::span<const std::int64_t> extents, bool channels);

}  // namespace lanewise::workloads
