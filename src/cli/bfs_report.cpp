#include "cli/bfs_report.hpp"

#include <fmt/format.h>

#include <numeric>

#include "cli/summary.hpp"
#include "io/arrays.hpp"
#include "io/words.hpp"
#include "workloads/searches.hpp"

namespace lanewise::cli {
namespace {

constexpr std::int64_t shown_levels = 32;
constexpr std::int64_t most_json_rows = 1 << 16;

bool is_npy(const io::output_file& file) { return io::extension_of(file.path()) == ".npy"; }

std::int64_t total_of(const std::vector<std::int64_t>& sizes) { return std::reduce(sizes.begin(), sizes.end()); }

array as_matrix(const search_result& found) {
  array rows(context::cpu(), dtype::i64, {found.ids.count, 3});
  std::int64_t* cell = rows.items<std::int64_t>().data();
  for (std::int64_t vertex = 0; vertex < found.ids.count; ++vertex) {
    const std::int32_t parent = found.parents[vertex];
    *cell++ = static_cast<std::int64_t>(found.ids.id_of(vertex));
    *cell++ = found.distances[vertex];
    *cell++ = parent < 0 ? -1 : static_cast<std::int64_t>(found.ids.id_of(parent));
  }
  return rows;
}

}  // namespace

void check_ids_fit(const io::output_file& file, const io::vertex_ids& ids) {
  const std::uint64_t greatest = ids.id_of(ids.count - 1);
  if (!is_npy(file) || greatest <= INT64_MAX) return;
  io::refuse(file.path(), "would hold i64, and the id {} is too great for that; write .csv", greatest);
}

void search_result::write(io::output_file& file, io::progress* meter) const {
  if (is_npy(file)) return io::write_array(file, as_matrix(*this), meter);
  constexpr std::size_t piece_bytes = 1 << 20;
  const char delimiter = io::delimiter_for(file.path());
  std::string text = fmt::format("vertex{0}distance{0}parent\n", delimiter);
  const auto add = [&](auto number, char after) {
    const fmt::format_int digits(number);
    text.append(digits.data(), digits.size()) += after;
  };
  for (std::int64_t vertex = 0; vertex < ids.count; ++vertex) {
    add(ids.id_of(vertex), delimiter);
    add(distances[vertex], delimiter);
    if (parents[vertex] < 0) {
      add(-1, '\n');
    } else {
      add(ids.id_of(parents[vertex]), '\n');
    }
    if (text.size() < piece_bytes) continue;
    file.write(text);
    text.clear();
    io::advance(meter, static_cast<double>(vertex), static_cast<double>(ids.count));
  }
  file.write(text);
}

void search_result::describe(json& report) const {
  const std::vector<std::int64_t> sizes = workloads::level_sizes(distances);
  report.set("source", ids.id_of(source));
  report.set("reached", total_of(sizes));
  report.set("levels", sizes);
  json id_list = json::list();
  json distance_list = json::list();
  json parent_list = json::list();
  for (std::int64_t vertex = 0; vertex < std::min(ids.count, most_json_rows); ++vertex) {
    id_list.push(ids.id_of(vertex));
    distance_list.push(distances[vertex]);
    parent_list.push(parents[vertex] < 0 ? json(-1) : json(ids.id_of(parents[vertex])));
  }
  report.set("ids", std::move(id_list));
  report.set("distances", std::move(distance_list));
  report.set("parents", std::move(parent_list));
  report.set("truncated", ids.count > most_json_rows);
}

std::string search_result::summary(std::string_view time) const {
  const std::vector<std::int64_t> sizes = workloads::level_sizes(distances);
  const std::int64_t levels = std::ssize(sizes);
  table rows{{"distance", "vertices"}};
  for (std::int64_t level = 0; level < std::min(levels, shown_levels); ++level) {
    rows.push_back({std::to_string(level), std::to_string(sizes[level])});
  }
  std::string text = table_text(rows, true);
  if (levels > shown_levels) text += fmt::format("... and {} more; --json gives them all\n", levels - shown_levels);
  return text + fmt::format("reached {} of {} {} from {}, the furthest at distance {}, {}\n", total_of(sizes),
                            ids.count, ids.count == 1 ? "vertex" : "vertices", ids.id_of(source), levels - 1, time);
}

}  // namespace lanewise::cli
