#include <algorithm>

#include "cli/command.hpp"
#include "cli/job.hpp"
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
    arguments.text("--offsets", "FILE", "Write the P + 1 offsets", offsets_path_);
    arguments.text("--values", "FILE", "Move one value with each key", values_path_);
    arguments.text("--values-column", "NAME|INDEX", "Read one column of the values", values_column_);
    arguments.text("--values-out", "FILE", "Write the moved values", values_out_path_);
    flags_.declare(arguments);
  }

  void run() override {
    const bool default_partitions = options_.partitions == 0;
    settle_flags();
    job work(name, flags_);
    if (default_partitions) work.note(fmt::format("--partitions was not given, so it is {}", options_.partitions));
    io::output_file* keys_file = work.claim_output("-o", flags_.output);
    io::output_file* offsets_file = work.claim_output("--offsets", offsets_path_);
    io::output_file* values_file = work.claim_output("--values-out", values_out_path_);

    const bool pairs = !values_path_.empty();
    const context host = context::cpu();
    const array keys = work.read_input();
    check_key_type(keys.type());
    const array values = pairs ? work.read_other(values_path_, values_column_) : array(host, dtype::u8, {0});
    if (pairs && values.size() != keys.size()) {
      io::refuse(values_path_, "has {} for {}; give one for each", io::counted(values.size(), "value"),
                 io::counted(keys.size(), "key"));
    }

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
      if (!pairs) return partition(work.device(), keys_in, keys_out, offsets_out, chosen);
      partition_pairs(work.device(), keys_in, values_in, keys_out, values_out, offsets_out, chosen);
    });
    work.check([&] {
      const auto if_pairs = [&](const array& items) { return pairs ? items.view() : any_const_view(); };
      return workloads::check_partition(keys.view(), if_pairs(values), moved_keys.view(), if_pairs(moved_values),
                                        offsets.view(), options_);
    });

    work.save(keys_file, moved_keys);
    work.save(offsets_file, offsets);
    work.save(values_file, moved_values);
    const auto describe = [&](json& report) {
      report.set("partitions", options_.partitions);
      report.set("start_bit", options_.start_bit);
      report.set("hash", options_.hash);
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
    if (values_path_.empty() != values_out_path_.empty())
      throw usage_error("--values and --values-out go together; give both");
    if (values_path_.empty() && !values_column_.empty()) throw usage_error("--values-column needs --values FILE");
  }

  void check_key_type(dtype type) const {
    if (const int bits = 8 * size_of(type); !options_.hash && options_.start_bit >= bits) {
      throw value_error(fmt::format("--start-bit is {}, but {} keys have {} bits; give 0 to {}", options_.start_bit,
                                    name_of(type), bits, bits - 1));
    }
    if (const dtype wanted = flags_.out_type.value_or(type); wanted != type) {
      throw type_error(fmt::format("--out-dtype is {}, but partition keeps the type of the keys, {}; leave it out",
                                   name_of(wanted), name_of(type)));
    }
  }

  partition_options options_;
  std::string offsets_path_, values_path_, values_column_, values_out_path_;
};

}  // namespace

std::unique_ptr<computing_command> make_partition() { return std::make_unique<partition_command>(); }

}  // namespace lanewise::cli
