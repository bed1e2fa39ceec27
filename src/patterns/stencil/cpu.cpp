// The tuned CPU stencil. A thread takes a tile and marches through it along z, as sweep.hpp names the axes. Several
// steps follow one another, each a radius behind the one before, and hand their planes on in rings that stay in the
// cache. The earlier steps make the tile's halo too, so tiles need nothing from each other.
#include <algorithm>

#include "patterns/cpu_threads.hpp"
#include "patterns/cpu_vectors.hpp"
#include "patterns/stencil/cpu_kernels.hpp"
#include "patterns/stencil/passes.hpp"
#include "patterns/stencil/sweep.hpp"

namespace lanewise::patterns::stencil {
namespace {

constexpr int longest_row_bytes = 4096;
constexpr int ring_bytes = 768 << 10;  // For all of a thread's rings.
constexpr int most_fused = 8;

/// Past these, the halos cost more than the trips to memory that are saved.
int steps_worth_fusing(const problem& job) {
  if (job.dimensions == 3) return 4 / job.radius;
  return job.radius == 1 ? most_fused : most_fused / 2;
}

struct range {
  std::int64_t begin, end;

  std::int64_t size() const { return end - begin; }
  bool has(std::int64_t index) const { return index >= begin && index < end; }
};

/// An axis of the grid, cut into tiles.
struct axis {
  std::int64_t extent;
  int radius;
  std::int64_t side = 1;

  std::int64_t tiles() const { return divide_up(extent, side); }
  range changing() const { return {radius, extent - radius}; }

  /// Into equal tiles of about `longest` at most.
  void cut(std::int64_t longest, int multiple = 1) {
    side = round_up(divide_up(extent, divide_up(extent, longest)), multiple);
  }

  /// What a step must make of a tile when that many steps follow it.
  range needed(std::int64_t tile, int later_steps) const {
    const int halo = later_steps * radius;
    return {larger<std::int64_t>(tile * side - halo, 0), smaller((tile + 1) * side + halo, extent)};
  }
};

/// The cells from some corner on, in the grid or in a ring.
template <class T>
struct window {
  T* data;
  std::int64_t y_stride;
  std::int64_t first_y = 0, first_x = 0;

  T* at(std::int64_t y, std::int64_t x) const { return data + ((y - first_y) * y_stride + x - first_x); }
};

/// One step's share of one plane of a tile.
template <class T>
struct plane_job {
  const window<const T>* from;  ///< The planes within the radius.
  window<T> to;
  bool changes;
  range rows, columns;
  T* staging;              ///< If there is one, each row is made there and then streamed.
  window<const T> coming;  ///< The input's next plane. The steps take turns to fetch its rows while they compute.
  int step, steps;
};

template <class T>
void stream_row(const T* from, T* to, std::int64_t count) {
  constexpr int line = cache_line_bytes / sizeof(T);
  std::int64_t done = smaller<std::int64_t>((line - items_past_boundary(to, cache_line_bytes)) % line, count);
  std::copy_n(from, done, to);
  for (; done + line <= count; done += line) stream_line(to + done, from + done);
  std::copy(from + done, from + count, to + done);
}

template <class T>
class marcher {
 public:
  marcher(instruction_set set, const call& run, const problem& job)
      : kernel_(row_kernel_for<T>(set, job)),
        solid_(job.dimensions == 3),
        z_{solid_ ? job.depth : job.height, job.radius},
        y_{solid_ ? job.height : 1, solid_ ? job.radius : 0},
        x_{job.width, job.radius},
        most_steps_(static_cast<int>(smaller<std::int64_t>(job.steps, steps_worth_fusing(job)))),
        threads_(threads_for(run, job.depth * job.height * job.width * most_steps_)),
        streams_(worth_streaming(run, job.depth * job.height * job.width * sizeof(T))) {
    for (int k = 0; k <= job.radius; ++k) weights_[k] = static_cast<T>(job.weights[k]);
    const int halo = most_steps_ * job.radius;
    x_.cut(longest_row_bytes / sizeof(T), line);
    // An odd number of cache lines spreads the rows over the cache's sets.
    pitch_ = (divide_up(x_.side + 2 * margin(), line) | 1) * line;
    const std::int64_t rows_in_cache = ring_bytes / (most_steps_ * slots() * pitch_ * sizeof(T));
    y_.cut(std::clamp<std::int64_t>(rows_in_cache - halo, 4 * halo, 128));
    plane_items_ = smaller(y_.side + 2 * halo, y_.extent) * pitch_;
    const std::int64_t layers = threads_ == 1 ? 1 : divide_up<std::int64_t>(4 * threads_, y_.tiles() * x_.tiles());
    z_.cut(larger<std::int64_t>(divide_up(z_.extent, layers), 4 * halo));
  }

  void solve(call& run, const problem& job) const {
    const per_worker<T> rings(run, threads_, (most_steps_ - 1) * slots() * plane_items_ + pitch_);
    for_each_pass(run, job, passes_for(job, most_steps_), [&](const problem& pass) {
      for_each_task(threads_, z_.tiles() * y_.tiles() * x_.tiles(),
                    [&](std::int64_t tile, int worker) { march(pass, tile, rings[worker]); });
    });
  }

 private:
  static constexpr int line = cache_line_bytes / sizeof(T);

  int slots() const { return 2 * z_.radius + 1; }
  int margin() const { return round_up((most_steps_ - 1) * x_.radius, line); }

  /// `scratch` has one row, and then a ring for each step but the last.
  void march(const problem& pass, std::int64_t tile, T* scratch) const {
    const auto in = cells<const T>::of(pass.in, pass.dimensions);
    const auto out = cells<T>::of(pass.out, pass.dimensions);
    const auto last = static_cast<int>(pass.steps) - 1;
    const std::int64_t across = tile % x_.tiles();
    const std::int64_t down = tile / x_.tiles() % y_.tiles();
    const std::int64_t deep = tile / x_.tiles() / y_.tiles();
    const int radius = z_.radius;

    // What each step has made lately, with the newest plane last. The input comes first.
    window<const T> recent[most_fused][2 * largest_radius + 1] = {};
    const auto push = [&](int level, const window<const T>& plane) {
      for (int k = 0; k < 2 * radius; ++k) recent[level][k] = recent[level][k + 1];
      recent[level][2 * radius] = plane;
    };
    window<T> ring{nullptr, pitch_, y_.needed(down, last).begin, across * x_.side - margin()};
    const range read = z_.needed(deep, last + 1);
    int slot = 0;
    for (std::int64_t front = read.begin; front < z_.needed(deep, 0).end + (last + 1) * radius; ++front) {
      push(0, {&in(smaller(front, read.end - 1), 0, 0), in.y_stride});
      slot = slot == 2 * radius ? 0 : slot + 1;
      for (int step = 0; step <= last; ++step) {
        const std::int64_t z = front - (step + 1) * radius;
        if (step < last) {
          ring.data = scratch + pitch_ + (step * slots() + slot) * plane_items_;
          push(step + 1, {ring.data, pitch_, ring.first_y, ring.first_x});
        }
        if (!z_.needed(deep, last - step).has(z)) continue;
        make_plane({.from = recent[step],
                    .to = step < last ? ring : window<T>{&out(z, 0, 0), out.y_stride},
                    .changes = z_.changing().has(z),
                    .rows = y_.needed(down, last - step),
                    .columns = x_.needed(across, last - step),
                    .staging = step == last && streams_ ? scratch : nullptr,
                    .coming = {&in(smaller(front + 1, read.end - 1), 0, 0), in.y_stride},
                    .step = step,
                    .steps = last + 1});
      }
    }
    if (streams_) finish_streaming();
  }

  void make_plane(const plane_job<T>& plane) const {
    const auto& [from, to, changes, rows, columns, staging, coming, step, steps] = plane;
    const int radius = z_.radius;
    const std::int64_t left = clamped<std::int64_t>(x_.changing().begin - columns.begin, 0, columns.size());
    const std::int64_t right = clamped<std::int64_t>(x_.changing().end - columns.begin, left, columns.size());
    for (std::int64_t y = rows.begin; y < rows.end; ++y) {
      const T* const old = from[radius].at(y, columns.begin);
      T* const row = staging != nullptr ? staging : to.at(y, columns.begin);
      if (changes && y_.changing().has(y)) {
        const T* slices[2 * largest_radius + 1];
        for (int k = 0; k <= 2 * radius; ++k) slices[k] = from[k].at(y, columns.begin + left);
        const bool fetches = y % steps == step;
        kernel_(weights_, slices, from[radius].y_stride, row + left, static_cast<int>(right - left),
                fetches ? coming.at(y, columns.begin + left) : old);
        for (std::int64_t x = 0; x < left; ++x) row[x] = old[x];
        for (std::int64_t x = right; x < columns.size(); ++x) row[x] = old[x];
      } else {
        std::copy_n(old, columns.size(), row);
      }
      if (staging != nullptr) stream_row(row, to.at(y, columns.begin), columns.size());
    }
  }

  row_kernel<T> kernel_;
  bool solid_;
  axis z_, y_, x_;
  int most_steps_;
  int threads_;
  bool streams_;
  T weights_[largest_radius + 1] = {};
  std::int64_t pitch_ = 0;
  std::int64_t plane_items_ = 0;
};

}  // namespace

void solve_with(instruction_set set, call& run, const problem& job) {
  if (job.type == dtype::f32) return marcher<float>(set, run, job).solve(run, job);
  marcher<double>(set, run, job).solve(run, job);
}

extern const variant<problem> cpu{
    .name = "tuned",
    .idea = "Threads march through tiles with vector instructions, several steps at a time in the cache.",
    .improves_on = "reference",
    .run = [](call& run, const problem& job) { solve_with(best_instruction_set(), run, job); }};

}  // namespace lanewise::patterns::stencil
