#include "sim/lockstep.hpp"

#include <algorithm>

#include "sim/requests.hpp"

namespace lanewise::sim {
namespace {

/// A lane that has run this far ahead of one that only waits is not going to be joined by it.
constexpr std::size_t longest_wait = 1 << 13;

constexpr std::uint8_t ran = 1;
constexpr std::uint8_t diverged = 2;

using cursors = std::array<const event*, lanes_per_warp>;

/// An access that no one instruction could make, such as of a large struct, becomes one request for each word.
void run_access(const cursors& next, unsigned lanes) {
  const event& first = *next[std::countr_zero(lanes)];
  std::uintptr_t all_bits = 0;
  std::uint32_t longest = 0;
  for_each_lane(lanes, [&](int lane) {
    all_bits |= next[lane]->address | next[lane]->bytes;
    longest = std::max(longest, next[lane]->bytes);
  });
  first.where->line->counts.lane_slots += lanes_per_warp;
  first.where->line->counts.active_lanes += std::popcount(lanes);
  first.where->line->has_accesses = true;
  const bool whole = longest <= 16 && std::has_single_bit(longest) && all_bits % longest == 0;
  request made;
  made.kind = first.kind;
  made.space = first.space;
  made.width = whole ? longest : 1U << std::countr_zero(all_bits | 4);
  for (std::uint32_t offset = 0; offset < longest; offset += made.width) {
    made.lanes = 0;
    for_each_lane(lanes, [&](int lane) {
      made.addresses[lane] = next[lane]->address + offset;
      if (offset < next[lane]->bytes) made.lanes |= 1U << lane;
    });
    add_request(first.where->line->counts.memory, made);
  }
}

const code_row* function_of(const code_row* row) {
  while ((row->flags & code_row::starts_function) == 0) --row;
  return row;
}

void add(line_counts& total, const line_counts& more) {
  total.active_warps += more.active_warps;
  total.divergent_warps += more.divergent_warps;
  total.runs += more.runs;
  total.divergent_runs += more.divergent_runs;
  total.lane_slots += more.lane_slots;
  total.active_lanes += more.active_lanes;
  total.memory += more.memory;
}

}  // namespace

void lockstep::lend_trace(warp_state& warp) {
  if (spare_traces_.empty()) spare_traces_.push_back(&traces_.emplace_back());
  warp.trace = spare_traces_.back();
  spare_traces_.pop_back();
}

void lockstep::replay(warp_state& warp) {
  if (warp.trace == nullptr) return;
  auto& traces = warp.trace->lanes;
  cursors next, end;
  unsigned pending = 0;
  unsigned awaited = warp.ready;
  for (int lane = 0; lane < lanes_per_warp; ++lane) {
    next[lane] = traces[lane].data();
    end[lane] = next[lane] + traces[lane].size();
    if (!traces[lane].empty()) pending |= 1U << lane;
    if (traces[lane].size() > longest_wait) awaited = 0;
  }

  while (pending != 0 && (awaited & ~pending) == 0) {
    const event* first = next[std::countr_zero(pending)];
    unsigned together = 0;
    for_each_lane(pending, [&](int lane) {
      const event* mine = next[lane];
      if (mine->order < first->order) {
        first = mine;
        together = 0;
      }
      if (mine->order == first->order && mine->kind == first->kind && mine->space == first->space)
        together |= 1U << lane;
    });
    if (first->bytes == 0) {
      run_branch(warp, *first->where, together);
    } else {
      run_access(next, together);
    }
    for_each_lane(together, [&](int lane) {
      if (++next[lane] == end[lane]) pending &= ~(1U << lane);
    });
  }

  for (int lane = 0; lane < lanes_per_warp; ++lane)
    traces[lane].erase(traces[lane].begin(), traces[lane].end() - (end[lane] - next[lane]));
  if (pending == 0) spare_traces_.push_back(std::exchange(warp.trace, nullptr));
}

void lockstep::run_branch(warp_state& warp, site& where, unsigned lanes) {
  if (where.runs++ == 0) {
    const module_table& module = *where.place.module;
    for (const code_row* row = where.place.row; row < module.rows + module.row_count; ++row) {
      if (row != where.place.row && row->flags != 0) break;
      line_record* line = &sites_.line_at(module, *row);
      if (line->file != nullptr && std::ranges::count(where.lines_covered, line) == 0)
        where.lines_covered.push_back(line);
    }
  }
  const bool diverges = lanes != warp.present;
  where.divergent_runs += diverges ? 1 : 0;
  where.active_lanes += std::popcount(lanes);
  if (diverges && !std::exchange(warp.diverged, true)) ++divergent_warps_;
  for (line_record* line : where.lines_covered) {
    if (line->number >= warp.lines_run.size()) warp.lines_run.resize(line->number + 1);
    std::uint8_t& seen = warp.lines_run[line->number];
    if ((seen & ran) == 0) ++line->counts.active_warps;
    if ((seen & diverged) == 0 && diverges) ++line->counts.divergent_warps;
    seen |= diverges ? ran | diverged : ran;
  }
}

void lockstep::add_to(kernel_counts& kernel, report& results) {
  // A line's runs are those of its busiest part, in each function that was made from it.
  std::map<std::pair<line_record*, const code_row*>, std::pair<std::int64_t, std::int64_t>> busiest;
  for (const auto& [address, where] : sites_.sites()) {
    for (line_record* line : where.lines_covered) {
      // In `if (rare) a[i] += 1;` it is the body's lanes that matter, and the condition's would drown them.
      if (!line->has_accesses) {
        line->counts.lane_slots += where.runs * lanes_per_warp;
        line->counts.active_lanes += where.active_lanes;
      }
      auto& [runs, divergent_runs] = busiest[{line, function_of(where.place.row)}];
      runs = std::max(runs, where.runs);
      divergent_runs = std::max(divergent_runs, where.divergent_runs);
    }
  }
  for (const auto& [key, most] : busiest) {
    key.first->counts.runs += most.first;
    key.first->counts.divergent_runs += most.second;
  }

  kernel.divergent_warps += divergent_warps_;
  for (const line_record& line : sites_.lines()) {
    kernel.memory += line.counts.memory;
    if (line.file == nullptr || line.counts.active_warps == 0) continue;
    const source_line at = line_in(results, *line.file, line.line);
    auto place = std::ranges::lower_bound(kernel.lines, at, {}, &line_counts::at);
    if (place == kernel.lines.end() || place->at != at) place = kernel.lines.insert(place, {at});
    add(*place, line.counts);
  }
}

}  // namespace lanewise::sim
