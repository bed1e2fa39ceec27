// What the table and the page both say: the columns beside the source, a kernel's totals, and the verdict.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/report/writers.hpp"

namespace lanewise::cli::report {

inline constexpr std::string_view caveat =
    "Counts are of accesses as the source writes them, before a compiler merges any. They never predict time.";

inline constexpr std::string_view partial_counts = "The run stopped at the fault, so the counts are only of what ran.";

/// How far a value is from the best that the same work could have. A plain count is not judged.
enum class heat : std::uint8_t { unjudged, fine, mild, poor, bad };

struct cell {
  std::string text;
  std::string detail{};  ///< The counts behind it, as a clause.
  heat level = heat::unjudged;
  std::int64_t waste = 0;  ///< Sectors, passes or turns beyond the fewest.
};

struct column {
  std::string_view group;    ///< Neighbours with the same group share it as an upper heading. May be empty.
  std::string_view heading;  ///< Under the group.
  std::string_view label;    ///< On its own.
  bool of_every_line;        ///< It tells how a line ran, and not what it did to memory.
  std::optional<cell> (*measure)(const sim::line_counts&);
};

/// Those that are not empty on all of these lines.
std::vector<const column*> columns_for(std::span<const sim::line_counts> lines);

/// Whether it reaches memory or a barrier.
bool has_traffic(const sim::line_counts& line);

struct hot_spot {
  sim::source_line at;
  cell worst;
};

/// The few lines that waste a real share of the kernel's memory traffic, the worst first.
std::vector<hot_spot> hot_spots(const sim::kernel_counts& kernel);

struct total {
  std::string_view label;
  std::string value;
};

/// The launches, and then the work.
std::vector<total> shape_of(const sim::kernel_counts& kernel);
std::vector<total> totals_of(const sim::kernel_counts& kernel);

/// "race in kernel scan", with the number of times if there were several. Plain text.
std::string headline(const sim::finding& found);

/// "no findings", or "1 fault, 2 warnings; the program exited with status 3".
std::string verdict(const sim::report& results, const subject& run);

}  // namespace lanewise::cli::report
