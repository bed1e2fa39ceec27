// The CPU's filters. A thread walks down a tile. It converts and pads each row once, into a ring that stays in its
// cache, and then every result is a plain sum of shifted rows: channels only make the shifts longer. A blur keeps its
// rows after their pass along x, and its planes after their pass along y, so only final results go to memory.
#include <algorithm>
#include <utility>

#include "patterns/cpu_threads.hpp"
#include "patterns/filter/cpu_kernels.hpp"
#include "patterns/filter/cpu_mover.hpp"
#include "patterns/filter/cpu_tiles.hpp"

namespace lanewise::patterns::filter {
namespace {

/// One correlation, as a kernel and the terms that it adds. Its rows are numbered plane by plane.
template <class Sum>
class pass {
 public:
  template <class Weight>
  pass(call& run, instruction_set set, int depth, int height, int width, std::int64_t shift, const Weight& weight)
      : kernel_(row_kernel_for<Sum>(set, height > 1)), rows_(std::int64_t{height} + kernel_.rows - 1) {
    first_ = end_ = run.scratch<term<Sum>>(depth * rows_ * width);
    if (run.sizing()) return;
    for (std::int64_t row = 0; row < depth * rows_; ++row) {
      for (int x = 0; x < width; ++x) {
        term<Sum> made{row, x * shift, 0, {}};
        for (int user = 0; user < kernel_.rows; ++user) {
          const std::int64_t y = row % rows_ - user;
          const double given = y >= 0 && y < height ? weight(static_cast<int>(row / rows_), static_cast<int>(y), x) : 0;
          made.weights[user] = static_cast<Sum>(given);
          if (given != 0) made.users |= 1U << user;
        }
        if (made.users != 0) *end_++ = made;
      }
    }
  }

  int result_rows() const { return kernel_.rows; }
  std::int64_t rows_in_plane() const { return rows_; }

  void operator()(const Sum* const* rows, Sum* results, std::int64_t pitch, std::int64_t count,
                  const upcoming& next = {}) const {
    const row_sums<Sum> job{first_, end_, rows, results, pitch, count, next};
    kernel_.add(&job);
  }

 private:
  row_kernel<Sum> kernel_;
  std::int64_t rows_;
  term<Sum>* first_;
  term<Sum>* end_;
};

/// What a thread keeps from one result to the next: blocks of sums, each tagged with what it holds.
template <class Sum>
class shelves {
 public:
  shelves(call& run, int threads, std::int64_t slots, std::int64_t pitch)
      : slots_(slots), pitch_(pitch), sums_(run, threads, slots * pitch), tags_(run, threads, slots) {}

  void clear(int worker) const { std::fill_n(tags_[worker], slots_, nothing); }

  /// Calls `make(sums)` unless the slot has this tag already.
  template <class Make>
  const Sum* get(int worker, std::int64_t slot, std::int64_t tag, const Make& make) const {
    Sum* const sums = sums_[worker] + slot * pitch_;
    if (std::exchange(tags_[worker][slot], tag) != tag) make(sums);
    return sums;
  }

 private:
  static constexpr std::int64_t nothing = -2;

  std::int64_t slots_;
  std::int64_t pitch_;
  per_worker<Sum> sums_;
  per_worker<std::int64_t> tags_;
};

template <class Sum>
void correlate(call& run, const oriented& turned, instruction_set set) {
  const problem& job = turned.job;
  const mover<Sum> move(run, job, set);
  const pass<Sum> all(run, set, job.z.count, job.y.count, job.x.count, job.channels,
                      [&](int z, int y, int x) { return turned.weight(z, y, x); });
  const int group = all.result_rows();
  const std::int64_t window = all.rows_in_plane();
  const ring planes(job.depth, job.z, job.mode, job.z.count);
  // In 3-D the next plane of results needs these rows again.
  const ring rows(job.height, job.y, job.mode, window + (job.z.count > 1 ? move.tiles.y.length : 0));
  const shelves<Sum> kept(run, move.threads, planes.slots() * rows.slots(), move.padded_pitch);
  const per_worker<const Sum*> sources(run, move.threads, job.z.count * window);
  const per_worker<Sum> results(run, move.threads, group * move.pitch);
  if (run.sizing()) return;

  move.for_each_tile([&](const tile& part, int worker) {
    std::int64_t clipped = 0;
    kept.clear(worker);
    for (std::int64_t z = part.z.first; z < part.z.end(); ++z) {
      for (std::int64_t y = part.y.first; y < part.y.end(); y += group) {
        const Sum** source = sources[worker];
        ring::place plane{};
        for (int in_z = 0; in_z < job.z.count; ++in_z) {
          plane = planes[z + in_z];
          for (std::int64_t in_y = 0; in_y < window; ++in_y) {
            const ring::place row = rows[y + in_y];
            const std::int64_t tag = plane.source < 0 || row.source < 0 ? -1 : plane.source * job.height + row.source;
            *source++ = kept.get(worker, plane.slot * rows.slots() + row.slot, tag,
                                 [&](Sum* to) { move.load(part, plane.source, row.source, to); });
          }
        }
        const upcoming next = move.rows_at(part, plane.source, y + window - job.y.before, group);
        all(sources[worker], results[worker], move.pitch, move.items(part), next);
        clipped += move.store(part, z, y, group, results[worker]);
      }
    }
    return clipped;
  });
}

template <class Sum>
void blur(call& run, const problem& job, instruction_set set) {
  const mover<Sum> move(run, job, set);
  const pass<Sum> along_x(run, set, 1, 1, job.x.count, job.channels, [&](int, int, int x) { return job.x.factors[x]; });
  const pass<Sum> along_y(run, set, 1, job.y.count, 1, 0, [&](int, int y, int) { return job.y.factors[y]; });
  const pass<Sum> along_z(run, set, job.z.count, 1, 1, 0, [&](int z, int, int) { return job.z.factors[z]; });
  const int group = along_y.result_rows();
  const std::int64_t window = along_y.rows_in_plane();
  const std::int64_t pitch = move.pitch;
  const bool deep = job.z.count > 1;
  const ring rows(job.height, job.y, job.mode, window);
  const ring planes(job.depth, job.z, job.mode, job.z.count);
  const shelves<Sum> kept_rows(run, move.threads, rows.slots(), pitch);
  const shelves<Sum> kept_planes(run, move.threads, deep ? planes.slots() : 0,
                                 round_up(move.tiles.y.length, group) * pitch);
  const per_worker<const Sum*> sources(run, move.threads, window + job.z.count);
  const per_worker<Sum> padded(run, move.threads, move.padded_pitch);
  const per_worker<Sum> results(run, move.threads, group * pitch);
  if (run.sizing()) return;

  move.for_each_tile([&](const tile& part, int worker) {
    const std::int64_t items = move.items(part);
    const auto blur_group = [&](std::int64_t z, std::int64_t y, Sum* to) {
      if (y == part.y.first) kept_rows.clear(worker);
      for (std::int64_t in_y = 0; in_y < window; ++in_y) {
        const ring::place row = rows[y + in_y];
        sources[worker][in_y] = kept_rows.get(worker, row.slot, row.source, [&](Sum* blurred) {
          Sum* const loaded = padded[worker];
          move.load(part, z, row.source, loaded);
          along_x(&loaded, blurred, pitch, items, move.rows_at(part, z, row.source + 1, 1));
        });
      }
      along_y(sources[worker], to, pitch, items);
    };

    std::int64_t clipped = 0;
    kept_planes.clear(worker);
    for (std::int64_t z = part.z.first; z < part.z.end(); ++z) {
      if (!deep) {
        for (std::int64_t y = part.y.first; y < part.y.end(); y += group) {
          blur_group(z, y, results[worker]);
          clipped += move.store(part, z, y, group, results[worker]);
        }
        continue;
      }
      const Sum** const column = sources[worker] + window;
      for (int in_z = 0; in_z < job.z.count; ++in_z) {
        const ring::place plane = planes[z + in_z];
        column[in_z] = kept_planes.get(worker, plane.slot, plane.source, [&](Sum* to) {
          for (std::int64_t y = 0; y < part.y.count; y += group)
            blur_group(plane.source, part.y.first + y, to + y * pitch);
        });
      }
      for (std::int64_t y = part.y.first; y < part.y.end(); ++y) {
        along_z(column, results[worker], pitch, items);
        clipped += move.store(part, z, y, 1, results[worker]);
        for (int in_z = 0; in_z < job.z.count; ++in_z) column[in_z] += pitch;
      }
    }
    return clipped;
  });
}

void solve(call& run, const problem& job) { solve_with(best_instruction_set(), run, job); }

}  // namespace

void solve_with(instruction_set set, call& run, const problem& job) {
  const oriented turned(job);
  with_sum_type(job.in.type, job.out.type, [&]<class Sum>(Sum) {
    if (job.separable()) return blur<Sum>(run, turned.job, set);
    correlate<Sum>(run, turned, set);
  });
}

extern const variant<problem> cpu{
    .name = "tuned",
    .idea = "Padded rows stay in the cache, and a patch of sums stays in vector registers.",
    .improves_on = "reference",
    .run = solve};

}  // namespace lanewise::patterns::filter
