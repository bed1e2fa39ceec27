// States to start from, and for two of them the exact solution at any later time.
#pragma once

#include <cstdint>
#include <string_view>

#include "apps/heat/scheme.hpp"
#include "runtime/array.hpp"

namespace lanewise::heat {

/// Each runs from 0 to 1, and has its walls at 0 unless it says otherwise.
enum class preset : std::uint8_t {
  shapes,    ///< A hot ring and three hot balls, with sharp edges.
  gaussian,  ///< A bell in the middle, whose deviation is a 16th of the shortest side.
  sine,      ///< Half a wave along each axis.
  wall,      ///< Cold, with the last wall of the first axis held at 1.
};

inline constexpr preset all_presets[] = {preset::shapes, preset::gaussian, preset::sine, preset::wall};

std::string_view name_of(preset start) noexcept;

/// In host memory, as f32 or f64. Each extent is more than twice the radius.
array initial_state(preset start, const scheme& method, dtype type, const shape& extents);

/// Long enough to see it change, and short enough to leave something to see.
double usual_duration(preset start, const scheme& method, const shape& extents);

constexpr bool has_solution(preset start) { return start == preset::gaussian || start == preset::sine; }

/// The largest absolute difference between `field` and that solution.
double error_at(double time, preset start, const scheme& method, const array& field);

}  // namespace lanewise::heat
