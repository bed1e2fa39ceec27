#include "cli/filter_flags.hpp"

#include <array>
#include <cmath>

#include "io/numbers.hpp"
#include "io/words.hpp"
#include "patterns/filter/kernel.hpp"

namespace lanewise::cli {
namespace {

constexpr std::array<std::string_view, 5> border_names{"reflect", "mirror", "nearest", "wrap", "constant"};

/// Between the commas.
std::vector<std::string_view> parts_of(std::string_view word) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0; begin <= word.size(); begin += parts.back().size() + 1) {
    parts.push_back(word.substr(begin, word.find(',', begin) - begin));
  }
  return parts;
}

double parse_size(std::string_view flag, std::string_view word) {
  const double value = options::parse_real(flag, word);
  if (value < 0) throw usage_error("{} has {}; give 0 or more", flag, io::in_quotes(word));
  return value;
}

double parse_fill(std::string_view word) {
  double value = 0;
  if (io::parse_number(word, dtype::f64, &value)) return value;
  throw usage_error("--fill has {}; give a number, or nan", io::in_quotes(word));
}

}  // namespace

std::string_view name_of(border mode) { return border_names[static_cast<std::size_t>(mode)]; }

void filter_flags::declare(options& arguments) {
  arguments.add(
      "--box", "R[,R...]", "Average all within that radius; one for each axis goes rows first", 1,
      [this](const options::words& given) {
        for (const std::string_view part : parts_of(given[0])) {
          radii.push_back(static_cast<int>(options::parse_integer("--box", part, 0, patterns::filter::most_radius)));
        }
      });
  arguments.add("--gaussian", "SIGMA[,SIGMA...]", "Blur with that standard deviation, or one for each axis", 1,
                [this](const options::words& given) {
                  for (const std::string_view part : parts_of(given[0]))
                    sigmas.push_back(parse_size("--gaussian", part));
                });
  arguments.add("--truncate", "SIGMAS", "Where the Gaussian is cut off (default 4)", 1,
                [this](const options::words& given) { truncate = parse_size("--truncate", given[0]); });
  arguments.text("--kernel", "FILE", "Convolve with these weights: text, or .npy with 1 to 3 axes", kernel_path);
  arguments.flag("--correlate", "Do not flip the kernel", correlates);
  arguments.flag("--normalize", "Divide the kernel by the sum of its weights", normalizes);
  arguments.named_choice("--border", "What lies outside, as in scipy.ndimage (default reflect)",
                         {border_names.begin(), border_names.end()},
                         [this](std::size_t index) { mode = static_cast<border>(index); });
  arguments.add("--fill", "V", "The value of a constant border, which it implies (default 0)", 1,
                [this](const options::words& given) { fill = parse_fill(given[0]); });
  arguments.flag("--channels", "The last axis holds colours, which are filtered apart; an image needs no flag",
                 channels);
}

std::optional<std::string> filter_flags::settle(const common_flags& common) {
  const int filters = !radii.empty() + !sigmas.empty() + !kernel_path.empty();
  if (filters > 1) throw usage_error("--box, --gaussian and --kernel are different filters; give one of them");
  if (filters == 0 && !common.input.empty())
    throw usage_error("no filter is named; give --box R, --gaussian SIGMA or --kernel FILE");
  if (filters == 0) sigmas = {1};
  if (kernel_path.empty() && (correlates || normalizes)) {
    throw usage_error("{} is for --kernel; leave it out", correlates ? "--correlate" : "--normalize");
  }
  if (truncate && sigmas.empty()) throw usage_error("--truncate is for --gaussian; leave it out");
  if (fill && mode && *mode != border::constant) {
    throw usage_error("--fill is for --border constant, but the border is {}; leave one of them out", name_of(*mode));
  }
  for (const double sigma : sigmas) {
    if (std::floor(to_options().truncate * sigma + 0.5) <= patterns::filter::most_radius) continue;
    throw usage_error("--gaussian has {}, and {} sigmas are past the largest radius, {}; give a smaller one", sigma,
                      to_options().truncate, patterns::filter::most_radius);
  }
  if (filters > 0) return std::nullopt;
  return "no filter was named, so it is --gaussian 1; give --box, --gaussian or --kernel";
}

filter_options filter_flags::to_options() const {
  filter_options chosen{.fill = fill.value_or(0), .channels = channels};
  chosen.border = mode.value_or(fill ? border::constant : chosen.border);
  chosen.truncate = truncate.value_or(chosen.truncate);
  return chosen;
}

}  // namespace lanewise::cli
