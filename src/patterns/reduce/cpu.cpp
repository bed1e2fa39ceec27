// Reduce on the CPU. Any 2^k items that start at a multiple of 2^k are a subtree of the pairwise sum, so vectors and
// threads can each take such a piece and the bits stay the same. Columns are reduced many abreast, a row at a time.
#include <algorithm>
#include <bit>

#include "patterns/cpu_lines.hpp"
#include "patterns/cpu_threads.hpp"
#include "patterns/reduce/cpu_blocks.hpp"
#include "patterns/reduce/problem.hpp"
#include "patterns/segments/cpu.hpp"

namespace lanewise::patterns::reduce {
namespace {

constexpr int panel_width = 1024;
constexpr int rows_per_leaf = 4;

/// Builds the pairwise tree from its leaves, left to right, for `width` lines at once. It works like a binary counter:
/// the stack holds one finished subtree for each set bit of the number of leaves so far.
template <class Fold>
class pairwise_tree {
  using state = typename Fold::state;

 public:
  pairwise_tree(const Fold& fold, state* stack, int width) : fold_(fold), bottom_(stack), next_(stack), width_(width) {}

  /// Where to write a leaf before `push`.
  state* leaf() const { return next_; }

  void push() {
    next_ += width_;
    for (int carries = std::countr_one(leaves_++); carries > 0; --carries) merge();
  }

  const state* root() {
    while (next_ - bottom_ > width_) merge();
    return bottom_;
  }

 private:
  [[gnu::noinline]] void merge() {
    next_ -= width_;
    state* left = next_ - width_;
    if (width_ == 1) {
      *left = fold_(*left, *next_);
      return;
    }
    vectorized([fold = fold_, left, right = next_, width = width_] {
#pragma omp simd
      for (int line = 0; line < width; ++line) left[line] = fold(left[line], right[line]);
    });
  }

  Fold fold_;
  state* bottom_;
  state* next_;
  int width_;
  std::uint64_t leaves_ = 0;
};

/// A task reduces one segment of the lines of some panels. Lines that are walked one by one are panels of width 1.
struct schedule {
  int threads;
  bool abreast;
  panels cut;
  std::int64_t segment_length;  ///< A power of two.
  std::int64_t segments;        ///< More than 1 only if there are too few panels to keep the threads busy.
  std::int64_t panels_per_task;
};

schedule schedule_for(const call& run, const lines& in) {
  const int threads = threads_for(run, in.count * in.length);
  const std::int64_t group = lines_abreast(in);
  const bool abreast = better_abreast(in, group);
  const panels cut{in.count, group, abreast ? smaller<std::int64_t>(group, panel_width) : 1};
  const std::int64_t wanted = threads == 1 ? 1 : divide_up<std::int64_t>(8 * threads, cut.size());
  const std::int64_t length = power_of_two_above(divide_up(in.length, wanted));
  const std::int64_t panels_per_task = larger<std::int64_t>(1, (1 << 14) / (cut.width * length));
  return {threads, abreast, cut, length, divide_up(in.length, length), panels_per_task};
}

template <class Fold, class In>
void push_blocks(const Fold& fold, const In* line, const index_map& item, std::int64_t first, std::int64_t end,
                 pairwise_tree<Fold>& tree) {
  In spare[block_items];
  typename Fold::state earlier = fold.identity;
  for (; first < end; first += block_items) {
    const int count = static_cast<int>(smaller<std::int64_t>(block_items, end - first));
    *tree.leaf() = fold_block(fold, dense_block(line, item, first, count, spare), count, first, earlier);
    earlier = fold(earlier, *tree.leaf());
    tree.push();
  }
}

template <class Fold, class In>
void push_rows(const Fold& fold, const In* panel, const lines& in, int width, std::int64_t first, std::int64_t end,
               pairwise_tree<Fold>& tree) {
  In spare[rows_per_leaf][panel_width];
  const auto row = [&](int index) {
    return dense_run(panel + in.item(first + index), in.start.inner_stride(), width, spare[index]);
  };
  for (; first + rows_per_leaf <= end; first += rows_per_leaf) {
    vectorized([fold, first, width, leaf = tree.leaf(), a = row(0), b = row(1), c = row(2), d = row(3)] {
#pragma omp simd
      for (int line = 0; line < width; ++line) {
        leaf[line] = fold(fold(fold.lift(a[line], first), fold.lift(b[line], first + 1)),
                          fold(fold.lift(c[line], first + 2), fold.lift(d[line], first + 3)));
      }
    });
    tree.push();
  }
  if (first == end) return;
  // The tree of up to three rows is the same as going from left to right.
  auto* leaf = tree.leaf();
  for (int index = 0; first + index < end; ++index) {
    const In* items = row(index);
    for (int line = 0; line < width; ++line) {
      const auto lifted = fold.lift(items[line], first + index);
      leaf[line] = index == 0 ? lifted : fold(leaf[line], lifted);
    }
  }
  tree.push();
}

/// Positions need no tree, and vectorise only with values and rows in arrays of their own.
template <class T>
void push_rows(const position_fold<T>& fold, const T* panel, const lines& in, int width, std::int64_t first,
               std::int64_t end, pairwise_tree<position_fold<T>>& tree) {
  T spare[panel_width];
  T least[panel_width];
  int least_row[panel_width];
  for (constexpr int rows = 1 << 12; first < end; first += rows) {
    std::fill_n(least, width, fold.order.identity);
    std::fill_n(least_row, width, 0);
    for (int row = 0; row < rows && first + row < end; ++row) {
      const T* items = dense_run(panel + in.item(first + row), in.start.inner_stride(), width, spare);
      vectorized([=, order = fold.order, values = +least, places = +least_row] {
#pragma omp simd
        for (int line = 0; line < width; ++line) {
          const T item = order.finish(items[line]);
          const T best = values[line];
          const int place = places[line];
          places[line] = place + ((row - place) & -static_cast<int>(order.beats(item, best)));
          values[line] = order(best, item);
        }
      });
    }
    for (int line = 0; line < width; ++line) tree.leaf()[line] = {least[line], first + least_row[line]};
    tree.push();
  }
}

template <class Fold>
[[gnu::noinline]] void write_results(const Fold& fold, const problem& job, const typename Fold::state* states,
                                     std::int64_t first_line, int width) {
  using output = typename Fold::output;
  output results[panel_width];
  // The identity comes last so that it loses ties. It turns a sum of -0.0 into 0.0.
  for (int line = 0; line < width; ++line) results[line] = fold.finish(fold(states[line], fold.identity));
  scatter_block(results, static_cast<output*>(job.out), job.layout.out, first_line, width);
}

template <class Fold>
void reduce_lines(call& run, const problem& job, const schedule& plan, const Fold& fold) {
  using state = typename Fold::state;
  const lines& in = job.layout.in;
  const panels& cut = plan.cut;
  const int depth = std::bit_width(static_cast<std::uint64_t>(in.length)) + 1;
  const per_worker<state> stacks(run, plan.threads, depth * cut.width);
  state* partials = run.scratch<state>(plan.segments > 1 ? plan.segments * in.count : 0);
  if (run.sizing()) return;

  const auto reduce_segment = [&](std::int64_t panel, std::int64_t segment, int worker) {
    const std::int64_t line = cut.first_line(panel);
    const int width = cut.width_of(panel);
    const auto* items = static_cast<const typename Fold::input*>(job.in) + in.start(line);
    const std::int64_t first = segment * plan.segment_length;
    const std::int64_t end = smaller(first + plan.segment_length, in.length);
    pairwise_tree tree(fold, stacks[worker], width);
    plan.abreast ? push_rows(fold, items, in, width, first, end, tree)
                 : push_blocks(fold, items, in.item, first, end, tree);
    if (plan.segments == 1) return write_results(fold, job, tree.root(), line, width);
    std::memcpy(partials + segment * in.count + line, tree.root(), width * sizeof(state));
  };
  for_each_piece(plan.threads, cut.size() * plan.segments, plan.panels_per_task,
                 [&](std::int64_t first, std::int64_t count, int worker) {
                   for (std::int64_t part = first; part < first + count; ++part) {
                     reduce_segment(part % cut.size(), part / cut.size(), worker);
                   }
                 });

  for (std::int64_t panel = 0; plan.segments > 1 && panel < cut.size(); ++panel) {
    const std::int64_t line = cut.first_line(panel);
    const int width = cut.width_of(panel);
    pairwise_tree tree(fold, stacks[0], width);
    for (std::int64_t segment = 0; segment < plan.segments; ++segment) {
      std::memcpy(tree.leaf(), partials + segment * in.count + line, width * sizeof(state));
      tree.push();
    }
    write_results(fold, job, tree.root(), line, width);
  }
}

void solve(call& run, const problem& job) {
  if (job.segments.given()) {
    return with_segment_arrays(run, job, [&](const auto& fold, const auto* in, auto* out) {
      reduce_segments_on_cpu(run, fold, in, job.layout.in.length, job.segments, out);
    });
  }
  const lines& in = job.layout.in;
  if (in.count == 0 || in.length == 0) {
    const int bytes = size_of(job.out_type);
    for (std::int64_t line = 0; line < in.count; ++line) {
      run.zero(static_cast<std::byte*>(job.out) + job.layout.out(line) * bytes, bytes);
    }
    return;
  }
  const schedule plan = schedule_for(run, in);
  with_fold(job, [&](const auto& fold) { reduce_lines(run, job, plan, fold); });
}

}  // namespace

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Threads and vectors each take whole subtrees of the pairwise sum.",
                                  .improves_on = "reference",
                                  .run = solve};

}  // namespace lanewise::patterns::reduce
