#include <lanewise/version.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/flags.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"

namespace lanewise::cli {
namespace {

json describe(const device_info& device) {
  const bool gpu = device.kind != device_kind::cpu;
  return json::object({{"device", device_label(device)},
                       {"name", device.name},
                       {"processors", device.processors},
                       {"memory_bytes", device.memory_bytes},
                       {"cache_bytes", device.cache_bytes},
                       {"compute_capability", gpu ? json(device.compute_capability) : json()}});
}

std::vector<std::string> row(const device_info& device) {
  const std::string processors =
      device.kind == device_kind::cpu
          ? io::counted(device.processors, "thread")
          : fmt::format("sm_{}, {} multiprocessors", device.compute_capability, device.processors);
  return {device_label(device), device.name,
          fmt::format("{}, {} of memory, {} of cache", processors, io::bytes_text(device.memory_bytes),
                      io::bytes_text(device.cache_bytes))};
}

class devices_command final : public command {
 public:
  devices_command() : command("devices", "The hardware, and what this build can use", "--json") {}

  void declare(options& arguments) override { arguments.flag("--json", "Print one JSON object", as_json_); }

  void run() override {
    json found = json::list();
    table rows;
    for (const device_info& device : devices()) {
      found.push(describe(device));
      rows.push_back(row(device));
    }
    const std::string automatic = device_label(context::best().device());
    const std::string_view built = cuda_architectures();
    if (as_json_) {
      print(
          json::object({{"version", version()}, {"cuda_architectures", built}, {"auto", automatic}, {"devices", found}})
              .text());
      return;
    }
    print(fmt::format("{}--device auto is {}\nlanewise {}, built {}{}\n", table_text(rows, false), automatic, version(),
                      built.empty() ? "without CUDA" : "for CUDA architectures ", built));
  }

 private:
  bool as_json_ = false;
};

}  // namespace

std::unique_ptr<command> make_devices() { return std::make_unique<devices_command>(); }

}  // namespace lanewise::cli
