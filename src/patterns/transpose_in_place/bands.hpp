// A rectangular transpose in place, for the CPU and the GPU. A tall matrix takes three steps, and a wide one undoes
// them from last to first.
//
//   1. Cut it into bands of whole rows, and transpose each band. A column of a band is now a run, in one piece.
//   2. Permute the runs, so that those of each column follow one another.
//   3. If the bands left some rows over, spread the result out to make room for them, and transpose them into the gaps.
//
// Each step reads and writes the matrix once, in long stretches. Steps 1 and 3 need no second copy because they roll:
// the first part goes to scratch, and every other part to where the one before it was. That rotates the matrix, which
// step 2 makes up for at no cost.
#pragma once

#include <initializer_list>

#include "patterns/transpose_in_place/problem.hpp"
#include "patterns/transpose_in_place/runs.hpp"

namespace lanewise::patterns::transpose_in_place {

struct band_policy {
  static constexpr int scratch_share = 22;               ///< Scratch is this fraction of the array,
  static constexpr int least_scratch_bytes = 255 << 10;  ///< or this much.
  static constexpr int least_run_bytes = 256;
  static constexpr int most_run_bytes = 4096;
  static constexpr int most_aliased_bytes = transpose::most_aliased_bytes;  ///< So much is transposed on chip.
};

/// The rows in a band: a divisor of the long side if there is a good one, since that saves step 3.
template <class Policy>
std::int64_t choose_band(std::int64_t long_side, std::int64_t short_side, int item_bytes, std::int64_t scratch_bytes) {
  const std::int64_t row_bytes = short_side * item_bytes;
  std::int64_t most = smaller<std::int64_t>(scratch_bytes / row_bytes, Policy::most_run_bytes / item_bytes);
  const std::int64_t on_chip = Policy::most_aliased_bytes / row_bytes;
  if (on_chip * item_bytes >= 2 * Policy::least_run_bytes) most = smaller(most, on_chip);

  const auto rows_for = [&](int alignment) { return alignment / transpose::alignment_of(item_bytes, alignment); };
  for (const int alignment : {128, 32, 16}) {
    const int unit = rows_for(alignment);
    if (long_side % unit != 0) continue;
    for (std::int64_t band = most / unit * unit; band * item_bytes >= Policy::least_run_bytes; band -= unit) {
      if (long_side % band == 0) return band;
    }
  }
  most = larger<std::int64_t>(smaller(most, scratch_bytes / 2 / row_bytes), 1);  // The rows left over take scratch too.
  for (const int alignment : {128, 32, 16}) {
    if (most >= rows_for(alignment)) return most / rows_for(alignment) * rows_for(alignment);
  }
  return most;
}

/// `Device` has `transpose(transpose::problem)`, `copy(from, to, bytes)`, `move(run_copy)` and
/// `permute(run_permutation)`. The matrix is larger than `scratch_bytes`, which is at least two short rows.
template <class Policy, class Device>
class banded_transpose {
 public:
  banded_transpose(const Device& device, const problem& job, std::int64_t scratch_bytes)
      : device_(device),
        tall_(job.rows > job.columns),
        item_bytes_(job.item_bytes),
        long_side_(larger(job.rows, job.columns)),
        short_side_(smaller(job.rows, job.columns)),
        band_(choose_band<Policy>(long_side_, short_side_, item_bytes_, scratch_bytes)),
        bands_(long_side_ / band_),
        left_over_(long_side_ % band_),
        run_bytes_(static_cast<int>(band_ * item_bytes_)),
        band_bytes_(short_side_ * run_bytes_),
        left_over_bytes_(left_over_ * short_side_ * item_bytes_),
        rolled_bands_(band_bytes_ <= Policy::most_aliased_bytes ? 0 : scratch_bytes / band_bytes_),
        rolled_runs_(left_over_ == 0 ? 0 : (scratch_bytes - left_over_bytes_) / run_bytes_) {}

  /// What step 2 needs, which in a small matrix can be more than the other steps were given.
  std::int64_t saved_bytes() const { return divide_up(bands_ * short_side_, run_permutation::group) * run_bytes_; }

  void operator()(std::byte* matrix, std::byte* scratch) const {
    const std::int64_t band_rotation = rolled_bands_ * short_side_;
    if (tall_) {
      transpose_bands(matrix, scratch);
      device_.permute({matrix, scratch, run_bytes_, short_side_, bands_, band_rotation, rolled_runs_});
      if (left_over_ > 0) insert_left_over(matrix, scratch);
    } else {
      if (left_over_ > 0) extract_left_over(matrix, scratch);
      device_.permute({matrix, scratch, run_bytes_, bands_, short_side_, rolled_runs_, band_rotation});
      transpose_bands(matrix, scratch);
    }
  }

 private:
  /// Calls `move(first, count, place)` for parts of `step` units, where `place` is one step before the part's own.
  /// For the first part that wraps around to the end, by way of scratch. `back` says that the parts move to those
  /// places, and otherwise they come from there.
  template <class Move>
  void roll(std::byte* matrix, std::byte* scratch, std::int64_t units, std::int64_t unit_bytes, std::int64_t step,
            bool back, Move move) const {
    std::byte* const wrapped = matrix + (units - step) * unit_bytes;
    if (!back) device_.copy(wrapped, scratch, step * unit_bytes);
    const std::int64_t parts = divide_up(units, step);
    for (std::int64_t part = 0; part < parts; ++part) {
      const std::int64_t first = (back ? part : parts - 1 - part) * step;
      move(first, smaller(step, units - first), first == 0 ? scratch : matrix + (first - step) * unit_bytes);
    }
    if (back) device_.copy(scratch, wrapped, step * unit_bytes);
  }

  void transpose_bands(std::byte* matrix, std::byte* scratch) const {
    const auto move = [&](std::int64_t first, std::int64_t count, std::byte* place) {
      std::byte* const own = matrix + first * band_bytes_;
      device_.transpose(tall_ ? transpose::problem::dense(own, place, item_bytes_, count, band_, short_side_)
                              : transpose::problem::dense(place, own, item_bytes_, count, short_side_, band_));
    };
    if (rolled_bands_ == 0) return move(0, bands_, matrix);
    roll(matrix, scratch, bands_, band_bytes_, rolled_bands_, tall_, move);
  }

  /// Opens the gaps of a tall matrix's result, or closes those of a wide matrix.
  void roll_runs(std::byte* matrix, std::byte* scratch) const {
    roll(matrix, scratch, bands_ * short_side_, run_bytes_, rolled_runs_, !tall_,
         [&](std::int64_t first, std::int64_t count, std::byte* place) {
           device_.move({place, matrix, long_side_ * item_bytes_, bands_, first, count, run_bytes_, tall_});
         });
  }

  void insert_left_over(std::byte* matrix, std::byte* scratch) const {
    std::byte* const held = scratch + rolled_runs_ * run_bytes_;
    device_.copy(matrix + bands_ * band_bytes_, held, left_over_bytes_);
    roll_runs(matrix, scratch);
    auto to_gaps =
        transpose::problem::dense(held, matrix + bands_ * run_bytes_, item_bytes_, 1, left_over_, short_side_);
    to_gaps.out.row_stride = long_side_ * item_bytes_;
    device_.transpose(to_gaps);
  }

  void extract_left_over(std::byte* matrix, std::byte* scratch) const {
    std::byte* const held = scratch + rolled_runs_ * run_bytes_;
    auto from_gaps =
        transpose::problem::dense(matrix + bands_ * run_bytes_, held, item_bytes_, 1, short_side_, left_over_);
    from_gaps.in.row_stride = long_side_ * item_bytes_;
    device_.transpose(from_gaps);
    roll_runs(matrix, scratch);
    device_.copy(held, matrix + bands_ * band_bytes_, left_over_bytes_);
  }

  const Device& device_;
  bool tall_;
  int item_bytes_;
  std::int64_t long_side_;
  std::int64_t short_side_;
  std::int64_t band_;
  std::int64_t bands_;
  std::int64_t left_over_;
  int run_bytes_;
  std::int64_t band_bytes_;
  std::int64_t left_over_bytes_;
  std::int64_t rolled_bands_;  ///< Zero where each band is transposed on chip.
  std::int64_t rolled_runs_;
};

template <class Policy, class Device>
void transpose_rectangles(call& run, const Device& device, const problem& job) {
  std::byte* const data = job.items.data;
  const std::int64_t bytes = job.matrix_bytes();
  const auto transpose_from = [&](const std::byte* from, std::byte* to, std::int64_t count) {
    device.transpose(transpose::problem::dense(from, to, job.item_bytes, count, job.rows, job.columns));
  };
  if (bytes <= Policy::most_aliased_bytes) return transpose_from(data, data, job.batches);

  const std::int64_t least =
      larger<std::int64_t>(Policy::least_scratch_bytes, 2 * smaller(job.rows, job.columns) * job.item_bytes);
  const std::int64_t scratch_bytes = larger(job.batches * bytes / Policy::scratch_share, least);
  if (bytes <= scratch_bytes) {
    const std::int64_t at_once = smaller(scratch_bytes / bytes, job.batches);
    auto* const scratch = run.scratch<std::byte>(at_once * bytes);
    if (run.sizing()) return;
    for (std::int64_t first = 0; first < job.batches; first += at_once) {
      const std::int64_t count = smaller(at_once, job.batches - first);
      device.copy(data + first * bytes, scratch, count * bytes);
      transpose_from(scratch, data + first * bytes, count);
    }
    return;
  }

  const banded_transpose<Policy, Device> transpose_one(device, job, scratch_bytes);
  auto* const scratch = run.scratch<std::byte>(larger(scratch_bytes, transpose_one.saved_bytes()));
  if (run.sizing()) return;
  for (std::int64_t matrix = 0; matrix < job.batches; ++matrix) transpose_one(data + matrix * bytes, scratch);
}

}  // namespace lanewise::patterns::transpose_in_place
