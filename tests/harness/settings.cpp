#include "harness/settings.hpp"

#include <algorithm>
#include <cstdlib>

namespace lanewise::tests {
namespace {

std::string text(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::int64_t whole_number(const char* name, std::int64_t otherwise) {
  return text(name).empty() ? otherwise : std::stoll(text(name));
}

}  // namespace

const settings& chosen_settings() {
  static const settings chosen{
      .seed = static_cast<std::uint64_t>(whole_number("LANEWISE_TEST_SEED", 1)),
      .every = static_cast<std::uint64_t>(std::max<std::int64_t>(whole_number("LANEWISE_TEST_EVERY", 1), 1)),
      .max_items = whole_number("LANEWISE_TEST_MAX_ITEMS", 0),
      .only = text("LANEWISE_TEST_CASE"),
      .hang_seconds = static_cast<unsigned>(whole_number("LANEWISE_TEST_HANG_SECONDS", 300)),
      .exact_memory = whole_number("LANEWISE_TEST_EXACT_MEMORY", 0) != 0,
      .huge = whole_number("LANEWISE_TEST_HUGE", 0) != 0,
      .needs_gpu = whole_number("LANEWISE_TEST_NEEDS_GPU", 0) != 0};
  return chosen;
}

}  // namespace lanewise::tests
