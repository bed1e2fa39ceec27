// Many steps as passes over the grid, which go to and fro between the output and one more grid in scratch.
#pragma once

#include "patterns/stencil/problem.hpp"

namespace lanewise::patterns::stencil {

inline bool is_in_place(const problem& job) { return job.in.data == job.out.data; }

/// The fewest passes of at most `most_steps` each; in place, one more if that saves the copy that an odd number needs.
inline std::int64_t passes_for(const problem& job, int most_steps) {
  const std::int64_t fewest = (job.steps - 1) / most_steps + 1;
  return fewest + (is_in_place(job) && fewest % 2 == 1 && fewest < job.steps ? 1 : 0);
}

/// Calls `function(pass)` that many times, with the job's steps shared out evenly. A pass's `in` and `out` are apart,
/// and it must write every cell, those at the edges too. It is not called while scratch is sized, so it may take none.
template <class Function>
void for_each_pass(call& run, const problem& job, std::int64_t passes, const Function& function) {
  const int item_bytes = size_of(job.type);
  const bool copies_first = is_in_place(job) && passes % 2 == 1;
  // Rows in scratch are aligned for vectors, and long ones to cache lines.
  const std::int64_t row_bytes = job.width * item_bytes;
  const std::int64_t pitch = round_up(row_bytes, row_bytes < 512 ? 16 : 128) / item_bytes;
  grid<void> spare{nullptr, job.height * pitch, pitch};
  if (passes > 1 || copies_first) spare.data = run.scratch<std::byte>(job.depth * spare.z_stride * item_bytes);
  if (run.sizing()) return;

  problem pass = job;
  if (copies_first) {
    pass.in = {spare.data, job.height * job.width, job.width};
    const bool dense = job.in.y_stride == pass.in.y_stride && (job.depth == 1 || job.in.z_stride == pass.in.z_stride);
    const index_map places{3, {job.depth, job.height, job.width}, {job.in.z_stride, job.in.y_stride, 1}};
    run.gather(job.in.data, dense ? index_map{} : places, spare.data, job.depth * pass.in.z_stride, item_bytes);
  }
  for (std::int64_t done = 0; done < passes; ++done) {
    pass.out = (passes - done) % 2 == 1 ? job.out : spare;
    pass.steps = job.steps / passes + (done < job.steps % passes ? 1 : 0);
    function(static_cast<const problem&>(pass));
    pass.in = {pass.out.data, pass.out.z_stride, pass.out.y_stride};
  }
}

}  // namespace lanewise::patterns::stencil
