#include "cli/job.hpp"

#include <algorithm>
#include <chrono>

#include "cli/console.hpp"
#include "io/arrays.hpp"
#include "io/words.hpp"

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

void check_input_flags(const common_flags& flags) {
  const io::read_options& reading = flags.reading;
  if (!flags.input.empty() && (flags.random || flags.seed || flags.spread)) {
    throw usage_error("{} is for generated input, but the file {} is given too; give one of them",
                      flags.random ? "--random"
                      : flags.seed ? "--seed"
                                   : "--distribution",
                      io::in_quotes(flags.input));
  }
  if (flags.input.empty() && (!reading.column.empty() || reading.skip_rows > 0)) {
    throw usage_error("{} needs an input file; name one, or - for stdin",
                      reading.skip_rows > 0 ? "--skip-rows" : "--column");
  }
}

/// With `--device auto`, a rung that only one kind of device has chooses that kind.
context open_device(std::string_view pattern, const common_flags& flags) {
  check_input_flags(flags);
  device_choice choice = flags.device;
  std::vector<variant_info> matches;
  std::string known;
  for (const variant_info& rung : variants(pattern)) {
    if (choice.kind && rung.device != *choice.kind) continue;
    if (rung.name == flags.variant) matches.push_back(rung);
    io::append_listed(known, fmt::format("{} ({})", rung.name, name_of(rung.device)));
  }
  if (known.empty()) return choice.open();  // A device that this build lacks: the library says so.
  if (matches.empty()) {
    throw usage_error("--variant is {}, which {} does not have{}; choose from {}", io::in_quotes(flags.variant),
                      pattern, choice.kind ? " on this device" : "", known);
  }
  const bool odd_block_size = flags.block_size != 0 && std::ranges::none_of(matches, &variant_info::takes_block_size);
  if (odd_block_size || (flags.tile != 0 && std::ranges::none_of(matches, &variant_info::takes_tile))) {
    throw usage_error("variant '{}' takes no {}; leave it out, or see 'lanewise list {}'", flags.variant,
                      odd_block_size ? "--block-size" : "--tile", pattern);
  }
  if (matches.size() == 1 && flags.variant != "tuned") choice.kind = matches[0].device;
  return choice.open();
}

}  // namespace

job::job(std::string_view pattern, const common_flags& flags) : flags_(flags), device_(open_device(pattern, flags)) {
  const device_info& info = device_.device();
  const std::string threads = on_host() ? ", " + io::counted(info.processors, "thread") : "";
  note(fmt::format("{} on {} ({}{}), variant {}", pattern, device_label(info), info.name, threads, flags.variant));
  report_ = json::object(
      {{"command", pattern}, {"device", device_label(info)}, {"device_name", info.name}, {"variant", flags.variant}});
}

io::output_file* job::claim_output(std::string_view flag, const std::string& path, std::string_view other_extension) {
  if (path.empty()) return nullptr;
  const std::string extension = io::extension_of(path);
  if (path == "-") {
    if (flags_.as_json) throw usage_error("{} - and --json would share stdout; give {} a file", flag, flag);
  } else if (extension.empty() ||
             (extension != other_extension && std::ranges::count(io::array_extensions, extension) == 0)) {
    std::string known;
    for (const std::string_view choice : io::array_extensions) io::append_listed(known, choice);
    if (!other_extension.empty()) io::append_listed(known, other_extension);
    throw usage_error("{} is '{}', whose extension names no format; end it with one of {}", flag, path, known);
  }
  auto file = std::make_unique<io::output_file>(path);
  for (const auto& other : outputs_) {
    if (other->target() != file->target()) continue;
    throw usage_error("{} is '{}', the same file as the output '{}'; give each its own", flag, path, other->path());
  }
  return outputs_.emplace_back(std::move(file)).get();
}

array job::read_file(const std::string& path, const io::read_options& reading) {
  if (path == "-" && std::exchange(stdin_read_, true))
    throw usage_error("stdin is named twice; put one input in a file");
  const stopwatch timing(times_.read);
  progress_bar bar("reading " + path);
  io::loaded_array loaded = io::read_array(path, reading, bar.meter());
  for (std::string& line : loaded.notes) note(std::move(line));
  return std::move(loaded.items);
}

array job::generate_input() {
  const shape extents = flags_.random.value_or(shape{1000});
  const dtype type = flags_.reading.type.value_or(dtype::u32);
  const workloads::distribution spread = flags_.spread.value_or(workloads::distribution::uniform);
  if (!flags_.random) {
    note(fmt::format("no input was given, so it is {} generated {} values; name a file, - for stdin, or --random SHAPE",
                     extents[0], name_of(type)));
  }
  const stopwatch timing(times_.read);
  const progress_bar bar("generating");
  try {
    return workloads::generate(type, extents, spread, flags_.seed.value_or(1));
  } catch (const error& failure) {
    io::refuse_in_place_of("--random", failure);
  }
}

void job::describe_input(const array& input, json source) {
  report_.set(
      "input",
      json::object({{"path", std::move(source)}, {"dtype", name_of(input.type())}, {"shape", input.extents()}}));
}

array job::read_input() {
  array input = flags_.input.empty() ? generate_input() : read_file(flags_.input, flags_.reading);
  if (const std::optional<dtype> wanted = flags_.reading.type; wanted && *wanted != input.type()) {
    io::refuse(flags_.input, "holds {}, but --dtype is {}; leave it out, since it is for text and generated input",
               name_of(input.type()), name_of(*wanted));
  }
  describe_input(input, flags_.input.empty() ? json() : json(flags_.input));
  return input;
}

array job::read_input(const std::function<array(io::progress*)>& reader) {
  const stopwatch timing(times_.read);
  progress_bar bar("reading " + flags_.input);
  array input = reader(bar.meter());
  describe_input(input, flags_.input.empty() ? json() : json(flags_.input));
  return input;
}

array job::read_other(const std::string& path, const std::string& column, std::optional<dtype> type) {
  const io::read_options& main = flags_.reading;
  return read_file(path, {type, column, main.delimiter, main.decimal_mark, path == flags_.input ? main.skip_rows : 0});
}

any_const_view job::input_view(const array& host) {
  if (on_host()) return host.view();
  const stopwatch timing(times_.copy_in);
  const progress_bar bar("copying to the device");
  mirrors_.push_back({host.copy_to(device_), nullptr});
  return mirrors_.back().on_device.view();
}

any_view job::output_view(array& host) {
  // Linux hands out pages when they are first touched. Doing that now keeps it out of the times, and lets the next
  // allocation see how much memory is really left.
  const std::span<std::byte> bytes = host.bytes();
  for (std::size_t index = 0; index < bytes.size(); index += 4096) bytes[index] = {};
  if (on_host()) return host.view();
  mirrors_.push_back({array(device_, host.type(), host.extents()), &host});
  return mirrors_.back().on_device.view();
}

void job::compute(const std::function<void()>& work) {
  progress_bar bar("computing");
  std::vector<double> runs(1 + timed_runs());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (run > 0) io::advance(bar.meter(), run, runs.size());
    const stopwatch timing(runs[run]);
    work();
    device_.synchronize();
  }
  if (runs.size() > 1) runs.erase(runs.begin());  // The warm-up.
  std::ranges::sort(runs);
  times_.compute = (runs[(runs.size() - 1) / 2] + runs[runs.size() / 2]) / 2;
  device_.release_scratch();
  if (on_host()) return;

  const stopwatch timing(times_.copy_out);
  for (const mirror& pair : mirrors_) {
    if (pair.result != nullptr) copy(device_, pair.on_device.bytes(), pair.result->bytes());
  }
  device_.synchronize();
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
  throw error(
      fmt::format("check failed: {}; worst error {:g}. Nothing was written", verdict.fault, verdict.worst_error));
}

void job::save(io::output_file* file, const array& items) {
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
  note(fmt::format("time: {} {:.3f} ms, {}, compute {:.3f} ms (median of {} after a warm-up), write {:.3f} ms",
                   flags_.input.empty() ? "generate" : "read", times_.read, copies, times_.compute, timed_runs(),
                   times_.write));
  report_.set("time", json::object({{"read_ms", times_.read},
                                    {"copy_in_ms", times_.copy_in},
                                    {"compute_ms", times_.compute},
                                    {"copy_out_ms", times_.copy_out},
                                    {"write_ms", times_.write},
                                    {"repeat", timed_runs()}}));
}

void job::print_notes() const {
  for (const std::string& line : notes_) remark(line);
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
  if (flags_.as_json) {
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
