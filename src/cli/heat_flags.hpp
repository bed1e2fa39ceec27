// The flags of `lanewise heat`, and the run that they describe.
#pragma once

#include <optional>

#include "apps/heat/presets.hpp"
#include "cli/flags.hpp"
#include "plot/colour_scale.hpp"

namespace lanewise::cli {

struct timeline {
  double time_step;
  std::int64_t steps;

  double duration() const { return time_step * static_cast<double>(steps); }
};

struct heat_flags {
  common_flags common;
  heat::scheme method;
  std::optional<heat::preset> start;
  std::optional<shape> size;
  std::optional<dtype> type;
  std::optional<double> time_step, duration;
  std::optional<std::int64_t> steps;
  int frames = 41;
  std::optional<plot::colour_scale> scale;
  std::string field_output;

  void declare(options& arguments);

  /// Refuses flags that contradict each other.
  void check() const;

  /// Refuses an unstable time step. If the flags do not say how long to run, it runs for `usual_duration`, but for no
  /// more than `most_usual_steps`.
  timeline settle_time(double usual_duration, std::int64_t most_usual_steps) const;
};

}  // namespace lanewise::cli
