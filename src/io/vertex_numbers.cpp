#include "io/vertex_numbers.hpp"

#include <lanewise/graph.hpp>

#include <algorithm>
#include <bit>
#include <vector>

#include "io/words.hpp"

namespace lanewise::io {
namespace {

template <class Function>
void fill_edges(std::span<const std::uint64_t> ends, edge_list& graph, Function vertex_of) {
  graph.sources.reserve(ends.size() / 2);
  graph.targets.reserve(ends.size() / 2);
  for (std::size_t end = 0; end < ends.size(); end += 2) {
    graph.sources.push_back(static_cast<std::int32_t>(vertex_of(ends[end])));
    graph.targets.push_back(static_cast<std::int32_t>(vertex_of(ends[end + 1])));
  }
}

/// For ids that lie close together: a bit for each that may be, and a vertex's number is the count of bits before its.
void number_by_bits(std::string_view file, std::span<const std::uint64_t> ends, std::size_t words, edge_list& graph) {
  vertex_ids& ids = graph.vertices;
  const std::uint64_t first = ids.first;
  std::vector<std::uint64_t> seen(words);
  for (const std::uint64_t id : ends) seen[(id - first) / 64] |= std::uint64_t{1} << (id - first) % 64;
  std::vector<std::uint32_t> before(words);
  for (std::size_t word = 0; word < words; ++word) {
    before[word] = static_cast<std::uint32_t>(ids.count);
    ids.count += std::popcount(seen[word]);
  }
  check_vertex_count(file, 0, ids.count);

  if (static_cast<std::uint64_t>(ids.count) == 64 * words - std::countl_zero(seen.back()))
    return fill_edges(ends, graph, [&](std::uint64_t id) { return id - first; });
  ids.listed.reserve(ids.count);
  for (std::size_t word = 0; word < words; ++word) {
    for (std::uint64_t bits = seen[word]; bits != 0; bits &= bits - 1)
      ids.listed.push_back(first + 64 * word + std::countr_zero(bits));
  }
  fill_edges(ends, graph, [&](std::uint64_t id) {
    const std::uint64_t place = id - first;
    return before[place / 64] + std::popcount(seen[place / 64] & ((std::uint64_t{1} << place % 64) - 1));
  });
}

/// Numbers ids in the order that they first come. Open addressing, at most half full.
class arrival_table {
 public:
  struct slot {
    std::uint64_t id = 0;
    std::int64_t arrival = -1;
  };

  void prefetch(std::uint64_t id) const { __builtin_prefetch(&slots_[home(id)]); }

  std::int64_t arrival_of(std::uint64_t id) {
    slot& found = slot_for(id);
    if (found.arrival >= 0) return found.arrival;
    found = {id, count_++};
    if (2 * count_ > std::ssize(slots_)) grow();
    return count_ - 1;
  }

  std::vector<slot> take_sorted() {
    std::erase_if(slots_, [](const slot& each) { return each.arrival < 0; });
    std::ranges::sort(slots_, {}, &slot::id);
    return std::move(slots_);
  }

 private:
  /// Two rounds, since ids are often multiples of some large step.
  std::size_t home(std::uint64_t id) const {
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
    id *= golden;
    return (id ^ id >> 32) * golden >> (64 - bits_);
  }

  slot& slot_for(std::uint64_t id) {
    std::size_t place = home(id);
    while (slots_[place].arrival >= 0 && slots_[place].id != id) place = (place + 1) & (slots_.size() - 1);
    return slots_[place];
  }

  void grow() {
    for (const slot& old : std::exchange(slots_, std::vector<slot>(std::size_t{1} << ++bits_))) {
      if (old.arrival >= 0) slot_for(old.id) = old;
    }
  }

  int bits_ = 4;
  std::vector<slot> slots_ = std::vector<slot>(std::size_t{1} << bits_);
  std::int64_t count_ = 0;
};

void number_by_hashing(std::string_view file, std::span<std::uint64_t> ends, edge_list& graph) {
  constexpr std::size_t ahead = 16;
  arrival_table table;
  for (std::size_t end = 0; end < ends.size(); ++end) {
    if (end + ahead < ends.size()) table.prefetch(ends[end + ahead]);
    ends[end] = table.arrival_of(ends[end]);
  }
  const std::vector<arrival_table::slot> sorted = table.take_sorted();
  check_vertex_count(file, 0, sorted.size());
  vertex_ids& ids = graph.vertices;
  ids.listed.reserve(sorted.size());
  std::vector<std::int32_t> vertex_of(sorted.size());
  for (const arrival_table::slot& each : sorted) {
    vertex_of[each.arrival] = static_cast<std::int32_t>(ids.count++);
    ids.listed.push_back(each.id);
  }
  fill_edges(ends, graph, [&](std::uint64_t arrival) { return vertex_of[arrival]; });
}

}  // namespace

std::optional<std::int32_t> vertex_ids::vertex_of(std::uint64_t id) const {
  if (id < first) return std::nullopt;
  const std::uint64_t vertex = listed.empty() ? id - first : std::ranges::lower_bound(listed, id) - listed.begin();
  if (vertex >= static_cast<std::uint64_t>(count) || id_of(static_cast<std::int64_t>(vertex)) != id)
    return std::nullopt;
  return static_cast<std::int32_t>(vertex);
}

void check_vertex_count(std::string_view file, std::int64_t line, std::uint64_t count) {
  if (count <= max_vertices) return;
  refuse_line(file, line, "has {} vertices, past the limit of {}; use a part of the graph", count, max_vertices);
}

void number_vertices(std::string_view file, std::span<std::uint64_t> ends, edge_list& graph) {
  if (ends.empty()) return;
  std::uint64_t least = UINT64_MAX;
  std::uint64_t greatest = 0;
  for (const std::uint64_t id : ends) {
    least = std::min(least, id);
    greatest = std::max(greatest, id);
  }
  graph.vertices.first = least;
  const std::uint64_t words = (greatest - least) / 64 + 1;
  if (words <= ends.size() / 8 + 1024) return number_by_bits(file, ends, words, graph);
  number_by_hashing(file, ends, graph);
}

}  // namespace lanewise::io
