// Breadth-first search with parents: on a GPU against the frontier rung, and on the CPU against the reference.
#include <lanewise/bfs.hpp>

#include <bit>

#include "bench/cases.hpp"
#include "runtime/message.hpp"
#include "workloads/check_bfs.hpp"
#include "workloads/graphs.hpp"
#include "workloads/searches.hpp"

namespace lanewise::bench {
namespace {

using detail::message;

enum class family : std::uint8_t { rmat, directed_rmat, small_world, grid, path };

/// With 2^scale vertices.
workloads::edge_list edges_of(family kind, int scale) {
  switch (kind) {
    case family::small_world: return workloads::small_world_graph({.vertices = 1 << scale, .edge_factor = 8});
    case family::grid: return workloads::grid_graph(1 << (scale / 2), 1 << (scale - scale / 2));
    case family::path: return workloads::grid_graph(1, 1 << scale);
    default: return workloads::rmat_graph({.scale = scale});
  }
}

contest bfs_contest(workbench& bench, family kind, int scale) {
  const context& ctx = bench.ctx();
  const graph network = [&] {
    const workloads::edge_list edges = edges_of(kind, scale);
    return workloads::build_graph(ctx, edges.vertices, edges.sources.view(), edges.targets.view(),
                                  kind != family::directed_rmat);
  }();
  ctx.release_scratch();
  const graph host = workloads::copy_graph(network, context::cpu());
  const bool is_rmat = kind == family::rmat || kind == family::directed_rmat;
  const std::int32_t source = is_rmat ? workloads::typical_source(host, 1) : 0;
  std::vector<std::int32_t> expected(host.vertices());
  bfs(context::cpu(), host, source, expected);

  const output distances = bench.result(dtype::i32, {host.vertices()});
  const output parents = bench.result(dtype::i32, {host.vertices()});
  const auto run = [=](std::string_view variant) {
    bfs(ctx, network, source, distances.device, {.parents = parents.device, .variant = variant});
  };
  const auto check = [=] { return workloads::check_bfs(host, source, distances.fetch(ctx), parents.fetch(ctx)); };
  const char* const baseline = bench.on_gpu() ? "frontier" : "reference";
  const adjacency lists = host.outgoing();
  return {.bytes = 8 * lists.offsets.size() + 4 * lists.neighbours.size() + 8 * host.vertices(),
          .run = run,
          .check = [=](std::string_view) { return check(); },
          .baseline = {.name = message("our ", baseline, " variant"), .run = [=] { run(baseline); }, .check = check},
          .edges = workloads::edges_reached(host, expected),
          .levels = std::ssize(workloads::level_sizes(expected)) - 1};
}

/// The name gives a grid's side, and for the others the power of two of their vertices.
benchmark& add(case_list& cases, family kind, int scale, target aim = {}) {
  const std::string names[] = {message("rmat", scale), message("rmat", scale, "/directed"),
                               message("small_world", scale), message("grid", 1 << (scale / 2)),
                               message("path", scale)};
  benchmark& added = cases.add(names[static_cast<int>(kind)], scale, "", [=](workbench& bench, std::int64_t size) {
    // A test that asks for fewer items gets about that many edges.
    const int cut = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size))) - 5;
    return bfs_contest(bench, kind, size < 1 << scale ? cut : scale);
  });
  added.name.erase(added.name.rfind('/'));
  added.aim = aim;
  added.main = aim.bar > 0;
  return added;
}

}  // namespace

void add_bfs_cases(case_list& cases) {
  using enum family;
  if (!cases.on_gpu()) {
    add(cases, rmat, 20).main = true;
    add(cases, grid, 22).main = true;
    for (const int scale : {12, 16, 22}) add(cases, rmat, scale);
    add(cases, grid, 16);
    for (const family kind : {directed_rmat, small_world, path}) add(cases, kind, 20);
    return;
  }
  add(cases, rmat, 22, {5, 15}).ladder = true;
  add(cases, grid, 22, {2.5, 6}).ladder = true;
  for (const int scale : {10, 14, 18, 20, 24}) add(cases, rmat, scale);
  for (const int scale : {16, 22}) {
    for (const family kind : {directed_rmat, small_world}) add(cases, kind, scale);
  }
  for (const int scale : {10, 16, 20, 24}) add(cases, grid, scale);
  add(cases, path, 14);
}

}  // namespace lanewise::bench
