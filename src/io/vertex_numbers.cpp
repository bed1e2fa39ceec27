#include "io/vertex_numbers.hpp"

#include <lanewise/graph.hpp>
#include <lanewise/sort.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "io/words.hpp"
#include "runtime/array.hpp"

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

/// For ids that lie far apart: sorts them with their places, and so meets each vertex's ends together.
template <class Place>
void number_by_sorting(std::string_view file, std::span<std::uint64_t> ends, std::uint64_t greatest, edge_list& graph) {
  const context cpu = context::cpu();
  array room(cpu, dtype_of<Place>, {std::ssize(ends)});
  const std::span<Place> places = room.items<Place>();
  std::iota(places.begin(), places.end(), 0);
  sort_pairs(cpu, ends, places, ends, places, {.end_bit = static_cast<int>(std::bit_width(greatest))});

  std::vector<std::uint64_t>& ids = graph.vertices.listed;
  graph.sources.resize(ends.size() / 2);
  graph.targets.resize(ends.size() / 2);
  std::int32_t* const sides[] = {graph.sources.data(), graph.targets.data()};
  std::size_t count = 0;
  for (std::size_t end = 0; end < ends.size(); ++end) {
    if (count == 0 || ends[end] != ends[count - 1]) ends[count++] = ends[end];
    sides[places[end] % 2][places[end] / 2] = static_cast<std::int32_t>(count - 1);
  }
  check_vertex_count(file, 0, count);
  ids.assign(ends.data(), ends.data() + count);
  graph.vertices.count = std::ssize(ids);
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
  if (ends.size() <= UINT32_MAX) return number_by_sorting<std::uint32_t>(file, ends, greatest, graph);
  number_by_sorting<std::uint64_t>(file, ends, greatest, graph);
}

}  // namespace lanewise::io
