#include <lanewise/error.hpp>
#include <lanewise/transpose.hpp>

#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/pairs.hpp"
#include "cli/pixel_output.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"
#include "runtime/backend.hpp"
#include "workloads/check_transpose.hpp"

namespace lanewise::cli {
namespace {

class transpose_command final : public computing_command {
 public:
  /// The ladder of `--in-place` is a pattern of its own, so it has a command of its own too.
  explicit transpose_command(bool in_place)
      : computing_command(
            in_place ? "transpose_in_place" : "transpose",
            in_place ? "The same as 'transpose --in-place'" : "Swap the rows and columns of a matrix or an image",
            "--random 3x4 --dtype i32 --distribution shuffled --check"),
        in_place_(in_place) {
    flags_.reading.narrow_floats = true;
  }

  void declare(options& arguments) override {
    if (!in_place_) {
      arguments.flag("--in-place", "Use the matrix's own memory on the device; see 'list transpose_in_place'",
                     in_place_);
    }
    arguments.flag("--channels", "The last axis is part of the item; a PNG or JPEG needs no flag", options_.channels);
    output_.declare(arguments);
    flags_.declare(arguments);
  }

  void run() override {
    job work(in_place_ ? "transpose_in_place" : "transpose", flags_);
    output_.claim(work, flags_);
    const array input = work.read_input(options_.channels ? shape{48, 48, 4} : shape{64, 64});
    check_keeps_type(name, input.type(), flags_.out_type);
    if (work.input_is_image()) options_.channels = input.extents().size() == 3;
    const shape extents = matrix_shape(work, input);
    const shape swapped = workloads::transposed_shape(extents, options_.channels);
    array result(context::cpu(), input.type(), extents == input.extents() ? swapped : input.extents());
    output_.admit(result.extents());

    const transpose_options chosen = flags_.with_rung(options_);
    const context& device = work.device();
    void* const out = work.output_view(result).data();
    if (in_place_) {
      work.compute([&] { transpose_in_place(device, {out, input.type(), extents}, chosen); },
                   [&] { device.backend().copy(input.bytes().data(), out, input.bytes().size()); });
    } else {
      const any_const_view in(work.input_view(input).data(), input.type(), extents);
      work.compute([&] { transpose(device, in, {out, input.type(), swapped}, chosen); });
    }
    work.check([&] {
      return workloads::check_transpose({input.bytes().data(), input.type(), extents},
                                        {result.bytes().data(), input.type(), swapped}, options_);
    });

    output_.save(work, result, input.type());
    const auto describe = [&](json& report) {
      report.set("in_place", in_place_);
      report.set("channels", options_.channels);
      output_.describe(report);
      describe_array(report, result);
    };
    work.finish(describe, [&] { return array_summary(result); });
  }

 private:
  shape matrix_shape(job& work, const array& input) const {
    const shape& extents = input.extents();
    if (options_.channels && extents.size() < 3) {
      throw value_error(fmt::format("--channels needs rows, columns and channels, but the input has shape {}",
                                    io::shape_text(extents)));
    }
    if (extents.size() >= 2) return extents;
    work.note("the input is a vector, which is its own transpose; text with one row or one column is read as one");
    return {1, input.size()};
  }

  bool in_place_;
  transpose_options options_;
  pixel_output output_;
};

}  // namespace

std::unique_ptr<computing_command> make_transpose() { return std::make_unique<transpose_command>(false); }
std::unique_ptr<computing_command> make_transpose_in_place() { return std::make_unique<transpose_command>(true); }

}  // namespace lanewise::cli
