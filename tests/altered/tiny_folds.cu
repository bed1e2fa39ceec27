// The shipped reduce and scan with tiny tiles, so that inputs which the simulator can afford reach every level.
#include <lanewise/detail/reduce.cuh>
#include <lanewise/detail/scan.cuh>

#include "patterns/reduce/problem.hpp"
#include "patterns/scan/problem.hpp"
#include "patterns/segments/reduce.cuh"
#include "patterns/segments/scan.cuh"

namespace lanewise::patterns {
namespace {

struct tiny_walk {
  static constexpr int threads = 64;
  static constexpr int items_per_step = 2;
  static constexpr int least_steps = 1;
  static constexpr int most_steps_log2 = 2;
};

struct tiny_reduce {
  static constexpr int threads = 64;
  static constexpr int bytes_per_thread = 16;
  static constexpr int results_per_lane = 1;
};

struct tiny_scan {
  static constexpr int threads = 64;
  static constexpr int blocks_per_processor = 2;
  static constexpr int registers_per_tile = 4;
  static constexpr int tiles_per_lane = 1;
};

struct tiny_segments : segments_policy {
  static constexpr int warps = 2;
  static constexpr int state_bytes_per_lane = 4;
  static constexpr int offset_rows = 1;
  static constexpr int most_ends = 64;
  static constexpr int group = 3;
};

void reduce_in_tiny_tiles(call& run, const reduce::problem& job) {
  if (job.segments.given()) {
    return reduce::with_segment_arrays(run, job, [&](const auto& fold, const auto* in, auto* out) {
      reduce_segments<tiny_segments>(run, fold, in, job.layout.in.length, job.segments, out);
    });
  }
  reduce::with_fold(job, [&]<class Fold>(const Fold& fold) {
    reduce_lines<tiny_reduce, tiny_walk>(run, fold, static_cast<const typename Fold::input*>(job.in),
                                         static_cast<typename Fold::output*>(job.out), job.layout);
  });
}

void scan_in_tiny_tiles(call& run, const scan::problem& job) {
  if (job.segments.given()) {
    return scan::with_segment_arrays(run, job, [&](const auto& fold, const auto* in, auto* out) {
      scan_segments<tiny_segments>(run, fold, in, job.layout.in.length, job.segments, out, job.exclusive);
    });
  }
  scan::with_fold(job, [&]<class Fold>(const Fold& fold) {
    scan_lines<tiny_scan, tiny_walk>(run, fold, static_cast<const typename Fold::input*>(job.in),
                                     static_cast<typename Fold::output*>(job.out), job.layout, job.exclusive);
  });
}

}  // namespace

namespace reduce::inline LANEWISE_BACKEND {
extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = reduce_in_tiny_tiles};
}

namespace scan::inline LANEWISE_BACKEND {
extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = scan_in_tiny_tiles};
}

}  // namespace lanewise::patterns
