#include "cli/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "cli/console.hpp"
#include "cli/open_device.hpp"
#include "io/arrays.hpp"
#include "io/words.hpp"
#include "runtime/backend.hpp"
#include "runtime/types.hpp"

namespace lanewise::cli {
namespace {

class stopwatch {
 public:
  /// Adds the milliseconds of its life to `total`.
  explicit stopwatch(double& total) : total_(total) {}
  stopwatch(const stopwatch&) = delete;
  stopwatch& operator=(const stopwatch&) = delete;
  ~stopwatch() { total_ += std::chrono::duration<double, std::milli>(clock::now() - start_).count(); }

 private:
  using clock = std::chrono::steady_clock;

  double& total_;
  clock::time_point start_ = clock::now();
};

void refuse_narrow_float(std::string_view flag, std::optional<dtype> type) {
  if (!type || !detail::is_narrow_float(*type)) return;
  throw usage_error("{} is {}, which this command does not take; give f32, which holds all its values", flag,
                    name_of(*type));
}

void check_input_flags(const common_flags& flags) {
  const io::read_options& reading = flags.reading;
  if (!reading.narrow_floats) {
    refuse_narrow_float("--dtype", reading.type);
    refuse_narrow_float("--out-dtype", flags.out_type);
  }
  if (!flags.input.empty() && (flags.random || flags.seed || flags.spread)) {
    throw usage_error("{} is for generated input, but the file {} is given too; give one of them",
                      flags.random ? "--random"
                      : flags.seed ? "--seed"
                                   : "--distribution",
                      io::in_quotes(flags.input));
  }
  // Beside a matrix, these flags are for its vectors.
  if (flags.input.empty() && flags.kind != input_kind::matrix && (!reading.column.empty() || reading.skip_rows > 0)) {
    throw usage_error("{} needs an input file; name one, or - for stdin",
                      reading.skip_rows > 0 ? "--skip-rows" : "--column");
  }
}

}  // namespace

job::job(std::string_view pattern, const common_flags& flags)
    : flags_(flags),
      device_((check_input_flags(flags), open_device(pattern, flags))),
      report_(flags.inspected != nullptr ? flags.inspected->facts : own_report_) {
  const device_info& info = device_.device();
  const std::string threads = on_host() ? ", " + io::counted(info.processors, "thread") : "";
  note(fmt::format("{} on {} ({}{}), variant {}", pattern, device_label(info), info.name, threads, flags.variant));
  report_ = json::object(
      {{"command", pattern}, {"device", device_label(info)}, {"device_name", info.name}, {"variant", flags.variant}});
  if (flags.inspected == nullptr) return;
  flags.inspected->device = device_;
  flags.inspected->title = fmt::format("{}, variant {}", pattern, flags.variant);
  report_.set("pattern", pattern);
}

io::output_file* job::claim_output(std::string_view flag, const std::string& path, std::string_view others) {
  if (path.empty()) return nullptr;
  const std::string extension = io::extension_of(path);
  if (path == "-") {
    if (flags_.inspected != nullptr) throw usage_error("{} - and the report would share stdout; give it a file", flag);
    if (flags_.as_json) throw usage_error("{} - and --json would share stdout; give {} a file", flag, flag);
  } else {
    std::string known;
    for (const std::string_view choice : io::array_extensions) io::append_listed(known, choice);
    if (!others.empty()) io::append_listed(known, others);
    if (extension.empty() || (known + ',').find(extension + ',') == std::string::npos) {
      throw usage_error("{} is '{}', whose extension names no format that this command writes; end it with one of {}",
                        flag, path, known);
    }
  }
  auto file = std::make_unique<io::output_file>(path);
  const auto keep_apart = [&](const io::output_file* other) {
    if (other == nullptr || other->target() != file->target()) return;
    throw usage_error("{} is '{}', the same file as the output '{}'; give each its own", flag, path, other->path());
  };
  for (const auto& other : outputs_) keep_apart(other.get());
  if (flags_.inspected != nullptr) keep_apart(flags_.inspected->report_file);
  return outputs_.emplace_back(std::move(file)).get();
}

/// Refuses an array that the simulator has no room for, beside those that are there.
void job::admit(dtype type, const shape& extents) const {
  if (!simulated()) return;
  std::uint64_t bytes = any_const_view(nullptr, type, extents).size() * size_of(type);
  for (const mirror& pair : mirrors_) bytes += pair.on_device.bytes().size();
  if (bytes <= sim::model::memory_bytes) return;
  throw error(fmt::format("out of memory: the arrays take at least {}, past the simulator's {}; use a smaller input",
                          io::bytes_text(bytes), io::bytes_text(sim::model::memory_bytes)));
}

/// Refuses to replace a table by what is made from one of its columns.
void job::spare_other_columns(const std::string& path) const {
  for (const auto& file : outputs_) {
    std::error_code ignored;
    if (file->path() == "-" || !std::filesystem::equivalent(path, file->path(), ignored)) continue;
    io::refuse(path,
               "is also an output, but only one column is read, so the rest would be lost; write to another file");
  }
}

array job::read_file(const std::string& path, const io::read_options& reading) {
  if (!reading.column.empty()) spare_other_columns(path);
  io::loaded_array loaded{array(context::cpu(), dtype::u8, {0}), {}};
  read(path,
       [&](io::progress* meter) { loaded = io::read_array(path, reading, meter, std::bind_front(&job::admit, this)); });
  for (std::string& line : loaded.notes) note(std::move(line));
  if (path == flags_.input) input_colour_ = std::move(loaded.colour);
  return std::move(loaded.items);
}

array job::generate_input(const shape& usual) {
  const shape extents = flags_.random.value_or(usual);
  const dtype type = flags_.reading.type.value_or(flags_.generated_type);
  const workloads::distribution spread = flags_.spread.value_or(workloads::distribution::uniform);
  if (!flags_.random) {
    note(fmt::format("no input was given, so it is {} generated {} values; name a file, - for stdin, or --random SHAPE",
                     fmt::join(extents, "x"), name_of(type)));
  }
  const stopwatch timing(times_.read);
  const progress_bar bar("generating");
  try {
    admit(type, extents);
    return workloads::generate(type, extents, spread, flags_.seed.value_or(1));
  } catch (const error& failure) {
    io::refuse_in_place_of("--random", failure);
  }
}

void job::describe_input(const array& input) {
  describe_input(fmt::format("{}, shape {}", name_of(input.type()), io::shape_text(input.extents())),
                 json::object({{"path", json()}, {"dtype", name_of(input.type())}, {"shape", input.extents()}}));
}

void job::describe_input(std::string_view words, json facts) {
  if (flags_.inspected != nullptr)
    flags_.inspected->input = fmt::format("{}: {}", flags_.input.empty() ? "generated input" : flags_.input, words);
  facts.set("path", flags_.input.empty() ? json() : json(flags_.input));
  report_.set("input", std::move(facts));
}

void job::read(const std::string& path, const std::function<void(io::progress*)>& reader) {
  if (path == "-" && std::exchange(stdin_read_, true))
    throw usage_error("stdin is named twice; put one input in a file");
  const stopwatch timing(times_.read);
  progress_bar bar(path.empty() ? "generating" : "reading " + path);
  reader(bar.meter());
}

array job::read_input(const shape& usual) {
  array input = flags_.input.empty() ? generate_input(usual) : read_file(flags_.input, flags_.reading);
  if (const std::optional<dtype> wanted = flags_.reading.type; wanted && *wanted != input.type()) {
    io::refuse(flags_.input, "holds {}, but --dtype is {}; leave it out, since it is for text and generated input",
               name_of(input.type()), name_of(*wanted));
  }
  describe_input(input);
  return input;
}

array job::read_input(const std::function<array(io::progress*)>& reader) {
  const stopwatch timing(times_.read);
  progress_bar bar("reading " + flags_.input);
  array input = reader(bar.meter());
  describe_input(input);
  return input;
}

array job::read_other(const std::string& path, std::string_view column_flag, const std::string& column,
                      std::optional<dtype> type_of_text) {
  const io::read_options& main = flags_.reading;
  const bool is_input = path == flags_.input;
  return read_file(path, {type_of_text, column, main.delimiter, main.decimal_mark, is_input ? main.skip_rows : 0,
                          column_flag, is_input ? main.skip_flag : "", main.narrow_floats});
}

any_const_view job::input_view(const array& host) {
  if (on_host()) return host.view();
  admit(host.type(), host.extents());
  const stopwatch timing(times_.copy_in);
  const progress_bar bar("copying to the device");
  mirrors_.push_back({host.copy_to(device_), nullptr});
  return mirrors_.back().on_device.view();
}

any_view job::output_view(array& host) {
  admit(host.type(), host.extents());
  // Linux hands out pages when they are first touched. Doing that now keeps it out of the times, and lets the next
  // allocation see how much memory is really left.
  const std::span<std::byte> bytes = host.bytes();
  for (std::size_t index = 0; index < bytes.size(); index += 4096) bytes[index] = {};
  if (on_host()) return host.view();
  mirrors_.push_back({array(device_, host.type(), host.extents()), &host});
  return mirrors_.back().on_device.view();
}

void job::prepare(std::string_view name, const std::function<void()>& work) {
  const progress_bar bar("preparing");
  double taken = 0;
  {
    const stopwatch timing(taken);
    work();
    device_.synchronize();
  }
  times_.prepared.emplace_back(name, taken);
  if (flags_.inspected != nullptr) detail::simulator_of(device_).results.kernels.clear();
}

void job::compute(const std::function<void()>& work, const std::function<void()>& reload) {
  progress_bar bar(simulated() ? "simulating" : "computing");
  const bool warm_up = timed_runs() > 0 && !simulated();
  std::vector<double> runs(std::max(1, timed_runs()) + (warm_up ? 1 : 0));
  for (std::size_t run = 0; run < runs.size(); ++run) {
    advance_ = [&, run](double share) { io::advance(bar.meter(), run + share, runs.size()); };
    if (run > 0) advance(0);
    if (reload) {
      times_.copy_in = 0;
      const stopwatch copying(times_.copy_in);
      reload();
      device_.synchronize();
    }
    const stopwatch timing(runs[run]);
    try {
      work();
      device_.synchronize();
    } catch (const device_error&) {
      if (flags_.inspected != nullptr) print_notes();  // The report of the fault follows.
      throw;
    }
  }
  advance_ = nullptr;
  if (warm_up) runs.erase(runs.begin());
  std::ranges::sort(runs);
  times_.compute = (runs[(runs.size() - 1) / 2] + runs[runs.size() / 2]) / 2;
  device_.release_scratch();
  note_warnings();
  if (on_host()) return;

  const stopwatch timing(times_.copy_out);
  for (const mirror& pair : mirrors_) {
    if (pair.result != nullptr) copy(device_, pair.on_device.bytes(), pair.result->bytes());
  }
  device_.synchronize();
}

void job::advance(double share) const { advance_(share); }

void job::note_warnings() {
  if (!simulated() || flags_.inspected != nullptr) return;
  const sim::report& results = detail::simulator_of(device_).results;
  for (const sim::finding& found : results.findings) note("warning: " + results.describe(found));
}

std::string job::compute_time() const {
  return fmt::format("in {:.3f} ms{}", times_.compute, simulated() ? " of simulating, which is no GPU's time" : "");
}

void job::check(const std::function<workloads::verdict()>& judge) {
  if (!flags_.check) return;
  const workloads::verdict verdict = [&] {
    const progress_bar bar("checking");
    return judge();
  }();
  json outcome = json::object({{"passed", verdict.passed}, {"worst_error", verdict.worst_error}});
  if (!verdict.passed) outcome.set("fault", verdict.fault);
  report_.set("check", outcome);
  if (verdict.passed) return note(fmt::format("check passed: worst error {:g}", verdict.worst_error));

  print_notes();
  if (flags_.as_json) print(report_.text());
  if (flags_.inspected != nullptr) flags_.inspected->wrong_result = verdict.fault;
  throw error(
      fmt::format("check failed: {}; worst error {:g}. Nothing was written", verdict.fault, verdict.worst_error));
}

void job::save(io::output_file* file, const array& items) {
  if (file != nullptr && items.type() == dtype::bf16 && io::extension_of(file->path()) == ".npy")
    note(fmt::format(".npy has no bf16, so {} holds the same values as f32", file->path()));
  save(file, [&](io::progress* meter) { io::write_array(*file, items, meter); });
}

void job::save(io::output_file* file, const std::function<void(io::progress*)>& writer) {
  if (file == nullptr) return;
  const stopwatch timing(times_.write);
  progress_bar bar("writing " + file->path());
  writer(bar.meter());
  file->close();
}

void job::report_times() {
  const std::string copies =
      on_host() ? "copy 0 ms" : fmt::format("copy {:.3f} ms in and {:.3f} ms out", times_.copy_in, times_.copy_out);
  const std::string computing =
      simulated() ? fmt::format("simulate {:.3f} ms (on this CPU; it says nothing of a GPU's time)", times_.compute)
                  : fmt::format("compute {:.3f} ms (median of {} after a warm-up)", times_.compute, timed_runs());
  json facts = json::object({{"read_ms", times_.read},
                             {"copy_in_ms", times_.copy_in},
                             {"compute_ms", times_.compute},
                             {"copy_out_ms", times_.copy_out},
                             {"write_ms", times_.write},
                             {"repeat", timed_runs()},
                             {"simulated", simulated()}});
  std::string preparing;
  for (const auto& [name, taken] : times_.prepared) {
    preparing += fmt::format("{} {:.3f} ms, ", name, taken);
    facts.set(name + "_ms", taken);
  }
  note(fmt::format("time: {} {:.3f} ms, {}, {}{}, write {:.3f} ms", flags_.input.empty() ? "generate" : "read",
                   times_.read, copies, preparing, computing, times_.write));
  report_.set("time", std::move(facts));
}

void job::print_notes() const {
  for (const std::string& line : notes_) remark(line);
}

void job::give_up(const std::function<void(json&)>& describe, const std::string& problem) {
  if (timed_runs() > 0) report_times();
  print_notes();
  describe(report_);
  report_.set("outputs", json::list());
  if (flags_.inspected != nullptr) {
    flags_.inspected->no_result = problem;
  } else if (flags_.as_json) {
    print(report_.text());
  }
  throw error(outputs_.empty() ? problem : problem + ". Nothing was written");
}

void job::finish(const std::function<void(json&)>& describe, const std::function<std::string()>& summary) {
  if (timed_runs() > 0) report_times();
  std::vector<io::output_file*> files;
  std::vector<std::string> paths;
  for (const auto& file : outputs_) {
    files.push_back(file.get());
    paths.push_back(file->path());
  }
  // Printing comes first, so that a failure there too leaves the files as they were.
  if (flags_.inspected != nullptr) {
    flags_.inspected->outputs = paths;
  } else if (flags_.as_json) {
    describe(report_);
    report_.set("outputs", paths);
    print(report_.text());
  } else if (flags_.output.empty() && std::ranges::count(paths, "-") == 0) {
    print(summary());
  }
  io::commit(files);
  for (const std::string& path : paths) {
    if (path != "-") note("wrote " + path);
  }
  print_notes();
}

}  // namespace lanewise::cli
