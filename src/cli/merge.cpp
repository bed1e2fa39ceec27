#include <cmath>
#include <limits>

#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/pairs.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"
#include "runtime/types.hpp"
#include "workloads/check_merge.hpp"
#include "workloads/items.hpp"

namespace lanewise::cli {
namespace {

/// The keys of the two inputs, or their values.
struct two_arrays {
  array a;
  array b;
};

/// Gives the array that type if it holds every item exactly, and returns whether it did.
bool convert_exactly(array& from, dtype type) {
  array converted(context::cpu(), type, from.extents());
  const workloads::items items = workloads::items_of(from);
  const bool exact = detail::with_type(type, [&]<class T>(T) {
    using limits = std::numeric_limits<T>;
    for (std::int64_t index = 0; index < items.size; ++index) {
      const long double item = items.at(index);
      if (std::isfinite(item) ? item < limits::lowest() || item > limits::max() : limits::is_integer) return false;
      const T kept = converted.items<T>()[index] = static_cast<T>(item);
      if (kept != item && !std::isnan(item)) return false;
    }
    return true;
  });
  if (exact) from = std::move(converted);
  return exact;
}

/// Text has no type of its own, so one file may happen to hold only whole numbers. A float type is tried first, since
/// an integer would lose the sign of a zero.
void share_type(job& work, two_arrays& both, const std::string& a_path, const std::string& b_path) {
  const dtype a_type = both.a.type();
  const dtype b_type = both.b.type();
  if (a_type == b_type) return;
  const bool shared = detail::is_float(b_type) && !detail::is_float(a_type)
                          ? convert_exactly(both.a, b_type)
                          : convert_exactly(both.b, a_type) || convert_exactly(both.a, b_type);
  if (!shared) {
    io::refuse(b_path, "holds {} and {} holds {}, which would change some items; save both with one type",
               name_of(b_type), io::in_quotes(a_path), name_of(a_type));
  }
  work.note(fmt::format("{} holds {} and {} holds {}; both are taken as {}, which changes no item", a_path,
                        name_of(a_type), b_path, name_of(b_type), name_of(both.a.type())));
}

class merge_command final : public computing_command {
 public:
  merge_command()
      : computing_command("merge", "Merge two sorted inputs, stably", "--random 12 --distribution shuffled --check") {}

  void declare(options& arguments) override {
    arguments.flag("--descending", "Both inputs have the greatest first; NaN still comes last", options_.descending);
    arguments.text("--second-column", "NAME|INDEX", "Of the second input (default: as --column)", second_column_);
    arguments.integer("--second-skip-rows", "N", "Of the second input (default: as --skip-rows)", second_skip_rows_, 0,
                      INT64_MAX);
    a_values_.declare(arguments);
    arguments.text("--second-values", "FILE", "The values of the second input", b_values_.path);
    arguments.text("--second-values-column", "NAME|INDEX", "Of those (default: as --values-column)", b_values_.column);
    flags_.declare(arguments);
    arguments.group("Options");
    arguments.text("second", "FILE", "The second input, whose keys come second in a tie", second_path_);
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
    if (!flags_.input.empty() && second_path_.empty()) {
      throw usage_error("only {} is given; name a second sorted input to merge it with", io::in_quotes(flags_.input));
    }
    if (flags_.input.empty() && !(second_path_.empty() && second_column_.empty())) {
      throw usage_error("the first input is missing; name two files");
    }
    a_values_.settle();
    if (a_values_.given() != b_values_.given())
      throw usage_error("--values and --second-values go together; give both");
    if (!b_values_.given() && !b_values_.column.empty())
      throw usage_error("--second-values-column needs --second-values FILE");
    // A column of a text table says nothing of a .npy file.
    const bool alike = io::extension_of(second_path_) != ".npy" || io::extension_of(flags_.input) == ".npy";
    if (second_column_.empty() && alike) second_column_ = flags_.reading.column;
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
    const std::optional<dtype> wanted = flags_.reading.type;
    io::read_options second = flags_.reading;
    second.column = second_column_;
    second.column_flag = "--second-column";
    second.skip_rows = second_skip_rows_.value_or(second.skip_rows);
    second.skip_flag = "--second-skip-rows";
    two_arrays keys{work.read_input(), work.read_file(second_path_, second)};
    if (wanted && *wanted != keys.b.type()) {
      io::refuse(second_path_, "holds {}, but --dtype is {}; leave it out", name_of(keys.b.type()), name_of(*wanted));
    }
    check_sorted(keys.a, flags_.input);
    check_sorted(keys.b, second_path_);
    share_type(work, keys, flags_.input, second_path_);
    return keys;
  }

  void check_sorted(const array& keys, const std::string& path) const try {
    validate_sorted(keys.owner(), keys.view(), options_);
  } catch (const value_error& failure) {
    io::refuse_in_place_of(path, failure);
  }

  merge_options options_;
  value_flags a_values_, b_values_;
  std::string second_path_, second_column_;
  std::optional<std::int64_t> second_skip_rows_;
};

}  // namespace

std::unique_ptr<computing_command> make_merge() { return std::make_unique<merge_command>(); }

}  // namespace lanewise::cli
