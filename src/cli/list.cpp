#include <lanewise/variants.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/summary.hpp"

namespace lanewise::cli {
namespace {

json describe(const variant_info& rung) {
  return json::object({{"name", rung.name},
                       {"device", name_of(rung.device)},
                       {"idea", rung.idea},
                       {"improves_on", rung.improves_on.empty() ? json() : json(rung.improves_on)},
                       {"takes_block_size", rung.takes_block_size},
                       {"takes_tile", rung.takes_tile}});
}

std::vector<std::string> row(const variant_info& rung) {
  std::string idea(rung.idea);
  if (!rung.improves_on.empty()) idea += fmt::format(" Improves on {}.", rung.improves_on);
  if (rung.takes_block_size) idea += " Takes --block-size.";
  if (rung.takes_tile) idea += " Takes --tile.";
  return {"", std::string(name_of(rung.device)), std::string(rung.name), idea};
}

class list_command final : public command {
 public:
  list_command() : command("list", "The variants of each pattern, from the lowest rung up", "scan") {}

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
      for (const variant_info& rung : variants(pattern)) {
        ladder.push(describe(rung));
        rows.push_back(row(rung));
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
