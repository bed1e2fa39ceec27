#include <lanewise/variants.hpp>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/summary.hpp"
#include "io/words.hpp"

namespace lanewise::cli {
namespace {

/// A rung with every device that runs it. The CPU's rungs are other code than a GPU's of the same name.
struct listed_rung {
  variant_info info;
  std::vector<std::string_view> devices;
  bool gpu_only;
};

std::vector<listed_rung> rungs_of(std::string_view pattern) {
  std::vector<listed_rung> rungs;
  for (const variant_info& rung : variants(pattern)) {
    const auto same = std::ranges::find_if(rungs, [&](const listed_rung& other) {
      return other.info.name == rung.name &&
             (other.info.device == device_kind::cpu) == (rung.device == device_kind::cpu);
    });
    if (same == rungs.end()) {
      rungs.push_back({rung, {name_of(rung.device)}, rung.device == device_kind::cuda});
    } else {
      same->devices.push_back(name_of(rung.device));
      same->gpu_only = false;
    }
  }
  return rungs;
}

json describe(const listed_rung& listed) {
  const variant_info& rung = listed.info;
  return json::object({{"name", rung.name},
                       {"device", name_of(rung.device)},
                       {"devices", listed.devices},
                       {"gpu_only", listed.gpu_only},
                       {"idea", rung.idea},
                       {"improves_on", rung.improves_on.empty() ? json() : json(rung.improves_on)},
                       {"takes_block_size", rung.takes_block_size},
                       {"takes_tile", rung.takes_tile}});
}

/// The idea, and under it how the rung is used.
void add_rows(table& rows, const listed_rung& listed) {
  const variant_info& rung = listed.info;
  std::string devices, usage;
  for (const std::string_view device : listed.devices) io::append_listed(devices, device);
  rows.push_back({"", std::string(rung.name), devices, std::string(rung.idea)});
  if (listed.gpu_only) usage += "GPU-only. ";
  if (!rung.improves_on.empty()) usage += fmt::format("Improves on {}. ", rung.improves_on);
  if (rung.takes_block_size) usage += "Takes --block-size. ";
  if (rung.takes_tile) usage += "Takes --tile.";
  if (!usage.empty()) rows.push_back({"", "", "", usage});
}

class list_command final : public command {
 public:
  list_command() : command("list", "The variants of each pattern, from the lowest rung up", "scan") {}

  /// The one command that is not named after its pattern.
  void preview(options::words& given) override { std::ranges::replace(given, "solve", "conjugate_gradient"); }

  void declare(options& arguments) override {
    arguments.named_choice("pattern", "Only this one", pattern_names(),
                           [this](std::size_t index) { patterns_ = {pattern_names()[index]}; });
    arguments.flag("--json", "Print one JSON object", as_json_);
  }

  void run() override {
    json ladders = json::object();
    std::string text;
    for (const std::string_view pattern : patterns_) {
      json ladder = json::list();
      table rows;
      for (const listed_rung& rung : rungs_of(pattern)) {
        ladder.push(describe(rung));
        add_rows(rows, rung);
      }
      ladders.set(pattern, ladder);
      text += fmt::format("{}\n{}", pattern, table_text(rows, false));
    }
    print(as_json_ ? json::object({{"patterns", ladders}}).text() : text);
  }

 private:
  std::vector<std::string_view> patterns_ = pattern_names();
  bool as_json_ = false;
};

}  // namespace

std::unique_ptr<command> make_list() { return std::make_unique<list_command>(); }

}  // namespace lanewise::cli
