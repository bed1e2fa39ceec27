#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/segments.hpp"
#include "cli/summary.hpp"

namespace lanewise::cli {
namespace {

class scan_command final : public computing_command {
 public:
  scan_command()
      : computing_command("scan", "Running sums, minima or maxima",
                          "--random 12 --dtype u8 --distribution shuffled --exclusive") {}

  void declare(options& arguments) override {
    static constexpr op operations[] = {op::sum, op::min, op::max};
    arguments.choice("--op", "What to compute (default sum)", options_.op, operations);
    arguments.flag("--exclusive", "Leave each item out of its own result", exclusive_);
    declare_axis(arguments, options_.axis);
    segment_flags_.declare(arguments, "Start afresh at each of these offsets, from 0 to the size");
    flags_.declare(arguments);
  }

  void run() override {
    segment_flags_.settle(options_.axis);
    job work(name, flags_);
    io::output_file* file = work.claim_output("-o", flags_.output);
    const array input = work.read_input();
    const segment_offsets segments = segment_flags_.read(work, input.size());
    if (options_.axis) checked_axis(*options_.axis, input);
    // With no axis the result is flat, as NumPy's cumsum is.
    array result(context::cpu(), fold_type(options_.op, input.type(), flags_.out_type),
                 options_.axis ? input.extents() : shape{input.size()});

    const any_const_view in = work.input_view(input);
    const any_view out = work.output_view(result);
    const auto scan = exclusive_ ? exclusive_scan : inclusive_scan;
    const scan_options on_host = with_segments(options_, segments.on_host());
    const scan_options on_device = with_segments(flags_.with_rung(options_), segments.on_device);
    work.compute([&] { scan(work.device(), in, out, on_device); });
    work.check([&] { return workloads::check_scan(input.view(), result.view(), exclusive_, on_host); });

    work.save(file, result);
    const auto describe = [&](json& report) {
      report.set("op", name_of(options_.op));
      report.set("exclusive", exclusive_);
      report.set("segments", segments.count());
      describe_array(report, result);
      report.set("last", result.size() > 0 ? json::item(result, result.size() - 1) : json());
    };
    work.finish(describe, [&] { return array_summary(result); });
  }

 private:
  scan_options options_;
  segment_flags segment_flags_;
  bool exclusive_ = false;
};

}  // namespace

std::unique_ptr<computing_command> make_scan() { return std::make_unique<scan_command>(); }

}  // namespace lanewise::cli
