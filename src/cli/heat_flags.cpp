#include "cli/heat_flags.hpp"

#include <algorithm>
#include <cmath>

#include "io/words.hpp"
#include "runtime/types.hpp"

namespace lanewise::cli {
namespace {

constexpr std::int64_t most_steps = 1'000'000'000'000;

/// At the limit itself, the checkerboard pattern never fades.
constexpr double usual_share_of_limit = 0.8;

/// Within these bounds, nothing that is made from them overflows.
template <class Value>
void declare_positive(options& arguments, const std::string& name, std::string placeholder, std::string help,
                      Value& value, double bound) {
  arguments.add(name, std::move(placeholder), std::move(help), 1, [=, &value](const options::words& given) {
    const double number = options::parse_real(name, given[0]);
    if (number < 1 / bound || number > bound)
      throw usage_error("{} is {}; give a number from {:g} to {:g}", name, io::in_quotes(given[0]), 1 / bound, bound);
    value = number;
  });
}

}  // namespace

void heat_flags::declare(options& arguments) {
  arguments.text("input", "FILE", "The initial state: a 2-D or 3-D array, or a grey image", common.input);
  arguments.group("The problem");
  arguments.choice("--initial", "In place of a file; the first is the default", start, heat::all_presets);
  arguments.add("--size", "SHAPE", "Cells along each axis, as in 256x256 (the default) or 64x64x64", 1,
                [this](const options::words& given) { size = options::parse_shape("--size", given[0]); });
  declare_positive(arguments, "--diffusivity", "D", "In length squared over time (default 1)", method.diffusivity,
                   1e50);
  declare_positive(arguments, "--spacing", "H", "The length from one cell to the next (default 1)", method.spacing,
                   1e50);
  declare_positive(arguments, "--duration", "T", "The time to run for (default: enough to see it spread)", duration,
                   1e200);
  arguments.group("The method");
  declare_positive(arguments, "--time-step", "DT", "By default, 0.8 of the largest stable one", time_step, 1e200);
  arguments.integer("--steps", "N", "In place of --duration, or with it in place of --time-step", steps, 0, most_steps);
  arguments.integer("--radius", "R", "Of the Laplacian, whose order is 2R: 1 (default) to 4", method.radius, 1, 4);
  arguments.type("--dtype", "f32 or f64 (default: f32, or the file's)", type);

  arguments.group("Output");
  arguments.text("-o,--output", "FILE",
                 ".gif is the animation, and .png its last frame; .npy or text is the last field", common.output);
  arguments.text("--field-out", "FILE", "The last field too: .npy or text", field_output);
  arguments.integer("--frames", "N", "Of the animation, with the first and last (default 41)", frames, 2, 1000);
  arguments.add("--range", "LO HI", "The ends of the colour scale (default: those of the initial state)", 2,
                [this](const options::words& given) {
                  scale = {options::parse_real("--range", given[0]), options::parse_real("--range", given[1])};
                  if (scale->low >= scale->high)
                    throw usage_error("--range is {} {}; give the lower end first", given[0], given[1]);
                });

  // Of the flags of the other computing commands, those that mean the same here.
  options usual;
  common.declare(usual);
  for (const options::entry& entry : usual.entries()) {
    constexpr std::string_view others[] = {"--json", "--delimiter", "--decimal", "--skip-rows"};
    if (entry.group != "Running" && std::ranges::count(others, entry.name) == 0) continue;
    arguments.group(entry.group);
    arguments.add(entry.name, entry.placeholder, entry.help, entry.count, entry.take);
  }
}

void heat_flags::check() const {
  if (!common.input.empty() && (start || size)) {
    throw usage_error("{} is for a generated state, but the file {} is given too; give one of them",
                      start ? "--initial" : "--size", io::in_quotes(common.input));
  }
  if (size && size->size() != 2 && size->size() != 3)
    throw usage_error("--size is {}; give two or three sizes, as in 256x256 or 64x64x64", io::shape_text(*size));
  if (size && std::ranges::min(*size) <= 2 * method.radius) {
    throw usage_error("--size is {}, so no cell lies between the walls; give at least {} along each axis",
                      io::shape_text(*size), 2 * method.radius + 1);
  }
  if (type && !detail::is_float(*type)) throw usage_error("--dtype is {}; choose from f32, f64", name_of(*type));
  if (duration && steps && time_step)
    throw usage_error("--duration, --steps and --time-step are all given, but any two set the third; leave one out");
  if (duration && steps == 0) throw usage_error("--steps is 0, which cannot make up --duration; give 1 or more");
}

timeline heat_flags::settle_time(double usual_duration, std::int64_t most_usual_steps) const {
  const double limit = method.largest_time_step();
  const bool implied = duration && steps;
  const double step =
      implied ? *duration / static_cast<double>(*steps) : time_step.value_or(usual_share_of_limit * limit);
  if (!method.is_stable(step)) {
    throw usage_error(
        "the time step {:.15g} is unstable in {}-D with diffusivity {}, spacing {} and radius {}; the largest stable "
        "one is {:.15g}, so give {}",
        step, method.dimensions, method.diffusivity, method.spacing, method.radius, limit,
        implied ? fmt::format("--steps {:.0f} or more", heat::steps_in(*duration, limit))
                : fmt::format("--time-step {:.15g} or less", limit));
  }
  if (steps) return {step, *steps};
  if (!duration) {
    // A whole number of steps between frames keeps the animation's pace even.
    const double usual = std::min(heat::steps_in(usual_duration, step), static_cast<double>(most_usual_steps));
    const auto count = static_cast<std::int64_t>(usual);
    return {step, count < frames ? count : count / (frames - 1) * (frames - 1)};
  }
  const double count = heat::steps_in(*duration, step);
  if (count > most_steps) {
    throw usage_error(
        "--duration is {:g}, which takes {:.3g} steps of {:g}, past the limit of {:g}; give a shorter one", *duration,
        count, step, double{most_steps});
  }
  return {*duration / count, static_cast<std::int64_t>(count)};
}

}  // namespace lanewise::cli
