#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lanewise/error.hpp>

#include <algorithm>

#include "apps/heat/levels.hpp"
#include "apps/heat/slices.hpp"
#include "cli/command.hpp"
#include "cli/heat_flags.hpp"
#include "cli/stepping.hpp"
#include "io/gif.hpp"
#include "io/input_file.hpp"
#include "io/png.hpp"
#include "io/words.hpp"
#include "plot/canvas.hpp"
#include "plot/field_picture.hpp"
#include "workloads/check_stencil.hpp"

namespace lanewise::cli {
namespace {

bool simulated(const job& work) { return work.device().device().kind == device_kind::sim; }

/// The slices that are shown, at evenly spread steps that end with the last.
class film {
 public:
  film(const array& initial, const timeline& time, int frames, const plot::colour_scale& scale)
      : longest_(initial.extents().size() == 2 ? 512 : 256),
        slices_(initial.extents(), longest_),
        time_(time),
        frames_(static_cast<int>(std::min<std::int64_t>(frames, time.steps + 1))),
        scale_(scale),
        cells_(context::cpu(), initial.type(), {frames_, slices_.frame_cells()}) {}

  int frames() const { return frames_; }
  array& cells() { return cells_; }
  const heat::slices& slices() const { return slices_; }

  std::int64_t step_of(int frame) const { return frames_ == 1 ? time_.steps : time_.steps * frame / (frames_ - 1); }

  array picture(int frame) const {
    const std::string caption = fmt::format("t = {:.5g}", time_.time_step * static_cast<double>(step_of(frame)));
    return plot::field_picture(panels(frame), scale_, caption, longest_);
  }

  std::string last_as_text() const {
    const plot::panel shown = panels(frames_ - 1)[0];
    return (shown.label.empty() ? "" : shown.label + '\n') + plot::field_text(shown.cells, scale_);
  }

 private:
  std::vector<plot::panel> panels(int frame) const {
    std::vector<plot::panel> all;
    for (const heat::slices::slice& each : slices_.all()) {
      const std::int64_t first = frame * slices_.frame_cells() + each.first_in_frame;
      all.push_back({each.label, {&cells_.bytes()[first * size_of(cells_.type())], cells_.type(), each.extents}});
    }
    return all;
  }

  int longest_;
  heat::slices slices_;
  timeline time_;
  int frames_;
  plot::colour_scale scale_;
  array cells_;
};

class heat_command final : public command {
 public:
  heat_command()
      : command("heat", "Diffusion in 2-D or 3-D, as an animation", "--initial gaussian --size 128x128 -o heat.gif") {}

  void declare(options& arguments) override { flags_.declare(arguments); }

  void run() override {
    flags_.check();
    job work("stencil", flags_.common);
    io::output_file* file = work.claim_output("-o", flags_.common.output, ".gif, .png");
    io::output_file* field_file = work.claim_output("--field-out", flags_.field_output);
    const std::string format = io::extension_of(flags_.common.output);

    const array initial = flags_.common.input.empty() ? generate(work) : read(work);
    const timeline time = settle_time(work, initial.extents());
    const plot::colour_scale scale = flags_.scale ? *flags_.scale : scale_for(initial);
    film frames(initial, time, format == ".gif" ? flags_.frames : 1, scale);
    const array field = diffuse(work, initial, time, frames);
    if (!all_finite(field)) {
      work.note(fmt::format("warning: sums of the values passed the range of {}; replace any that stand for no data",
                            name_of(field.type())));
    }

    if (format == ".gif") {
      work.save(file, [&](io::progress* meter) {
        io::write_gif(*file, plot::palette(), frames.frames(), [&](int frame) { return frames.picture(frame); }, meter);
      });
    } else if (format == ".png") {
      work.save(file,
                [&](io::progress* /*meter*/) { file->write(io::encode_png(plot::in_colour(frames.picture(0)))); });
    } else {
      work.save(file, field);
    }
    work.save(field_file, field);
    finish(work, field, time, frames, scale);
  }

 private:
  heat::preset start() const { return flags_.start.value_or(heat::preset::shapes); }

  array generate(job& work) {
    const shape extents = flags_.size.value_or(simulated(work) ? shape{48, 48} : shape{256, 256});
    settle_time(work, extents);  // A refusal need not wait for a large grid.
    return work.read_input([&](io::progress* /*meter*/) {
      return heat::initial_state(start(), flags_.method, flags_.type.value_or(dtype::f32), extents);
    });
  }

  array read(job& work) const {
    array grid = as_grid(work, work.read_input(), flags_.type);
    if (std::ranges::min(grid.extents()) <= 2 * flags_.method.radius) {
      io::refuse(flags_.common.input,
                 "has shape {}, so no cell lies between the walls; give at least {} along each axis",
                 io::shape_text(grid.extents()), 2 * flags_.method.radius + 1);
    }
    if (!all_finite(grid)) {
      io::refuse(flags_.common.input,
                 "has a value that is not finite in {}, and would spread to every cell; replace it",
                 name_of(grid.type()));
    }
    return grid;
  }

  timeline settle_time(const job& work, const shape& extents) {
    flags_.method.dimensions = static_cast<int>(extents.size());
    // Unless it is told to, a run takes seconds.
    const std::int64_t updates = std::int64_t{1} << (simulated(work) ? 20 : 34);
    const std::int64_t cells = std::max<std::int64_t>(any_const_view(nullptr, dtype::f32, extents).size(), 1024);
    return flags_.settle_time(heat::usual_duration(start(), flags_.method, extents),
                              std::max<std::int64_t>(updates / cells, simulated(work) ? 1 : flags_.frames - 1));
  }

  /// Diffusion makes no new extremes, so this serves every frame.
  static plot::colour_scale scale_for(const array& initial) {
    const auto [least, greatest, mean] = heat::levels_of(initial);
    if (least < greatest) return {least, greatest};
    return {std::min(least, 0.0), least == 0 ? 1 : std::max(least, 0.0)};
  }

  array diffuse(job& work, const array& initial, const timeline& time, film& frames) const {
    const std::vector<double> weights = flags_.method.weights(time.time_step, initial.type());
    if (const double exact = flags_.method.weights(time.time_step, dtype::f64)[1]; weights[1] < 0.999 * exact)
      work.note("warning: the time step is too small for the precision of f32; give a larger one, or --dtype f64");
    array field(context::cpu(), initial.type(), initial.extents());
    const any_const_view in = work.input_view(initial);
    const any_view out = work.output_view(field);
    const any_view recorded = work.output_view(frames.cells());
    work.compute([&] {
      std::int64_t done = 0;
      for (int frame = 0; frame < frames.frames(); done = frames.step_of(frame++)) {
        const stencil_options chosen = flags_.common.with_rung(stencil_options{.steps = frames.step_of(frame) - done});
        step_with_progress(work, frame == 0 ? in : any_const_view(out), out, weights, chosen, done, time.steps);
        frames.slices().record(work.device(), out, recorded, frame);
      }
    });
    work.check([&] { return workloads::check_stencil(initial.view(), field.view(), weights, {.steps = time.steps}); });
    return field;
  }

  void finish(job& work, const array& field, const timeline& time, const film& frames,
              const plot::colour_scale& scale) const {
    const heat::scheme& method = flags_.method;
    const bool generated = flags_.common.input.empty();
    const heat::levels levels = heat::levels_of(field);
    work.note(fmt::format("{} {} cells from {}: {} of {:g} to t = {:g}; the largest stable step is {:.15g}",
                          fmt::join(field.extents(), "x"), name_of(field.type()),
                          generated ? name_of(start()) : flags_.common.input, io::counted(time.steps, "step"),
                          time.time_step, time.duration(), method.largest_time_step()));
    json error;
    if (generated && heat::has_solution(start())) {
      const double worst = heat::error_at(time.duration(), start(), method, field);
      work.note(fmt::format("the largest difference from the analytic solution is {:.3g}", worst));
      if (start() == heat::preset::sine && method.radius > 1)
        work.note("with a radius above 1, heat crosses the walls to first order only; a gaussian shows the full order");
      error = worst;
    }
    if (flags_.common.output.empty() && !flags_.common.as_json) work.note("add -o heat.gif to write the animation");

    const auto describe = [&](json& report) {
      report.set("command", name);
      report.set("initial", generated ? json(name_of(start())) : json());
      report.set("dtype", name_of(field.type()));
      report.set("shape", field.extents());
      report.set("diffusivity", method.diffusivity);
      report.set("spacing", method.spacing);
      report.set("radius", method.radius);
      report.set("time_step", time.time_step);
      report.set("largest_time_step", method.largest_time_step());
      report.set("steps", time.steps);
      report.set("duration", time.duration());
      report.set("frames", frames.frames());
      report.set("range", std::vector{scale.low, scale.high});
      report.set("min", levels.least);
      report.set("max", levels.greatest);
      report.set("mean", levels.mean);
      report.set("analytic_error", error);
    };
    work.finish(describe, [&] {
      return frames.last_as_text() + fmt::format("t = {:g}: min {:g}, max {:g}, mean {:g}\n", time.duration(),
                                                 levels.least, levels.greatest, levels.mean);
    });
  }

  heat_flags flags_;
};

}  // namespace

std::unique_ptr<command> make_heat() { return std::make_unique<heat_command>(); }

}  // namespace lanewise::cli
