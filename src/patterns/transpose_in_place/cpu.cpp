// The CPU's transpose in place. Threads swap the mirror tiles of a square; any other matrix takes the steps of
// bands.hpp.
#include "patterns/transpose/cpu.hpp"

#include <cstring>

#include "patterns/cpu_threads.hpp"
#include "patterns/transpose_in_place/bands.hpp"
#include "patterns/transpose_in_place/triangle.hpp"

namespace lanewise::patterns::transpose_in_place {
namespace {

using transpose::cpu_tile;

constexpr std::int64_t bytes_per_task = 128 << 10;

/// Calls `function(index)` for `count` pieces of work of that many bytes each.
template <class Function>
void share_out(const call& run, std::int64_t count, std::int64_t bytes_each, const Function& function) {
  for_each_piece(threads_for(run, count * bytes_each / 4), count, divide_up(bytes_per_task, bytes_each),
                 [&](std::int64_t first, std::int64_t own, int) {
                   for (std::int64_t index = first; index < first + own; ++index) function(index);
                 });
}

void transpose_squares(const call& run, const problem& job) {
  if (run.sizing()) return;
  const auto side = smaller<std::int64_t>(transpose::square_side(cpu_tile::capacity, job.item_bytes), job.rows);
  const std::int64_t pairs = triangle_size(divide_up(job.rows, side));
  const auto source = job.items.read_only();
  share_out(run, job.batches * pairs, side * side * job.item_bytes, [&](std::int64_t index) {
    const place pair = triangle_place(index % pairs);
    const auto rows = static_cast<int>(smaller(side, job.rows - pair.row * side));
    const auto columns = static_cast<int>(smaller(side, job.rows - pair.column * side));
    std::byte* const below = job.items.at(index / pairs, pair.row * side, pair.column * side);
    std::byte* const above = job.items.at(index / pairs, pair.column * side, pair.row * side);
    const cpu_tile lower(source, job.item_bytes, below, rows, columns);
    if (above != below) cpu_tile(source, job.item_bytes, above, columns, rows).store(job.items, below, false);
    lower.store(job.items, above, false);
  });
}

/// Fills run `start` from its source, that one from its own, and so on, up to a cut or back to the start.
void follow_chain(const run_permutation& runs, std::int64_t start, const std::byte* start_run) {
  for (std::int64_t place = start;;) {
    const std::int64_t source = runs.source(place);
    const bool cut = run_permutation::is_cut(source);
    const std::byte* const from = cut ? runs.saved_run(source) : source == start ? start_run : runs.run(source);
    std::memcpy(runs.run(place), from, runs.run_bytes);
    if (cut || source == start) return;
    place = source;
  }
}

/// The steps that bands.hpp asks for.
struct cpu_steps {
  call& run;

  void transpose(const transpose::problem& job) const { transpose::cpu.run(run, job); }

  void copy(const std::byte* from, std::byte* to, std::int64_t bytes) const {
    for_each_piece(threads_for(run, bytes / 4), bytes, bytes_per_task,
                   [=](std::int64_t first, std::int64_t count, int) { std::memcpy(to + first, from + first, count); });
  }

  void move(const run_copy& runs) const {
    share_out(run, runs.count, runs.run_bytes,
              [&](std::int64_t index) { std::memcpy(runs.to(index), runs.from(index), runs.run_bytes); });
  }

  void permute(const run_permutation& runs) const {
    share_out(run, runs.groups(), runs.run_bytes, [&](std::int64_t group) {
      const std::int64_t cut = run_permutation::cut_of(group);
      if (cut < runs.count()) std::memcpy(runs.saved_run(cut), runs.run(cut), runs.run_bytes);
    });
    share_out(run, runs.count(), runs.run_bytes, [&](std::int64_t index) {
      if (run_permutation::is_cut(index)) return follow_chain(runs, index, runs.saved_run(index));
      if (!runs.leads_uncut_cycle(index)) return;
      std::byte held[band_policy::most_run_bytes];
      std::memcpy(held, runs.run(index), runs.run_bytes);
      follow_chain(runs, index, held);
    });
  }
};

void solve(call& run, const problem& job) {
  if (job.square()) return transpose_squares(run, job);
  transpose_rectangles<band_policy>(run, cpu_steps{run}, job);
}

}  // namespace

extern const variant<problem> cpu{
    .name = "tuned",
    .idea = "Threads swap mirror tiles; a rectangle is transposed in bands, whose columns are then permuted.",
    .improves_on = "reference",
    .run = solve};

}  // namespace lanewise::patterns::transpose_in_place
