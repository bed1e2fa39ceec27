// The places in a kernel's code that a launch has reached, and their source lines.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "sim/modules.hpp"
#include "sim/regions.hpp"

namespace lanewise::sim {

struct line_record {
  const file_entry* file = nullptr;  ///< Null if the line is not known.
  int line = 0;
  unsigned number = 0;  ///< Among this launch's lines.
  line_counts counts{};
  bool has_accesses = false;
  bool guesses = false;  ///< A thread has followed a read here with an atomic on the same address.
};

/// One call of a hook.
struct site {
  const void* address = nullptr;
  code_place place{};
  line_record* line = nullptr;
  region* last_region = nullptr;

  // For the start of a branch, when counting.
  std::vector<line_record*> lines_covered{};
  std::int64_t runs = 0;
  std::int64_t divergent_runs = 0;
  std::int64_t active_lanes = 0;
};

class site_table {
 public:
  site_table() : lines_(1) {}

  site& at(const void* address) {
    site*& cached = cache_[reinterpret_cast<std::uintptr_t>(address) / 4 % cache_.size()];
    if (cached == nullptr || cached->address != address) cached = &look_up(address);
    return *cached;
  }

  /// Moves `caller` out of borrowed code, to the user's line that called it.
  site& blame(call_site& caller) {
    site* found = &at(caller.return_address);
    while (found->place.borrowed()) {
      caller = caller_of(caller);
      found = &at(caller.return_address);
    }
    return *found;
  }

  line_record& line_at(const module_table& module, const code_row& row);

  /// By `number`. The first stands for any that is not known.
  std::deque<line_record>& lines() { return lines_; }
  const std::unordered_map<const void*, site>& sites() const { return sites_; }

 private:
  site& look_up(const void* address);

  std::array<site*, 2048> cache_{};
  std::unordered_map<const void*, site> sites_;
  std::deque<line_record> lines_;
  std::map<std::pair<const file_entry*, int>, line_record*> known_lines_;
};

}  // namespace lanewise::sim
