// An ordered output shows where each run of tied keys starts. So stability needs no second sort: replay the input, give
// each pair the next place in its run, and see whether it is there. A long input is first dealt into ranges of runs, so
// that the replays are parallel and stay in the cache.
#include "workloads/arrangement.hpp"

#include <lanewise/detail/host_device.hpp>

#include <atomic>

#include "patterns/selector.hpp"
#include "runtime/types.hpp"

namespace lanewise::workloads {
namespace {

using patterns::mix_bits;

constexpr std::int64_t most_ranges = 4096;
constexpr std::int64_t most_dealers = 64;

/// The same for any order of the pairs.
std::uint64_t fingerprint(const pairs& list) {
  std::atomic<std::uint64_t> total = 0;
  for_pieces(list.size(), chunk, [&](std::int64_t first, std::int64_t count) {
    const pairs piece = list.part(first, count);
    std::vector<std::uint64_t> mixed = piece.keys.bits();
    for (std::uint64_t& key : mixed) key = mix_bits(key + 0x9e3779b97f4a7c15);
    const std::vector<std::uint64_t> riders = piece.values.bits();
    for (std::size_t index = 0; index < riders.size(); ++index) mixed[index] = mix_bits(mixed[index] + riders[index]);
    std::uint64_t sum = 0;
    for (const std::uint64_t pair : mixed) sum += pair;
    total += sum;
  });
  return total;
}

/// Runs of tied keys, or ranges of whole runs, in an ordered list.
template <class Standing>
struct groups {
  std::vector<Standing> lowest;
  std::vector<std::int64_t> starts;

  bool is_new(Standing standing) const { return lowest.empty() || precedes(lowest.back(), standing); }

  void add(Standing standing, std::int64_t start) {
    lowest.push_back(standing);
    starts.push_back(start);
  }

  /// The group of each. The binary searches go in step, so that none waits for a load or a branch.
  std::vector<std::int64_t> find(const std::vector<Standing>& wanted) const {
    constexpr std::size_t together = 64;
    std::vector<std::int64_t> found(wanted.size());
    for (std::size_t first = 0; first < wanted.size(); first += together) {
      const std::size_t end = std::min(first + together, wanted.size());
      for (std::int64_t left = std::ssize(lowest); left > 1; left -= left / 2) {
        for (std::size_t index = first; index < end; ++index) {
          found[index] += left / 2 * !precedes(wanted[index], lowest[found[index] + left / 2]);
        }
      }
    }
    return found;
  }

  /// Turns each group's number into the next place in it.
  static void take_places(std::vector<std::int64_t>& found, std::vector<std::int64_t>& next) {
    for (std::int64_t& group : found) group = next[group]++;
  }
};

/// The lowest of `places` at which `out` lacks the matching item of `in`, or else `out.size`.
std::int64_t first_mismatch(const items& in, const items& out, const std::vector<std::int64_t>& places) {
  return detail::with_width(size_of(in.type), [&]<class T>(T) {
    const auto* from = reinterpret_cast<const T*>(in.data);
    const auto* to = reinterpret_cast<const T*>(out.data);
    std::int64_t first = out.size;
    for (std::int64_t index = 0; index < in.size; ++index) {
      const std::int64_t place = std::min(places[index], out.size - 1);
      if (from[index] != to[place]) first = std::min(first, place);
    }
    return first;
  });
}

void scatter(const items& from, const std::vector<std::int64_t>& places, array& to) {
  detail::with_width(size_of(from.type), [&]<class T>(T) {
    const auto* source = reinterpret_cast<const T*>(from.data);
    T* target = to.items<T>().data();
    for (std::int64_t index = 0; index < from.size; ++index) target[places[index]] = source[index];
  });
}

template <class Standing>
std::int64_t replay(const pairs& in, const pairs& out, const standings_of<Standing>& standings) {
  groups<Standing> runs;
  for (std::int64_t first = 0; first < out.size(); first += chunk) {
    std::int64_t place = first;
    for (const Standing standing : standings(out.keys.part(first, std::min(chunk, out.size() - first)))) {
      if (runs.is_new(standing)) runs.add(standing, place);
      ++place;
    }
  }
  std::int64_t fault = out.size();
  for (std::int64_t first = 0; first < in.size(); first += chunk) {
    const pairs piece = in.part(first, std::min(chunk, in.size() - first));
    std::vector<std::int64_t> places = runs.find(standings(piece.keys));
    runs.take_places(places, runs.starts);
    fault = std::min(fault, first_mismatch(piece.keys, out.keys, places));
    if (out.values.size > 0) fault = std::min(fault, first_mismatch(piece.values, out.values, places));
  }
  return fault;
}

/// Copies each pair to its range, in order, and notes where the ranges start.
template <class Standing>
void deal(const pairs& in, const standings_of<Standing>& standings, groups<Standing>& ranges, array& keys,
          array& values) {
  const std::int64_t share = std::max(chunk, detail::divide_up(in.size(), most_dealers));
  std::vector next(detail::divide_up(in.size(), share), std::vector<std::int64_t>(ranges.lowest.size()));
  const auto pass = [&](bool copying) {
    for_pieces(in.size(), share, [&](std::int64_t start, std::int64_t count) {
      for (std::int64_t first = start; first < start + count; first += chunk) {
        const pairs piece = in.part(first, std::min(chunk, start + count - first));
        std::vector<std::int64_t> places = ranges.find(standings(piece.keys));
        ranges.take_places(places, next[start / share]);
        if (!copying) continue;
        scatter(piece.keys, places, keys);
        scatter(piece.values, places, values);
      }
    });
  };
  pass(false);
  std::int64_t total = 0;
  for (std::size_t range = 0; range < ranges.lowest.size(); ++range) {
    ranges.starts[range] = total;
    for (std::vector<std::int64_t>& dealer : next) total += std::exchange(dealer[range], total);
  }
  pass(true);
}

}  // namespace

std::string fault_in_contents(const pairs& in, const pairs& out) {
  if (fingerprint(in) == fingerprint(out)) return {};
  return fingerprint({in.keys, {}}) == fingerprint({out.keys, {}})
             ? "values_out does not hold each value beside its key"
             : "keys_out does not hold each key once: some are lost, changed or repeated";
}

template <class Standing>
std::int64_t first_unstable(const pairs& in, const pairs& out, const standings_of<Standing>& standings) {
  if (in.size() <= chunk) return replay(in, out, standings);
  groups<Standing> ranges;
  const std::int64_t step = std::max(chunk, detail::divide_up(out.size(), most_ranges));
  for (std::int64_t place = 0; place < out.size(); place += step) {
    const Standing standing = standings(out.keys.part(place, 1)).front();
    if (ranges.is_new(standing)) ranges.add(standing, 0);
  }
  array keys(serial_context(), in.keys.type, {in.keys.size});
  array values(serial_context(), in.values.type, {in.values.size});
  deal(in, standings, ranges, keys, values);
  ranges.starts.push_back(in.size());

  const pairs dealt{items_of(keys), items_of(values)};
  std::vector<std::int64_t> faults(ranges.lowest.size());
  for_pieces(std::ssize(faults), 1, [&](std::int64_t range, std::int64_t) {
    const std::int64_t first = ranges.starts[range];
    const std::int64_t count = ranges.starts[range + 1] - first;
    const std::int64_t fault = replay(dealt.part(first, count), out.part(first, count), standings);
    faults[range] = fault < count ? first + fault : out.size();
  });
  return std::ranges::min(faults);
}

template std::int64_t first_unstable(const pairs&, const pairs&, const standings_of<std::int64_t>&);
template std::int64_t first_unstable(const pairs&, const pairs&, const standings_of<std::uint64_t>&);
template std::int64_t first_unstable(const pairs&, const pairs&, const standings_of<double>&);

}  // namespace lanewise::workloads
