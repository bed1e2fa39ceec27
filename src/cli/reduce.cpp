#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/segments.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"

namespace lanewise::cli {
namespace {

class reduce_command final : public computing_command {
 public:
  reduce_command()
      : computing_command("reduce", "The sum, minimum or maximum of an array, or where it is",
                          "--random 1e6 --op argmax --check") {}

  void declare(options& arguments) override {
    static constexpr op operations[] = {op::sum, op::min, op::max, op::argmin, op::argmax};
    arguments.choice("--op", "What to compute (default sum)", options_.op, operations);
    declare_axis(arguments, options_.axis);
    segment_flags_.declare(arguments, "Reduce each run between these offsets, from 0 to the size");
    flags_.declare(arguments);
  }

  void run() override {
    segment_flags_.settle(options_.axis);
    job work(name, flags_);
    io::output_file* file = work.claim_output("-o", flags_.output);
    const array input = work.read_input();
    const segment_offsets segments = segment_flags_.read(work, input.size());
    array result(context::cpu(), fold_type(options_.op, input.type(), flags_.out_type),
                 segments.offsets ? shape{segments.offsets->size() - 1} : result_shape(input));

    const any_const_view in = work.input_view(input);
    const any_view out = work.output_view(result);
    const reduce_options on_host = with_segments(options_, segments.on_host());
    const reduce_options on_device = with_segments(flags_.with_rung(options_), segments.on_device);
    work.compute([&] { reduce(work.device(), in, out, on_device); });
    work.check([&] { return workloads::check_reduce(input.view(), result.view(), on_host); });

    work.save(file, result);
    const auto describe = [&](json& report) {
      report.set("op", name_of(options_.op));
      if (result.extents().empty()) report.set("value", json::item(result, 0));
      report.set("segments", segments.count());
      describe_array(report, result);
    };
    work.finish(describe, [&] { return array_summary(result); });
  }

 private:
  shape result_shape(const array& input) const {
    shape extents;
    std::int64_t length = input.size();
    if (options_.axis) {
      const int axis = checked_axis(*options_.axis, input);
      extents = input.extents();
      length = extents[axis];
      extents.erase(extents.begin() + axis);
    }
    if (length > 0 || options_.op == op::sum) return extents;
    throw value_error(fmt::format("the input is empty, with shape {}, so it has no {}; give at least one value",
                                  io::shape_text(input.extents()), name_of(options_.op)));
  }

  reduce_options options_;
  segment_flags segment_flags_;
};

}  // namespace

std::unique_ptr<computing_command> make_reduce() { return std::make_unique<reduce_command>(); }

}  // namespace lanewise::cli
