#include <lanewise/error.hpp>
#include <lanewise/filter.hpp>

#include <cmath>
#include <numeric>

#include "cli/command.hpp"
#include "cli/filter_flags.hpp"
#include "cli/job.hpp"
#include "cli/pixel_output.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"
#include "patterns/filter/kernel.hpp"
#include "patterns/pixels.hpp"
#include "workloads/check_filter.hpp"
#include "workloads/items.hpp"

namespace lanewise::cli {
namespace {

struct kernel_file {
  shape extents;
  std::vector<double> weights;

  any_const_view view() const { return {weights.data(), dtype::f64, extents}; }
  double total() const { return std::accumulate(weights.begin(), weights.end(), 0.0); }
};

/// All channels but the last.
template <class View>
View without_alpha(const View& image) {
  shape extents(image.extents().begin(), image.extents().end());
  --extents.back();
  return {image.data(), image.type(), extents, image.strides()};
}

void copy_alpha(const array& from, array& to) {
  const std::int64_t channels = from.extents().back();
  patterns::with_pixel_type(from.type(), [&]<class In>(In) {
    patterns::with_pixel_type(to.type(), [&]<class Out>(Out) {
      std::int64_t ignored = 0;
      for (std::int64_t index = channels - 1; index < from.size(); index += channels) {
        to.items<Out>()[index] = patterns::to_pixel<Out>(static_cast<float>(from.items<In>()[index]), ignored);
      }
    });
  });
}

class filter_command final : public computing_command {
 public:
  filter_command()
      : computing_command("filter", "Blur or convolve an image, or an array in 1 to 3 dimensions",
                          "--random 4x6 --dtype u8 --box 1 --border nearest --check") {
    flags_.generated_type = dtype::f32;
  }

  void declare(options& arguments) override {
    asked_.declare(arguments);
    output_.declare(arguments);
    flags_.declare(arguments);
  }

  void run() override {
    const std::optional<std::string> assumed = asked_.settle(flags_);
    job work(name, flags_);
    if (assumed) work.note(*assumed);
    output_.claim(work, flags_);
    const array input = as_pixels(work.read_input(asked_.channels ? shape{32, 64, 3} : shape{64, 64}));
    output_.admit(input.extents());
    const int axes = settle_axes(work, input);
    if (!asked_.kernel_path.empty()) read_kernel(work, axes);
    const bool keeps_alpha = settle_alpha(work, input);
    const auto filtered = [&](const auto& whole) { return keeps_alpha ? without_alpha(whole) : whole; };

    array result(context::cpu(), output_.result_type(input.type()), input.extents());
    filter_options chosen = flags_.with_rung(asked_.to_options());
    const any_const_view in = filtered(work.input_view(input));
    const any_view out = filtered(work.output_view(result));
    chosen.clipped = output_.clip_counter(work);
    work.compute([&] { apply(work.device(), in, out, chosen); });
    work.check([&] {
      std::array clipped{output_.clipped()};
      chosen.clipped = clipped;
      return judge(filtered(input.view()), filtered(result.view()), chosen);
    });
    if (keeps_alpha) copy_alpha(input, result);

    output_.save(work, result, input.type());
    if (output_.clipped() > 0 && !asked_.kernel_path.empty() && kernel_.total() > 1 + nearly) {
      work.note(fmt::format("the weights add up to {:g}; --normalize would keep the brightness", kernel_.total()));
    }
    const auto describe = [&](json& report) {
      describe_filter(report, chosen);
      output_.describe(report);
      describe_array(report, result);
    };
    work.finish(describe, [&] { return array_summary(result); });
  }

 private:
  /// Weights that were written to three places add up to 1 within this.
  static constexpr double nearly = 0.005;

  /// Returns how many axes there are, channels aside.
  int settle_axes(job& work, const array& input) {
    const shape& extents = input.extents();
    const auto rank = static_cast<int>(extents.size());
    if (work.input_is_image()) asked_.channels = rank == 3;
    const int axes = rank - asked_.channels;
    const std::string found =
        fmt::format("the input has shape {}{}", io::shape_text(extents), asked_.channels ? ", with channels last" : "");
    if (axes < 1) throw value_error(found + ", so it has no axis to filter along");
    const std::size_t values = asked_.radii.size() + asked_.sigmas.size();
    const char* flag = asked_.radii.empty() ? "--gaussian" : "--box";
    if (values > 1 && values != static_cast<std::size_t>(axes)) {
      throw value_error(fmt::format("{} has {} values, but {}; give one{}", flag, values, found,
                                    axes > 1 ? fmt::format(", or one for each of the {} axes", axes) : ""));
    }
    if (values == 1 && axes > 3) {
      throw value_error(
          fmt::format("{}, but a blur runs along three axes at most; give {} a value for each axis, "
                      "with 0 for the batches",
                      found, flag));
    }
    if (axes == 3 && !asked_.channels && extents[2] > 1 && extents[2] <= 4 && values <= 1) {
      work.note(fmt::format("the last axis is filtered too; if its {} items are colours, give --channels", extents[2]));
    }
    return axes;
  }

  /// Text keeps its rows and columns as they are written, unless the input has only one axis.
  void read_kernel(job& work, int axes) {
    const std::string& path = asked_.kernel_path;
    io::read_options reading{.column_flag = "", .skip_flag = "", .holds_weights = true};
    if (flags_.input.empty() || work.input_is_image() || io::extension_of(flags_.input) == ".npy") {
      reading.skip_flag = flags_.reading.skip_flag;  // The input has no lines to skip.
      reading.skip_rows = flags_.reading.skip_rows;
    }
    reading.delimiter = flags_.reading.delimiter;
    reading.decimal_mark = flags_.reading.decimal_mark;
    const array read = work.read_file(path, reading);
    if (read.size() == 0) io::refuse(path, "holds no weights");
    if (read.size() > patterns::filter::most_weights) {
      io::refuse(path, "holds {} weights, and the limit is {}", read.size(), patterns::filter::most_weights);
    }
    kernel_ = {read.extents(), workloads::items_of(read).reals()};
    if (kernel_.extents.empty() || (axes == 1 && std::ranges::max(kernel_.extents) == read.size()))
      kernel_.extents = {read.size()};
    if (std::ssize(kernel_.extents) > std::min(axes, 3)) {
      io::refuse(path, "has shape {}, but the input is filtered along {} at most", io::shape_text(read.extents()),
                 axes == 1   ? "one axis"
                 : axes == 2 ? "two axes"
                             : "three axes");
    }
    double size = 0;
    for (const double weight : kernel_.weights) size += std::abs(weight);
    if (!std::isfinite(size)) io::refuse(path, "holds NaN or an infinity; every weight must be finite");
    if (!asked_.normalizes) return;
    const double total = kernel_.total();
    if (std::abs(total) <= 1e-6 * size) io::refuse(path, "its weights add up to 0; leave out --normalize");
    for (double& weight : kernel_.weights) weight /= total;
  }

  /// Returns whether alpha is copied. Under a kernel that finds edges, an opaque image would turn transparent.
  bool settle_alpha(job& work, const array& input) const {
    if (!work.input_is_image() || !asked_.channels || input.extents().back() % 2 != 0) return false;
    const double excess = asked_.kernel_path.empty() ? 0 : std::abs(kernel_.total() - 1);
    const bool kept = excess * 65535 >= 0.5;  // Any more would change an opaque pixel.
    work.note(kept ? fmt::format("alpha is kept as it is, since the weights add up to {:g} and not 1{}",
                                 kernel_.total(), excess < nearly ? "; --normalize would filter it too" : "")
                   : "alpha is filtered like the colours");
    return kept;
  }

  void apply(const context& device, const any_const_view& in, const any_view& out, const filter_options& chosen) const {
    if (asked_.radii.size() == 1) return box_blur(device, in, out, asked_.radii[0], chosen);
    if (asked_.sigmas.size() == 1) return gaussian_blur(device, in, out, asked_.sigmas[0], chosen);
    if (!asked_.radii.empty()) return box_blur(device, in, out, asked_.radii, chosen);
    if (!asked_.sigmas.empty()) return gaussian_blur(device, in, out, asked_.sigmas, chosen);
    (asked_.correlates ? correlate : convolve)(device, in, kernel_.view(), out, chosen);
  }

  workloads::verdict judge(const any_const_view& in, const any_const_view& out, const filter_options& chosen) const {
    if (!asked_.radii.empty()) return workloads::check_box_blur(in, out, asked_.radii, chosen);
    if (!asked_.sigmas.empty()) return workloads::check_gaussian_blur(in, out, asked_.sigmas, chosen);
    return (asked_.correlates ? workloads::check_correlate : workloads::check_convolve)(in, kernel_.view(), out,
                                                                                        chosen);
  }

  void describe_filter(json& report, const filter_options& chosen) const {
    if (!asked_.radii.empty()) {
      report.set("filter", "box");
      report.set("radius", asked_.radii);
    } else if (!asked_.sigmas.empty()) {
      report.set("filter", "gaussian");
      report.set("sigma", asked_.sigmas);
      report.set("truncate", chosen.truncate);
    } else {
      report.set("filter", asked_.correlates ? "correlate" : "convolve");
      report.set("kernel_shape", kernel_.extents);
    }
    report.set("border", name_of(chosen.border));
    if (chosen.border == border::constant) report.set("fill", chosen.fill);
    report.set("channels", chosen.channels);
  }

  filter_flags asked_;
  pixel_output output_;
  kernel_file kernel_;
};

}  // namespace

std::unique_ptr<computing_command> make_filter() { return std::make_unique<filter_command>(); }

}  // namespace lanewise::cli
