// The commands `select` and `unique`, which share a pattern.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "cli/command.hpp"
#include "cli/job.hpp"
#include "cli/pairs.hpp"
#include "cli/summary.hpp"
#include "io/numbers.hpp"
#include "io/words.hpp"
#include "runtime/types.hpp"
#include "workloads/check_select.hpp"
#include "workloads/items.hpp"

namespace lanewise::cli {
namespace {

constexpr std::string_view pattern = "select";

array first_items(const array& whole, std::int64_t count) {
  array part(whole.owner(), whole.type(), {count});
  if (count > 0) std::memcpy(part.bytes().data(), whole.bytes().data(), part.bytes().size());
  return part;
}

/// A plain number as an item of that type, if it is one.
std::optional<long double> read_as(std::string_view plain, dtype type) {
  array item(context::cpu(), type, {1});
  if (plain.empty() || !io::parse_number(plain, type, item.bytes().data())) return {};
  return workloads::items_of(item).at(0);
}

/// "2^63" or "-2^10", which may lie past 64-bit integers.
std::string power_in_digits(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  const std::size_t mark = text.find('^');
  const std::int64_t base = options::parse_integer("the base in --where", text.substr(0, mark), 0, INT64_MAX);
  const std::int64_t exponent = options::parse_integer("the exponent in --where", text.substr(mark + 1), 0, 1023);
  long double power = 1;
  for (std::int64_t step = 0; step < exponent; ++step) power *= static_cast<long double>(base);
  return fmt::format("{:.0f}", negative ? -power : power);
}

/// What `--where` says.
class condition {
 public:
  condition(const std::string& word, const std::string& value) {
    while (name_of(where_) != word) {
      if (where_ == comparison::gt) {
        throw usage_error("--where begins with {}; give lt, le, eq, ne, ge or gt", io::in_quotes(word));
      }
      where_ = static_cast<comparison>(static_cast<int>(where_) + 1);
    }
    if (value.find(',') != std::string::npos) {
      throw usage_error("--where has {}; write it with a decimal point and no comma, whatever --decimal says",
                        io::in_quotes(value));
    }
    std::string storage;
    value_ = value.find('^') == std::string::npos ? std::string(io::plain_number(value, '.', storage))
                                                  : power_in_digits(value);
    if (!read_as(value_, dtype::f64)) throw usage_error("--where has {}; give a number", io::in_quotes(value));
  }

  comparison where() const { return where_; }

  /// Read as the items were where that can be, so that the same digits give the same number.
  long double value_for(dtype items) const {
    return read_as(value_, items).value_or(std::strtold(value_.c_str(), nullptr));
  }

 private:
  comparison where_ = comparison::lt;
  std::string value_;
};

/// A u8 for each flag of any type.
array as_bytes(const array& flags) {
  array bytes(flags.owner(), dtype::u8, flags.extents());
  detail::with_type(flags.type(), [&]<class T>(T) {
    std::ranges::transform(flags.items<T>(), bytes.items<std::uint8_t>().begin(), [](T flag) { return flag != 0; });
  });
  return bytes;
}

class selecting_command : public computing_command {
 protected:
  using computing_command::computing_command;

  /// Runs the call, of which only the rule is filled in, and finishes the job. A `lengths_file` asks for run lengths.
  void keep(job& work, const array& input, workloads::selection call, const array* marks, io::output_file* file,
            io::output_file* lengths_file) {
    check_keeps_type(name, input.type(), flags_.out_type);
    const context host = context::cpu();
    const bool with_lengths = lengths_file != nullptr;
    array kept(host, input.type(), {input.size()});
    array lengths(host, dtype::i64, {with_lengths ? input.size() : 0});
    array count(host, dtype::i64, {1});

    call.in = work.input_view(input);
    call.out = work.output_view(kept);
    call.count = work.output_view(count);
    if (marks != nullptr) call.flags = work.input_view(*marks);
    if (with_lengths) call.lengths = work.output_view(lengths);
    work.compute([&] { call.run(work.device(), flags_.with_rung(select_options{})); });
    work.check([&] {
      return workloads::check_select({input.view(), kept.view(), count.view(), call.where, call.value,
                                      marks != nullptr ? marks->view() : any_const_view(),
                                      with_lengths ? lengths.view() : any_view()});
    });

    kept = first_items(kept, count.items<std::int64_t>()[0]);
    if (with_lengths) lengths = first_items(lengths, kept.size());
    work.note(fmt::format("kept {} of {}", kept.size(), io::counted(input.size(), "item")));
    work.save(file, kept);
    work.save(lengths_file, lengths);
    const auto describe = [&](json& report) {
      report.set("command", name);
      report.set("count", kept.size());
      describe_array(report, kept);
    };
    work.finish(describe, [&] { return array_summary(kept); });
  }
};

class select_command final : public selecting_command {
 public:
  select_command()
      : selecting_command("select", "Keep the items that pass a comparison, or that are flagged",
                          "--random 20 --dtype u8 --where ge 128 --check") {}

  /// The parser would take a value such as -inf for a flag. It leaves a minus sign alone.
  void preview(options::words& given) override {
    for (std::size_t index = 2; index < given.size(); ++index) {
      std::string& word = given[index];
      if (given[index - 2] == "--where" && word.starts_with('-') && io::is_number(word)) word.replace(0, 1, "\u2212");
    }
  }

  void declare(options& arguments) override {
    arguments.add("--where", "lt|le|eq|ne|ge|gt VALUE", "Keep the items that compare so with the value", 2,
                  [this](const options::words& given) { condition_.emplace(given[0], given[1]); });
    arguments.text("--flags", "FILE", "Keep the items whose flag is not zero", marks_path_);
    arguments.text("--flags-column", "NAME|INDEX", "Read one column of the flags", marks_column_);
    flags_.declare(arguments);
  }

  void run() override {
    const bool no_rule = !condition_ && marks_path_.empty();
    if (condition_ && !marks_path_.empty()) throw usage_error("--where and --flags are both given; give one of them");
    if (marks_path_.empty() && !marks_column_.empty()) throw usage_error("--flags-column needs --flags FILE");
    if (no_rule && flags_.inspected == nullptr && (!flags_.input.empty() || flags_.random)) {
      throw usage_error("--where is missing; give a comparison such as --where lt 10, or --flags FILE");
    }
    if (no_rule) condition_.emplace("lt", "2^31");  // Half of the generated input, for a look at the kernels.
    job work(pattern, flags_);
    if (no_rule) work.note("--where was not given, so it is lt 2^31");
    io::output_file* file = work.claim_output("-o", flags_.output);
    const array input = work.read_input();
    if (condition_) {
      const workloads::selection rule{.where = condition_->where(), .value = condition_->value_for(input.type())};
      return keep(work, input, rule, nullptr, file, nullptr);
    }
    const array marks = as_bytes(work.read_other(marks_path_, "--flags-column", marks_column_));
    check_one_for_each(marks_path_, marks, "flag", input, "item");
    keep(work, input, {}, &marks, file, nullptr);
  }

 private:
  std::optional<condition> condition_;
  std::string marks_path_;
  std::string marks_column_;
};

class unique_command final : public selecting_command {
 public:
  unique_command()
      : selecting_command("unique", "Drop each item that equals the one before it; after a sort, all repeats",
                          "--random 1000 --dtype u8 --distribution sorted --check") {}

  void declare(options& arguments) override {
    arguments.text("--lengths", "FILE", "Write the length of each run", lengths_path_);
    flags_.declare(arguments);
  }

  void run() override {
    job work(pattern, flags_);
    io::output_file* file = work.claim_output("-o", flags_.output);
    io::output_file* lengths_file = work.claim_output("--lengths", lengths_path_);
    keep(work, work.read_input(), {}, nullptr, file, lengths_file);
  }

 private:
  std::string lengths_path_;
};

}  // namespace

std::unique_ptr<computing_command> make_select() { return std::make_unique<select_command>(); }
std::unique_ptr<computing_command> make_unique_command() { return std::make_unique<unique_command>(); }

}  // namespace lanewise::cli
