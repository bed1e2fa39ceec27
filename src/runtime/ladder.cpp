#include "runtime/ladder.hpp"

#include <lanewise/error.hpp>

#include <string>

#include "runtime/message.hpp"

namespace lanewise {
namespace {

std::string joined(const std::vector<std::string_view>& names) {
  std::string text;
  for (const std::string_view name : names) text.append(text.empty() ? "" : ", ").append(name);
  return text;
}

}  // namespace

std::vector<std::string_view> pattern_names() {
  std::vector<std::string_view> names;
  for (const patterns::catalog_entry& entry : patterns::catalog()) names.push_back(entry.name);
  return names;
}

std::vector<variant_info> variants(std::string_view pattern) {
  for (const patterns::catalog_entry& entry : patterns::catalog()) {
    if (entry.name == pattern) return entry.describe();
  }
  throw value_error(detail::message("there is no pattern '", pattern, "'; choose from ", joined(pattern_names())));
}

namespace patterns {

void throw_unknown_variant(const char* operation, std::string_view name, device_kind device,
                           const std::vector<variant_info>& known) {
  std::vector<std::string_view> names;
  for (const variant_info& info : known) {
    if (info.device == device) names.push_back(info.name);
  }
  throw value_error(
      message(operation, ": there is no variant '", name, "' on ", name_of(device), "; choose from ", joined(names)));
}

void throw_declined(const char* operation, std::string_view name, const rung_options& options, const char* reason) {
  std::string given = options.block_size == 0 ? "" : message(" with block_size ", options.block_size);
  if (options.tile != 0) given += message(given.empty() ? " with" : " and", " tile ", options.tile);
  throw unsupported_error(message(operation, ": variant '", name, "'", given, " declines: ", reason, "; use 'tuned'"));
}

void check_rung_options(const char* operation, const variant_info& chosen, const rung_options& options) {
  const auto check = [&](const char* option, int value, bool taken) {
    if (value < 0) throw value_error(message(operation, ": ", option, " is ", value, "; it cannot be negative"));
    if (value == 0 || taken) return;
    throw value_error(message(operation, ": ", option, " is ", value, ", but variant '", chosen.name,
                              "' chooses its own; leave it out"));
  };
  check("block_size", options.block_size, chosen.takes_block_size);
  check("tile", options.tile, chosen.takes_tile);
}

}  // namespace patterns
}  // namespace lanewise
