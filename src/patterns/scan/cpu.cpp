// Scan on the CPU, in one pass over memory. A thread scans a tile into a buffer that stays in its cache, posts the
// tile's total, learns that of the tiles before, and adds it as it writes the tile out. Tiles are fixed by index, so
// floats round the same with any number of threads. Columns are scanned many abreast, a row at a time.
#include "patterns/segments/cpu.hpp"
#include "patterns/cpu_lines.hpp"
#include "patterns/cpu_threads.hpp"
#include "patterns/scan/cpu_blocks.hpp"
#include "patterns/scan/cpu_ledger.hpp"
#include "patterns/scan/problem.hpp"

namespace lanewise::patterns::scan {
namespace {

constexpr int tile_bytes = 128 << 10;
constexpr int block_items = 1024;
constexpr int panel_width = 2048;

template <class Fold>
struct scanner {
  using input = typename Fold::input;
  using state = typename Fold::state;
  static constexpr std::int64_t tile_items = tile_bytes / sizeof(state);

  const problem& job;
  Fold fold;
  bool streaming;

  const input* line_in(std::int64_t line) const {
    return static_cast<const input*>(job.in) + job.layout.in.start(line);
  }
  state* line_out(std::int64_t line) const { return static_cast<state*>(job.out) + job.layout.out.start(line); }

  /// Streaming pays only where most of the cache lines are whole.
  [[gnu::noinline]] void write_dense(state carry, const state* states, int count, state* out) const {
    streaming && count * sizeof(state) >= 1024 ? stream_block(fold, carry, states, count, out)
                                               : finish_block(fold, carry, states, count, out);
  }

  int tile_size(std::int64_t first) const {
    return static_cast<int>(smaller(tile_items, job.layout.in.length - first));
  }

  /// Returns the tile's total. `states` gets the identity and then the tile's own running states, which serves both
  /// kinds of scan.
  [[gnu::noinline]] state scan_tile(std::int64_t line, std::int64_t first, state* states) const {
    const int count = tile_size(first);
    input spare[block_items];
    states[0] = fold.identity;
    for (int done = 0; done < count; done += block_items) {
      const int size = smaller(block_items, count - done);
      scan_block(fold, dense_block(line_in(line), job.layout.in.item, first + done, size, spare), size, states[done],
                 states + done + 1);
    }
    return states[count];
  }

  void write_tile(std::int64_t line, std::int64_t first, state carry, state* states) const {
    const index_map& item = job.layout.out.item;
    const int count = tile_size(first);
    if (!job.exclusive) ++states;
    if (item.dense()) return write_dense(carry, states, count, line_out(line) + first);
    finish_block(fold, carry, states, count, states);
    scatter_block(states, line_out(line), item, first, count);
  }

  void scan_lines(call& run, int threads) const {
    const lines& in = job.layout.in;
    const std::int64_t tiles = divide_up(in.length, tile_items);
    // With lines enough for all, each thread takes whole ones and keeps its carry to itself.
    const bool shared = threads > 1 && tiles > 1 && in.count < 8 * threads;
    const ledger totals(run, fold, shared ? in.count * tiles : 0);
    // The running states start on a cache line, with the identity just before it.
    constexpr int lead = cache_line_bytes / sizeof(state);
    const per_worker<state> buffers(run, threads, lead + tile_size(0));
    const per_worker<state> second_buffers(run, threads, shared ? 1 + tile_items : 0);
    if (run.sizing()) return;

    const std::int64_t piece = shared ? 1 : tiles * larger<std::int64_t>(1, (1 << 14) / in.length);
    for_each_piece(threads, in.count * tiles, piece, [&](std::int64_t start, std::int64_t count, int worker) {
      state* states = buffers[worker] + lead - 1;
      state running = fold.identity;
      for (std::int64_t tile = start; tile < start + count; ++tile) {
        const std::int64_t line = tile / tiles;
        const std::int64_t first = tile % tiles * tile_items;
        const auto recompute = [&](std::int64_t other) {
          return scan_tile(line, other % tiles * tile_items, second_buffers[worker]);
        };
        const state total = scan_tile(line, first, states);
        const state before = shared       ? totals.exchange(line * tiles, tile, total, recompute)
                             : first == 0 ? fold.identity
                                          : running;
        running = fold(before, total);
        write_tile(line, first, before, states);
      }
      finish_streaming();
    });
  }

  /// `rows` has room for two rows of states: those before the row in hand, and those after it.
  void scan_panel(std::int64_t line, int width, state* rows) const {
    const auto& [in, out] = job.layout;
    const input* from = line_in(line);
    state* to = line_out(line);
    state* before = rows;
    state* after = rows + width;
    input spare[panel_width];
    for (int column = 0; column < width; ++column) before[column] = fold.identity;
    for (std::int64_t row = 0; row < in.length; ++row, std::swap(before, after)) {
      const input* items = dense_run(from + in.item(row), in.start.inner_stride(), width, spare);
      vectorized([=, order = fold] {
#pragma omp simd
        for (int column = 0; column < width; ++column)
          after[column] = order(before[column], order.lift(items[column], 0));
      });
      const state* results = job.exclusive ? before : after;
      state* row_out = to + out.item(row);
      if (const std::int64_t stride = out.start.inner_stride(); stride == 1) {
        write_dense(fold.identity, results, width, row_out);
      } else {
        for (int column = 0; column < width; ++column) row_out[column * stride] = fold.finish(results[column]);
      }
    }
  }

  void scan_panels(call& run, int threads, std::int64_t abreast) const {
    const lines& in = job.layout.in;
    // Wide panels follow memory best, but every thread needs one, and lines that lie apart must stay in the cache.
    const std::int64_t widest = in.start.inner_stride() == 1 ? panel_width : 128;
    const std::int64_t share = round_up(divide_up(in.count, threads), cache_line_bytes / sizeof(state));
    const panels cut{in.count, abreast, smaller(smaller(widest, share), abreast)};
    const per_worker<state> rows(run, threads, 2 * cut.width);
    if (run.sizing()) return;
    const std::int64_t piece = larger<std::int64_t>(1, (1 << 14) / (cut.width * in.length));
    for_each_piece(threads, cut.size(), piece, [&](std::int64_t first, std::int64_t count, int worker) {
      for (std::int64_t panel = first; panel < first + count; ++panel) {
        scan_panel(cut.first_line(panel), cut.width_of(panel), rows[worker]);
      }
      finish_streaming();
    });
  }
};

void solve(call& run, const problem& job) {
  if (job.segments.given()) {
    return with_segment_arrays(run, job, [&](const auto& fold, const auto* in, auto* out) {
      scan_segments_on_cpu(run, fold, in, job.layout.in.length, job.segments, out, job.exclusive);
    });
  }
  const lines& in = job.layout.in;
  const std::int64_t size = in.count * in.length;
  if (size == 0) return;
  const int threads = threads_for(run, size);
  // In place, the lines to be written are in the cache already.
  const bool streaming = job.in != job.out && worth_streaming(run, size * size_of(job.out_type));
  // Both are products of the last few extents, so the smaller divides the larger.
  const std::int64_t abreast = smaller(lines_abreast(in), lines_abreast(job.layout.out));
  with_fold(job, [&]<class Fold>(const Fold& fold) {
    const scanner<Fold> work{job, fold, streaming};
    better_abreast(in, abreast) ? work.scan_panels(run, threads, abreast) : work.scan_lines(run, threads);
  });
}

}  // namespace

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Threads scan cache-sized tiles in vectors, in one pass over memory.",
                                  .improves_on = "reference",
                                  .run = solve};

}  // namespace lanewise::patterns::scan
