#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/pairs.hpp"
#include "cli/second_input.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"
#include "workloads/check_merge.hpp"
#include "workloads/items.hpp"

namespace lanewise::cli {
namespace {

class merge_command final : public computing_command {
 public:
  merge_command()
      : computing_command("merge", "Merge two sorted inputs, stably", "--random 12 --distribution shuffled --check") {}

  void declare(options& arguments) override {
    arguments.flag("--descending", "Both inputs have the greatest first; NaN still comes last", options_.descending);
    a_values_.declare(arguments);
    arguments.text("--second-values", "FILE", "The values of the second input", b_values_.path);
    arguments.text("--second-values-column", "NAME|INDEX", "Of those (default: as --values-column)", b_values_.column);
    flags_.declare(arguments);
    second_.declare(arguments, "The second input, whose keys come second in a tie");
  }

  void run() override {
    settle_flags();
    job work(name, flags_);
    io::output_file* keys_file = work.claim_output("-o", flags_.output);
    io::output_file* values_file = work.claim_output("--values-out", a_values_.out_path);

    const two_arrays keys = flags_.input.empty() ? sorted_halves(work.read_input()) : read_keys(work);
    check_keeps_type(name, keys.a.type(), flags_.out_type);
    two_arrays values{a_values_.read(work, keys.a), b_values_.read(work, keys.b)};
    share_type(work, values, a_values_.path, b_values_.path);

    const any_const_view a = work.input_view(keys.a);
    const any_const_view b = work.input_view(keys.b);
    const any_const_view a_values = work.input_view(values.a);
    const any_const_view b_values = work.input_view(values.b);
    array merged(context::cpu(), keys.a.type(), {keys.a.size() + keys.b.size()});
    const any_view keys_out = work.output_view(merged);
    array moved(context::cpu(), values.a.type(), {values.a.size() + values.b.size()});
    const any_view values_out = work.output_view(moved);

    const merge_options chosen = flags_.with_rung(options_);
    work.compute([&] {
      if (!a_values_.given()) return merge(work.device(), a, b, keys_out, chosen);
      merge_pairs(work.device(), a, a_values, b, b_values, keys_out, values_out, chosen);
    });
    work.check([&] {
      return workloads::check_merge(keys.a.view(), a_values_.if_given(values.a), keys.b.view(),
                                    a_values_.if_given(values.b), merged.view(), a_values_.if_given(moved), options_);
    });

    work.save(keys_file, merged);
    work.save(values_file, moved);
    const auto describe = [&](json& report) {
      report.set("descending", options_.descending);
      report.set("sizes", shape{keys.a.size(), keys.b.size()});
      describe_array(report, merged);
    };
    work.finish(describe, [&] { return array_summary(merged); });
  }

 private:
  void settle_flags() {
    second_.settle(flags_, "a second sorted input to merge it with");
    a_values_.settle();
    if (a_values_.given() != b_values_.given())
      throw usage_error("--values and --second-values go together; give both");
    if (!b_values_.given() && !b_values_.column.empty())
      throw usage_error("--second-values-column needs --second-values FILE");
    b_values_.column_flag = "--second-values-column";
    if (b_values_.column.empty()) b_values_.column = a_values_.column;
  }

  two_arrays sorted_halves(const array& generated) const {
    const auto sorted_part = [&](std::int64_t first, std::int64_t count) {
      array part(context::cpu(), generated.type(), {count});
      sort(part.owner(), workloads::items_of(generated).part(first, count).view(), part.view(),
           {.descending = options_.descending});
      return part;
    };
    const std::int64_t half = generated.size() / 2;
    return {sorted_part(0, half), sorted_part(half, generated.size() - half)};
  }

  two_arrays read_keys(job& work) const {
    two_arrays keys = second_.read_as_stored(work, flags_);
    check_sorted(keys.a, flags_.input);
    check_sorted(keys.b, second_.path);
    share_type(work, keys, flags_.input, second_.path);
    return keys;
  }

  void check_sorted(const array& keys, const std::string& path) const try {
    validate_sorted(keys.owner(), keys.view(), options_);
  } catch (const value_error& failure) {
    io::refuse_in_place_of(path, failure);
  }

  merge_options options_;
  value_flags a_values_, b_values_;
  second_input second_;
};

}  // namespace

std::unique_ptr<computing_command> make_merge() { return std::make_unique<merge_command>(); }

}  // namespace lanewise::cli
