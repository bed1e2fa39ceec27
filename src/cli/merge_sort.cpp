#include <lanewise/merge_sort.hpp>

#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/pairs.hpp"
#include "cli/summary.hpp"

namespace lanewise::cli {
namespace {

class merge_sort_command final : public computing_command {
 public:
  merge_sort_command()
      : computing_command("merge_sort", "Sort keys, or keys with values, stably and by comparison",
                          "--random 12 --dtype i32 --distribution shuffled --check") {}

  void declare(options& arguments) override {
    arguments.flag("--descending", "The greatest first; NaN still comes last", options_.descending);
    value_flags_.declare(arguments);
    flags_.declare(arguments);
  }

  void run() override {
    value_flags_.settle();
    job work(name, flags_);
    io::output_file* keys_file = work.claim_output("-o", flags_.output);
    io::output_file* values_file = work.claim_output("--values-out", value_flags_.out_path);

    const array keys = work.read_input();
    check_keeps_type(name, keys.type(), flags_.out_type);
    const array values = value_flags_.read(work, keys);
    const any_const_view keys_in = work.input_view(keys);
    const any_const_view values_in = work.input_view(values);
    array sorted(context::cpu(), keys.type(), {keys.size()});
    const any_view keys_out = work.output_view(sorted);
    array moved(context::cpu(), values.type(), {values.size()});
    const any_view values_out = work.output_view(moved);

    const merge_sort_options chosen = flags_.with_rung(options_);
    work.compute([&] {
      if (!value_flags_.given()) return merge_sort(work.device(), keys_in, keys_out, chosen);
      merge_sort_pairs(work.device(), keys_in, values_in, keys_out, values_out, chosen);
    });
    work.check([&] {
      return workloads::check_sort(keys.view(), value_flags_.if_given(values), sorted.view(),
                                   value_flags_.if_given(moved), {.descending = options_.descending});
    });

    work.save(keys_file, sorted);
    work.save(values_file, moved);
    const auto describe = [&](json& report) {
      report.set("descending", options_.descending);
      describe_array(report, sorted);
    };
    work.finish(describe, [&] { return array_summary(sorted); });
  }

 private:
  merge_sort_options options_;
  value_flags value_flags_;
};

}  // namespace

std::unique_ptr<computing_command> make_merge_sort() { return std::make_unique<merge_sort_command>(); }

}  // namespace lanewise::cli
