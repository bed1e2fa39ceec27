// How the CPU's filters cut a problem into tiles. No cut changes a result.
#pragma once

#include <cstdlib>
#include <tuple>
#include <utility>

#include "patterns/filter/borders.hpp"
#include "patterns/filter/cpu_kernels.hpp"

namespace lanewise::patterns::filter {

/// A problem with its axes in the order that suits vectors: x is long, and dense if it can be.
class oriented {
 public:
  explicit oriented(const problem& given) : job(given), given_(given) {
    constexpr std::int64_t short_row = 24;
    const auto cost = [&](std::int64_t extent, std::int64_t in_stride, std::int64_t out_stride) {
      const std::int64_t lacking = larger<std::int64_t>(short_row - extent * job.channels, 0);
      return std::tuple(extent == 1, lacking, std::abs(in_stride) + std::abs(out_stride));
    };
    const auto along_x = cost(job.width, job.in.x_stride, job.out.x_stride);
    const auto along_y = cost(job.height, job.in.y_stride, job.out.y_stride);
    const auto along_z = cost(job.depth, job.in.z_stride, job.out.z_stride);
    if (along_z < smaller(along_x, along_y)) {
      exchange_with_x(0, job.depth, job.z, job.in.z_stride, job.out.z_stride);
    } else if (along_y < along_x) {
      exchange_with_x(1, job.height, job.y, job.in.y_stride, job.out.y_stride);
    }
  }

  double weight(int z, int y, int x) const {
    int at[] = {z, y, x};
    std::swap(at[exchanged_], at[2]);
    return given_.weight(at[0], at[1], at[2]);
  }

  problem job;  ///< Its `weights` are still in the given order.

 private:
  void exchange_with_x(int axis, std::int64_t& extent, taps& along, std::int64_t& in_stride, std::int64_t& out_stride) {
    exchanged_ = axis;
    std::swap(extent, job.width);
    std::swap(along, job.x);
    std::swap(in_stride, job.in.x_stride);
    std::swap(out_stride, job.out.x_stride);
  }

  const problem& given_;
  int exchanged_ = 2;
};

struct range {
  std::int64_t first;
  std::int64_t count;

  std::int64_t end() const { return first + count; }
};

struct tile {
  std::int64_t batch;
  range z, y, x;
};

/// One axis, in pieces of `length`.
struct cut {
  std::int64_t extent;
  std::int64_t length;

  /// Pieces as equal as can be, of about `most`.
  static cut evenly(std::int64_t extent, std::int64_t most, std::int64_t multiple = 1) {
    return {extent, smaller(extent, round_up(divide_up(extent, divide_up(extent, most)), multiple))};
  }

  std::int64_t pieces() const { return divide_up(extent, length); }

  /// Takes the piece's number off the low end of `number`.
  range take(std::int64_t& number) const {
    const std::int64_t first = number % pieces() * length;
    number /= pieces();
    return {first, smaller(length, extent - first)};
  }
};

struct tiling {
  std::int64_t batches;
  cut z, y, x;

  std::int64_t count() const { return batches * z.pieces() * y.pieces() * x.pieces(); }

  tile operator[](std::int64_t number) const {
    const range across = x.take(number);
    const range down = y.take(number);
    const range deep = z.take(number);
    return {number, deep, down, across};
  }
};

/// A tile is as wide as lets what it keeps stay in an L2 cache: a few rows, or in 3-D a few planes.
inline tiling tiles_of(const problem& job, int threads, int sum_bytes, int kernel_width) {
  constexpr std::int64_t kept_bytes = 384 << 10;
  const bool deep = job.z.count > 1;
  tiling tiles{job.batches, {job.depth, job.depth}, {job.height, job.height}, {job.width, job.width}};
  if (deep) tiles.y = cut::evenly(job.height, larger<std::int64_t>(32, 2 * std::int64_t{job.y.count}), group_rows);
  const std::int64_t kept_rows = job.z.count * (job.y.count + (deep ? tiles.y.length : 2 * group_rows));
  // If each pixel of a row has a cache line of its own, those lines must last until the next rows use the rest of them.
  const bool scattered = larger(std::abs(job.in.x_stride), std::abs(job.out.x_stride)) > 16 * job.channels;
  const std::int64_t items =
      scattered ? kernel_width * job.channels : clamped<std::int64_t>(kept_bytes / sum_bytes / kept_rows, 256, 4096);
  if (job.width * job.channels > items) {
    tiles.x = cut::evenly(job.width, divide_up(items, job.channels), job.channels > 4 ? 1 : kernel_width);
  }
  // Each cut along y or z repeats the work on a halo. That is worth it for idle threads, and less so for balance.
  const auto halve = [&](cut& axis, std::int64_t wanted, std::int64_t shortest, int multiple) {
    while (tiles.count() < wanted && axis.length >= 2 * shortest) {
      axis.length = round_up(divide_up(axis.length, 2), multiple);
    }
  };
  for (const int tiles_each : {1, 8}) {
    const std::int64_t wanted = threads == 1 ? 1 : std::int64_t{threads} * tiles_each;
    halve(tiles.z, wanted, 1 + tiles_each * (job.z.count - std::int64_t{1}), 1);
    halve(tiles.y, wanted, group_rows + tiles_each * (job.y.count - std::int64_t{1}), group_rows);
  }
  return tiles;
}

/// Where a tile keeps the rows or planes of a window that slides along one axis.
class ring {
 public:
  struct place {
    std::int64_t source;  ///< Or -1 for the fill.
    std::int64_t slot;
  };

  ring(std::int64_t extent, const taps& along, border mode, std::int64_t window)
      : extent_(extent), before_(along.before), mode_(mode), slots_(smaller(window, extent + 1)) {}

  std::int64_t slots() const { return slots_; }

  /// Of what result 0 has under its tap `index`. A window that is longer than the axis keeps each source only once.
  place operator[](std::int64_t index) const {
    const std::int64_t source = source_index(index - before_, extent_, mode_);
    return {source, slots_ > extent_ ? source + 1 : index % slots_};
  }

 private:
  std::int64_t extent_;
  int before_;
  border mode_;
  std::int64_t slots_;
};

}  // namespace lanewise::patterns::filter
