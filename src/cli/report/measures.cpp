#include "cli/report/measures.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cli/report/source.hpp"
#include "io/words.hpp"

namespace lanewise::cli::report {
namespace {

using io::counted;
using sim::line_counts;
using reading = std::optional<cell>;

constexpr double sector_bytes = 32;

double ratio(std::int64_t part, std::int64_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

heat heat_of(double value, double mild, double poor, double bad) {
  return value >= bad ? heat::bad : value >= poor ? heat::poor : value >= mild ? heat::mild : heat::fine;
}

/// For a cost that is this many times the least.
heat heat_of_factor(double factor) { return heat_of(factor, 1.15, 1.9, 3.9); }

/// In at most five places.
std::string short_count(std::int64_t count) {
  if (count < 100'000) return std::to_string(count);
  double amount = static_cast<double>(count) / 1000;
  const char* prefix = "kMGTPE";
  for (; amount >= 999.5; ++prefix) amount /= 1000;
  return fmt::format("{:.3g}{}", amount, *prefix);
}

/// Only all gives 100%, and only none gives 0%.
std::string percent(std::int64_t part, std::int64_t whole) {
  const double rounded = std::round(100 * ratio(part, whole));
  return fmt::format("{:.0f}%", part == 0 || part == whole ? rounded : std::clamp(rounded, 1.0, 99.0));
}

reading count(std::int64_t number, std::string_view noun, std::string_view rest) {
  if (number == 0) return {};
  return cell{short_count(number), fmt::format("{} {}", counted(number, noun), rest)};
}

reading divergence(const line_counts& line) {
  if (line.divergent_warps == 0) return {};
  return cell{short_count(line.divergent_warps),
              fmt::format("{} of {} ran it without some of their threads, in {} of {}", line.divergent_warps,
                          counted(line.active_warps, "warp"), line.divergent_runs, counted(line.runs, "run")),
              ratio(line.divergent_runs, line.runs) >= 0.25 ? heat::mild : heat::fine};
}

reading lane_use(const line_counts& line) {
  if (line.lane_slots == 0) return {};
  const double share = ratio(line.active_lanes, line.lane_slots);
  return cell{percent(line.active_lanes, line.lane_slots),
              fmt::format("{:.1f} of a warp's 32 lanes were active, on average", 32 * share),
              heat_of(1 - share, 0.15, 0.45, 0.8)};
}

/// Wide items need more sectors and few lanes need fewer, so the heat is by what the bytes themselves would fill.
reading sectors(const sim::global_traffic& traffic, std::string_view verb) {
  if (traffic.requests == 0) return {};
  const double each = ratio(traffic.sectors, traffic.requests);
  const double fewest = std::max(1.0, std::ceil(ratio(traffic.bytes, traffic.requests) / sector_bytes));
  const heat level = heat_of_factor(each / fewest);
  return cell{fmt::format("{:.1f}", each),
              fmt::format("{} touched {:.1f} sectors a request{}", counted(traffic.requests, verb), each,
                          level == heat::fine ? "" : fmt::format(", where the bytes would fit in {:.0f}", fewest)),
              level, traffic.sectors - std::llround(fewest) * traffic.requests};
}

reading ways(const sim::shared_traffic& traffic, std::string_view verb) {
  if (traffic.requests == 0) return {};
  const std::string requests = counted(traffic.requests, verb);
  if (traffic.conflicts == 0)
    return cell{std::to_string(traffic.worst_ways), requests + " had no bank conflict", heat::fine};
  const std::int64_t fewest = traffic.wavefronts - traffic.conflicts;
  return cell{std::to_string(traffic.worst_ways),
              fmt::format("{} had up to {}-way bank conflicts: {} passes in place of {}", requests, traffic.worst_ways,
                          traffic.wavefronts, fewest),
              std::max(heat::mild, heat_of_factor(ratio(traffic.wavefronts, fewest))), traffic.conflicts};
}

reading collisions(const line_counts& line) {
  const std::int64_t all = line.memory.global_atomics.operations + line.memory.shared_atomics.operations;
  const std::int64_t met = line.memory.global_atomics.collisions + line.memory.shared_atomics.collisions;
  if (all == 0) return {};
  return cell{percent(met, all),
              fmt::format("{} of {} had the same address as another lane's", met, counted(all, "atomic")),
              heat_of_factor(ratio(all, all - met)), met};
}

reading constants(const line_counts& line) {
  const std::int64_t requests = line.memory.constant_requests;
  if (requests == 0) return {};
  const double each = ratio(line.memory.constant_addresses, requests);
  return cell{fmt::format("{:.1f}", each),
              fmt::format("{} had {:.1f} addresses a request, which are served in turn",
                          counted(requests, "constant load"), each),
              heat_of_factor(each), line.memory.constant_addresses - requests};
}

constexpr column all_columns[] = {
    {"warps", "active", "active warps", true,
     [](const line_counts& line) {
       return count(line.active_warps, "warp", fmt::format("ran it, {} in all", counted(line.runs, "time")));
     }},
    {"warps", "diverged", "diverged warps", true, divergence},
    {"", "runs", "runs", true, [](const line_counts& line) { return count(line.runs, "time", "a warp ran it"); }},
    {"", "lanes", "lanes", true, lane_use},
    {"sectors", "load", "load sectors", false,
     [](const line_counts& line) { return sectors(line.memory.global_loads, "global load"); }},
    {"sectors", "store", "store sectors", false,
     [](const line_counts& line) { return sectors(line.memory.global_stores, "global store"); }},
    {"bank ways", "load", "load bank ways", false,
     [](const line_counts& line) { return ways(line.memory.shared_loads, "shared load"); }},
    {"bank ways", "store", "store bank ways", false,
     [](const line_counts& line) { return ways(line.memory.shared_stores, "shared store"); }},
    {"atomics", "global", "global atomics", false,
     [](const line_counts& line) {
       return count(line.memory.global_atomics.operations, "atomic", "in global memory");
     }},
    {"atomics", "shared", "shared atomics", false,
     [](const line_counts& line) {
       return count(line.memory.shared_atomics.operations, "atomic", "in shared memory");
     }},
    {"atomics", "same", "same address", false, collisions},
    {"", "const", "constant addresses", false, constants},
    {"", "syncs", "barriers", false,
     [](const line_counts& line) { return count(line.memory.barriers, "time", "a block passed this barrier"); }},
};

/// "256", or "16 x 16": the last axes are left out if they are 1.
std::string extents_text(const std::array<std::int64_t, 3>& extents) {
  if (extents[2] > 1) return fmt::format("{} x {} x {}", extents[0], extents[1], extents[2]);
  return extents[1] > 1 ? fmt::format("{} x {}", extents[0], extents[1]) : std::to_string(extents[0]);
}

}  // namespace

std::vector<const column*> columns_for(std::span<const line_counts> lines) {
  std::vector<const column*> used;
  for (const column& each : all_columns) {
    const auto has_value = [&](const line_counts& line) {
      // With no loop, the runs would only repeat the warps.
      return each.heading == "runs" ? line.runs > line.active_warps : each.measure(line).has_value();
    };
    if (std::ranges::any_of(lines, has_value)) used.push_back(&each);
  }
  return used;
}

bool has_traffic(const line_counts& line) {
  return std::ranges::any_of(all_columns,
                             [&](const column& each) { return !each.of_every_line && each.measure(line); });
}

std::vector<hot_spot> hot_spots(const sim::kernel_counts& kernel) {
  constexpr std::size_t most = 3;
  const sim::traffic& all = kernel.memory;
  const std::int64_t work = all.global_loads.sectors + all.global_stores.sectors + all.shared_loads.wavefronts +
                            all.shared_stores.wavefronts + all.global_atomics.operations +
                            all.shared_atomics.operations + all.constant_addresses;
  std::vector<hot_spot> spots;
  for (const line_counts& line : kernel.lines) {
    for (const column& each : all_columns) {
      const reading value = each.measure(line);
      if (value && value->level >= heat::poor && value->waste * 10 >= work && value->waste > 0) {
        spots.push_back({line.at, *value});
      }
    }
  }
  std::ranges::stable_sort(spots, std::greater(), [](const hot_spot& spot) { return spot.worst.waste; });
  if (spots.size() > most) spots.erase(spots.begin() + most, spots.end());
  return spots;
}

std::vector<total> shape_of(const sim::kernel_counts& kernel) {
  const bool several = kernel.launches > 1;
  return {{"launches", std::to_string(kernel.launches)},
          {several ? "largest grid" : "grid", extents_text(kernel.grid)},
          {"block", extents_text(kernel.block)},
          {"warps", std::to_string(kernel.warps)},
          {"diverged", std::to_string(kernel.divergent_warps)}};
}

std::vector<total> totals_of(const sim::kernel_counts& kernel) {
  const sim::traffic& all = kernel.memory;
  std::vector<total> totals{{"global loads", io::bytes_text(all.global_loads.bytes)},
                            {"global stores", io::bytes_text(all.global_stores.bytes)},
                            {"shared memory", io::bytes_text(kernel.static_shared_bytes + kernel.dynamic_shared_bytes)},
                            {"barriers", short_count(all.barriers)}};
  if (const std::int64_t atomics = all.global_atomics.operations + all.shared_atomics.operations; atomics > 0) {
    totals.push_back({"atomics", short_count(atomics)});
  }
  return totals;
}

std::string headline(const sim::finding& found) {
  return fmt::format("{} in {}{}", name_of(found.kind),
                     found.kernel.empty() ? "host code" : "kernel " + plain(found.kernel),
                     found.occurrences > 1 ? fmt::format(" ({} times)", found.occurrences) : "");
}

std::string verdict(const sim::report& results, const subject& run) {
  std::string text;
  for (const sim::severity level : {sim::severity::fault, sim::severity::warning}) {
    const std::int64_t number = std::ranges::count(results.findings, level, &sim::finding::level);
    if (number > 0) io::append_listed(text, counted(number, name_of(level)));
  }
  if (text.empty()) text = results.kernels.empty() ? "no kernel was launched" : "no findings";
  return run.failure.empty() ? text : fmt::format("{}; {}", text, plain(run.failure));
}

}  // namespace lanewise::cli::report
