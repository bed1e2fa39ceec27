#include <algorithm>

#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/pairs.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"

namespace lanewise::cli {
namespace {

constexpr std::int64_t shown_keys = 10;

std::string partitions_text(const array& keys, const array& offsets, std::string_view time) {
  const std::span<const std::int64_t> starts = offsets.items<std::int64_t>();
  const std::int64_t partitions = offsets.size() - 1;
  table rows{{"partition", "offset", "count"}};
  for (std::int64_t index = 0; index < std::min(partitions, max_listed); ++index) {
    rows.push_back(
        {std::to_string(index), std::to_string(starts[index]), std::to_string(starts[index + 1] - starts[index])});
  }
  std::string text = table_text(rows, true);
  if (partitions > max_listed)
    text += fmt::format("... and {} more; --offsets FILE writes them all\n", partitions - max_listed);
  return text + fmt::format("first keys: {}\n{} into {} {}\n", items_text(keys, 0, std::min(keys.size(), shown_keys)),
                            io::counted(keys.size(), "key"), io::counted(partitions, "partition"), time);
}

class partition_command final : public computing_command {
 public:
  partition_command()
      : computing_command("partition", "Group keys, or keys with values, by some of their bits",
                          "--random 1e6 --partitions 16 --check --time") {}

  void declare(options& arguments) override {
    arguments.integer("--partitions", "P", "A key goes to (key >> B) mod P; from 1 to 2^20", options_.partitions, 1,
                      max_partitions);
    arguments.integer("--start-bit", "B", "The lowest bit that counts (default 0)", options_.start_bit, 0, 63);
    arguments.flag("--hash", "First mix each key with MurmurHash3's 64-bit finaliser", options_.hash);
    arguments.flag("--stable", "Keep the keys of each partition in their order", options_.stable);
    arguments.text("--offsets", "FILE", "Write the P + 1 offsets", offsets_path_);
    value_flags_.declare(arguments);
    flags_.declare(arguments);
  }

  void run() override {
    const bool default_partitions = options_.partitions == 0;
    settle_flags();
    job work(name, flags_);
    if (default_partitions) work.note(fmt::format("--partitions was not given, so it is {}", options_.partitions));
    io::output_file* keys_file = work.claim_output("-o", flags_.output);
    io::output_file* offsets_file = work.claim_output("--offsets", offsets_path_);
    io::output_file* values_file = work.claim_output("--values-out", value_flags_.out_path);

    const context host = context::cpu();
    const array keys = work.read_input();
    if (!options_.hash) check_start_bit(options_.start_bit, keys.type());
    check_keeps_type(name, keys.type(), flags_.out_type);
    const array values = value_flags_.read(work, keys);

    const any_const_view keys_in = work.input_view(keys);
    const any_const_view values_in = work.input_view(values);
    array moved_keys(host, keys.type(), {keys.size()});
    const any_view keys_out = work.output_view(moved_keys);
    array moved_values(host, values.type(), {values.size()});
    const any_view values_out = work.output_view(moved_values);
    array offsets(host, dtype::i64, {options_.partitions + 1});
    const any_view offsets_out = work.output_view(offsets);

    work.compute([&] {
      const partition_options chosen = flags_.with_rung(options_);
      if (!value_flags_.given()) return partition(work.device(), keys_in, keys_out, offsets_out, chosen);
      partition_pairs(work.device(), keys_in, values_in, keys_out, values_out, offsets_out, chosen);
    });
    work.check([&] {
      return workloads::check_partition(keys.view(), value_flags_.if_given(values), moved_keys.view(),
                                        value_flags_.if_given(moved_values), offsets.view(), options_);
    });

    work.save(keys_file, moved_keys);
    work.save(offsets_file, offsets);
    work.save(values_file, moved_values);
    const auto describe = [&](json& report) {
      report.set("partitions", options_.partitions);
      report.set("start_bit", options_.start_bit);
      report.set("hash", options_.hash);
      report.set("stable", options_.stable);
      report.set("offsets", json::first_items(offsets, offsets.size()));
      report.set("first_keys", json::first_items(moved_keys, shown_keys));
    };
    work.finish(describe, [&] { return partitions_text(moved_keys, offsets, work.compute_time()); });
  }

 private:
  void settle_flags() {
    if (options_.partitions == 0) {
      if (flags_.inspected == nullptr && (!flags_.input.empty() || flags_.random))
        throw usage_error("--partitions is missing; give 1 to {}", max_partitions);
      options_.partitions = 8;  // For the small generated input, or a look at the kernels.
    }
    value_flags_.settle();
  }

  partition_options options_;
  value_flags value_flags_;
  std::string offsets_path_;
};

}  // namespace

std::unique_ptr<computing_command> make_partition() { return std::make_unique<partition_command>(); }

}  // namespace lanewise::cli
