#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lanewise/error.hpp>
#include <lanewise/grayscale.hpp>

#include <algorithm>
#include <cmath>

#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/pixel_output.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"
#include "workloads/check_grayscale.hpp"

namespace lanewise::cli {
namespace {

using weights = std::array<double, 3>;

constexpr struct {
  std::string_view name, title;
  weights values;
} standards[] = {{"bt601", "ITU-R BT.601", grayscale_options{}.weights},
                 {"bt709", "ITU-R BT.709", {0.2126, 0.7152, 0.0722}},
                 {"mean", "the mean", {1.0 / 3, 1.0 / 3, 1.0 / 3}}};

weights parse_weights(std::string_view word) {
  for (const auto& standard : standards) {
    if (word == standard.name) return standard.values;
  }
  if (std::ranges::count(word, ',') != 2) {
    throw usage_error("--weights is {}; give three numbers as in 0.21,0.72,0.07, or one of bt601, bt709, mean",
                      io::in_quotes(word));
  }
  weights parsed{};
  for (double& weight : parsed) {
    const std::string_view number = word.substr(0, word.find(','));
    weight = options::parse_fraction("--weights", number);
    word.remove_prefix(std::min(word.size(), number.size() + 1));
  }
  return parsed;
}

std::string formula(const weights& values) {
  const std::string sum = fmt::format("grey = {:g} R + {:g} G + {:g} B", values[0], values[1], values[2]);
  for (const auto& standard : standards) {
    if (values == standard.values) return fmt::format("{} ({})", sum, standard.title);
  }
  const double total = values[0] + values[1] + values[2];
  return std::abs(total - 1) < 1e-3 ? sum : fmt::format("{}; these weights add up to {:g}, not 1", sum, total);
}

/// Grey as the red of an RGB array, or grey and alpha as the red and the alpha of an RGBA one.
array as_red(const array& grey) {
  const std::size_t item = size_of(grey.type());
  const bool has_alpha = grey.extents().size() == 3 && grey.extents()[2] == 2;
  array colours(context::cpu(), grey.type(), {grey.extents()[0], grey.extents()[1], has_alpha ? 4 : 3});
  std::ranges::fill(colours.bytes(), std::byte{});
  for (std::int64_t index = 0; index < grey.size(); ++index)
    std::copy_n(&grey.bytes()[index * item], item,
                &colours.bytes()[(has_alpha ? 2 * index + index % 2 : 3 * index) * item]);
  return colours;
}

class grayscale_command final : public computing_command {
 public:
  grayscale_command()
      : computing_command("grayscale", "Turn a colour image grey", "--random 4x6x3 --weights bt709 --check") {
    flags_.generated_type = dtype::u8;
  }

  void declare(options& arguments) override {
    arguments.add("--weights", "R,G,B", "Of the colours, or bt601 (default: 0.299,0.587,0.114), bt709 or mean", 1,
                  [this](const options::words& given) { options_.weights = parse_weights(given[0]); });
    arguments.flag("--drop-alpha", "Give grey alone, where the input has alpha", drops_alpha_);
    output_.declare(arguments);
    flags_.declare(arguments);
  }

  void run() override {
    job work(name, flags_);
    output_.claim(work, flags_);
    const array input = read_colours(work);
    shape extents = input.extents();
    const bool keeps_alpha = extents.back() == 4 && !drops_alpha_;
    extents.pop_back();
    if (keeps_alpha) extents.push_back(2);
    output_.admit(extents);
    array result(context::cpu(), output_.result_type(input.type()), extents);

    grayscale_options on_device = flags_.with_rung(options_);
    on_device.clipped = output_.clip_counter(work);
    const any_const_view in = work.input_view(input);
    const any_view out = work.output_view(result);
    work.compute([&] { grayscale(work.device(), in, out, on_device); });
    work.check([&] {
      std::array clipped{output_.clipped()};
      return workloads::check_grayscale(input.view(), result.view(), {options_.weights, clipped});
    });

    output_.save(work, result, input.type());
    const auto describe = [&](json& report) {
      report.set("weights", was_grey_ ? json() : json(std::vector(options_.weights.begin(), options_.weights.end())));
      output_.describe(report);
      describe_array(report, result);
    };
    work.finish(describe, [&] { return array_summary(result); });
  }

 private:
  /// An image that is grey already goes the same way as any other, so that it gets the same types, clipping and checks.
  array read_colours(job& work) {
    array input = as_pixels(work.read_input({32, 48, 3}));
    const shape& extents = input.extents();
    const bool has_colours = !extents.empty() && (extents.back() == 3 || extents.back() == 4);
    was_grey_ = (extents.size() == 2 && (work.input_is_image() || !has_colours)) ||
                (extents.size() == 3 && (extents[2] == 1 || extents[2] == 2));
    if (was_grey_) {
      work.note("the input is grey already, so its values are kept and no weights are used");
      options_.weights = {1, 0, 0};
      return as_red(input);
    }
    if (!has_colours) {
      throw value_error(
          fmt::format("the input has shape {}; its last axis must hold red, green, blue and perhaps alpha",
                      io::shape_text(extents)));
    }
    work.note(formula(options_.weights));
    return input;
  }

  grayscale_options options_;
  pixel_output output_;
  bool drops_alpha_ = false;
  bool was_grey_ = false;
};

}  // namespace

std::unique_ptr<computing_command> make_grayscale() { return std::make_unique<grayscale_command>(); }

}  // namespace lanewise::cli
