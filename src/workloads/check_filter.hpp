// Whether a filter's result is right, on the terms of check.hpp. Every item is checked, against a sum in f64.
//
// A sum may be off by one rounding of the sum of its terms' sizes for each weight. An integer may be any that a sum
// within that bound rounds to, and `options.clipped`, if it is given, any count that such sums give. Whole numbers
// under weights with few binary places must add exactly. Infinities and NaN must be where the terms put them.
#pragma once

#include <lanewise/filter.hpp>

#include <vector>

#include "workloads/check.hpp"

namespace lanewise::workloads {

verdict check_correlate(const any_const_view& in, const any_const_view& weights, const any_const_view& out,
                        const filter_options& options);
verdict check_convolve(const any_const_view& in, const any_const_view& weights, const any_const_view& out,
                       const filter_options& options);

// One radius or sigma stands for all axes.

verdict check_box_blur(const any_const_view& in, const any_const_view& out, const std::vector<int>& radii,
                       const filter_options& options);
verdict check_gaussian_blur(const any_const_view& in, const any_const_view& out, const std::vector<double>& sigmas,
                            const filter_options& options);

}  // namespace lanewise::workloads
