// The fixture of the tests that only teaching rungs have.
#pragma once

#include <algorithm>

#include "harness/suite.hpp"

namespace lanewise::tests {

inline bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// A test states the limits of each rung as docs/ states them, and never asks the rung.
class rung_suite : public suite {
 protected:
  std::string_view pattern() const { return GetParam().pattern; }
  bool is(std::initializer_list<std::string_view> names) const { return is_one_of(variant(), names); }

  bool takes_tile() const {
    return std::ranges::any_of(variants(pattern()),
                               [&](const variant_info& info) { return info.name == variant() && info.takes_tile; });
  }

  void expect_decline(const trial& job, std::string_view words) {
    attempt(job.describe(), [&] {
      const std::string reason = reason_to_decline(job);
      const bool clear = reason.find(words) != std::string::npos;
      return clear ? "" : message("it should decline with '", words, "', but says '", reason, "'");
    });
  }
};

}  // namespace lanewise::tests
