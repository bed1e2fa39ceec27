#include "cli/graph_generator.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>

#include "io/words.hpp"
#include "workloads/graphs.hpp"

namespace lanewise::cli {
namespace {

constexpr graph_family families[] = {graph_family::rmat, graph_family::small_world, graph_family::grid};
constexpr std::int64_t usual_vertices = 256;

/// One number gives the nearest square.
workloads::edge_list grid_of(const shape& size) {
  if (size.size() == 2) return workloads::grid_graph(size[0], size[1]);
  const std::int64_t side = std::llround(std::sqrt(size[0]));
  return workloads::grid_graph(side, side);
}

}  // namespace

std::string_view name_of(graph_family family) noexcept {
  constexpr std::string_view names[] = {"rmat", "small_world", "grid"};
  return names[static_cast<int>(family)];
}

void graph_generator::declare(options& arguments) {
  arguments.choice("--generate", "The graph that --random makes (default rmat); a grid may be ROWSxCOLUMNS", family_,
                   families);
  arguments.integer("--edge-factor", "N", "Its edges for each vertex (default 16 for rmat, 4 for small_world)",
                    edge_factor_, 0, 1 << 20);
  arguments.add("--rewire", "P", "The share of a small world's edges that lead anywhere (default 0.1)", 1,
                [this](const options::words& given) {
                  rewired_ = options::parse_fraction("--rewire", given[0]);
                  if (*rewired_ < 0 || *rewired_ > 1)
                    throw usage_error("--rewire is {}; give a share from 0 to 1", io::in_quotes(given[0]));
                });
}

void graph_generator::settle(const common_flags& flags) const {
  if (!flags.input.empty() && (family_ || edge_factor_ || rewired_)) {
    const char* const flag = family_ ? "--generate" : edge_factor_ ? "--edge-factor" : "--rewire";
    throw usage_error("{} is for generated input, but the file {} is given too; give one of them", flag,
                      io::in_quotes(flags.input));
  }
  const bool is_grid = family() == graph_family::grid;
  if (edge_factor_ && is_grid) throw usage_error("--edge-factor does not apply to a grid; leave it out");
  if (rewired_ && family() != graph_family::small_world) throw usage_error("--rewire needs --generate small_world");
  if (!flags.random) return;
  const shape& size = *flags.random;
  if (size.size() > (is_grid ? 2 : 1)) {
    throw usage_error("--random is {}; give a number of vertices, or with --generate grid ROWSxCOLUMNS",
                      fmt::join(size, "x"));
  }
  const double vertices = static_cast<double>(size[0]) * static_cast<double>(size.size() == 2 ? size[1] : 1);
  const std::int64_t most = family() == graph_family::rmat ? 1 << 30 : max_vertices;
  if (vertices < 1 || vertices > static_cast<double>(most)) {
    throw usage_error("--random is {}; {} takes 1 to {} vertices", fmt::join(size, "x"), name_of(family()), most);
  }
}

io::edge_list graph_generator::generate(job& work, const common_flags& flags) const {
  const shape size = flags.random.value_or(shape{usual_vertices});
  const std::uint64_t seed = flags.seed.value_or(1);
  const auto make_edges = [&] {
    if (family() == graph_family::grid) return grid_of(size);
    if (family() == graph_family::rmat) {
      const auto scale = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size[0] - 1)));
      return workloads::rmat_graph({.scale = scale, .edge_factor = edge_factor_.value_or(16), .seed = seed});
    }
    const std::int64_t edge_factor = edge_factor_.value_or(std::min<std::int64_t>(4, size[0] - 1));
    return workloads::small_world_graph({size[0], edge_factor, rewired_.value_or(0.1), seed});
  };

  io::edge_list result{.format = name_of(family())};
  work.read("", [&](io::progress* /*meter*/) {
    try {
      const workloads::edge_list edges = make_edges();
      const std::span sources = edges.sources.items<std::int32_t>();
      const std::span targets = edges.targets.items<std::int32_t>();
      result.vertices.count = edges.vertices;
      result.sources.assign(sources.begin(), sources.end());
      result.targets.assign(targets.begin(), targets.end());
    } catch (const error& failure) {
      io::refuse_in_place_of("--random", failure);
    }
  });

  const std::int64_t vertices = result.vertices.count;
  if (!flags.random) {
    work.note(
        fmt::format("no input was given, so it is a generated {} graph of {} vertices; name a file, - for stdin, "
                    "or --random VERTICES",
                    result.format, vertices));
  } else if (size.size() == 1 && vertices != size[0]) {
    work.note(fmt::format("--random is rounded to {} vertices, {}", vertices,
                          family() == graph_family::grid ? "a square" : "a power of two"));
  }
  work.describe_input(fmt::format("{} graph, {} vertices", result.format, vertices),
                      json::object({{"path", json()}, {"generator", result.format}, {"vertices", vertices}}));
  return result;
}

}  // namespace lanewise::cli
