// Moves pieces of rows between the caller's arrays and dense rows of sums, with the channels of a pixel side by side.
// Item types, strides and the border along x are dealt with here and nowhere else.
#pragma once

#include <algorithm>
#include <cstring>

#include "patterns/cpu_vectors.hpp"
#include "patterns/filter/borders.hpp"
#include "patterns/filter/problem.hpp"
#include "patterns/pixels.hpp"

namespace lanewise::patterns::filter {

template <class Void>
bool has_dense_rows(const grid<Void>& items, std::int64_t channels) {
  return items.x_stride == channels && (channels == 1 || items.channel_stride == 1);
}

/// In items.
template <class Void>
std::int64_t start_of_row(const grid<Void>& items, std::int64_t batch, std::int64_t z, std::int64_t y) {
  return batch * items.batch_stride + z * items.z_stride + y * items.y_stride;
}

/// Reads pixels `first` to `end - 1` of the row that starts at item `start`. They may lie past either end of it.
template <class In, class Sum>
void load_row(const problem& job, std::int64_t start, std::int64_t first, std::int64_t end, Sum* to) {
  const In* const row = static_cast<const In*>(job.in.data) + start;
  const std::int64_t channels = job.channels;
  const std::int64_t x_stride = job.in.x_stride;
  const auto load_border = [&](std::int64_t from, std::int64_t until) {
    for (std::int64_t x = from; x < until; ++x) {
      const std::int64_t source = source_index(x, job.width, job.mode);
      for (std::int64_t channel = 0; channel < channels; ++channel) {
        to[(x - first) * channels + channel] =
            static_cast<Sum>(source < 0 ? job.fill : row[source * x_stride + channel * job.in.channel_stride]);
      }
    }
  };
  const std::int64_t left = larger<std::int64_t>(first, 0);
  const std::int64_t pixels = smaller(end, job.width) - left;
  const In* const inside = row + left * x_stride;
  Sum* const middle = to + (left - first) * channels;
  if (!has_dense_rows(job.in, channels)) {
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      const In* const from = inside + channel * job.in.channel_stride;
      for (std::int64_t x = 0; x < pixels; ++x) middle[x * channels + channel] = static_cast<Sum>(from[x * x_stride]);
    }
  } else if constexpr (std::is_same_v<In, Sum>) {
    std::memcpy(middle, inside, pixels * channels * sizeof(Sum));
  } else {
    vectorized([=] { std::copy_n(inside, pixels * channels, middle); });
  }
  load_border(first, left);
  load_border(left + pixels, end);
}

/// A copy that goes past the cache, but for the parts of lines at its ends.
template <class T>
void stream_items(const T* from, std::int64_t count, T* to) {
  constexpr int line = cache_line_bytes / sizeof(T);
  std::int64_t done = smaller<std::int64_t>((line - items_past_boundary(to, cache_line_bytes)) % line, count);
  std::copy_n(from, done, to);
  for (; done + line <= count; done += line) stream_line(to + done, from + done);
  std::copy(from + done, from + count, to + done);
}

/// Writes `pixels` results from item `start` on, and returns how many of their items were clipped.
template <class Out, class Sum>
std::int64_t store_row(const problem& job, std::int64_t start, std::int64_t pixels, const Sum* from, bool streaming) {
  Out* const to = static_cast<Out*>(job.out.data) + start;
  const std::int64_t channels = job.channels;
  const std::int64_t count = pixels * channels;
  std::int64_t clipped = 0;
  if (!has_dense_rows(job.out, channels)) {
    const std::int64_t x_stride = job.out.x_stride;
    for (std::int64_t channel = 0; channel < channels; ++channel) {
      Out* const first = to + channel * job.out.channel_stride;
      for (std::int64_t x = 0; x < pixels; ++x)
        first[x * x_stride] = to_pixel<Out>(from[x * channels + channel], clipped);
    }
  } else if constexpr (std::is_same_v<Out, Sum>) {
    if (streaming) {
      stream_items(from, count, to);
    } else {
      std::copy_n(from, count, to);
    }
  } else {
    constexpr std::int64_t piece = 1 << 30;  // So that the count fits in lanes as narrow as the sums'.
    for (std::int64_t first = 0; first < count; first += piece) {
      clipped += vectorized([=, end = smaller(first + piece, count)] {
        int in_piece = 0;
        for (std::int64_t item = first; item < end; ++item) to[item] = to_pixel<Out>(from[item], in_piece);
        return in_piece;
      });
    }
  }
  return clipped;
}

}  // namespace lanewise::patterns::filter
