// Each thread writes one aligned pack of results: 16 pixels of u8, from 48 bytes of RGB. It loads the aligned packs
// that cover those bytes and shifts them into place, so neither array need be aligned. A warp's loads are strided, but
// between them they use every byte that they bring to L1. Other types and strides take a few single pixels a thread.
#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/warp.cuh>

#include "patterns/grayscale/problem.hpp"

namespace lanewise::patterns::grayscale::inline LANEWISE_BACKEND {
namespace {

constexpr int threads = 256;
constexpr int pixels_per_thread = 4;

/// Every lane of the warp must call it.
template <class Out>
__device__ void add_clipped(const problem& job, unsigned clipped) {
  if (std::is_floating_point_v<Out> || job.clipped == nullptr) return;
  const unsigned total = warp_sum(clipped);
  if (total > 0 && lane_index() == 0) atomicAdd(job.clipped, static_cast<unsigned long long>(total));
}

template <int Dropped, int Count>
__device__ void drop_words(unsigned (&words)[Count]) {
#pragma unroll
  for (int word = 0; word + Dropped < Count; ++word) words[word] = words[word + Dropped];
}

/// `Count` items from any address, read as the widest aligned packs that divide them. That may read up to a pack's
/// items on either side.
template <class T, int Count>
struct window {
  static constexpr int bytes = Count * sizeof(T);
  static constexpr int pack_words = (bytes % 16 == 0 ? 16 : bytes % 8 == 0 ? 8 : 4) / 4;
  static constexpr int words = bytes / 4;
  using part = pack<unsigned, pack_words>;

  __device__ static int bytes_past_boundary(const T* items) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(items) % part::bytes);
  }

  /// Whether all that it reads lies within that many items before `items` and from there on.
  __device__ static bool stays_within(const T* items, std::int64_t before, std::int64_t after) {
    const int lead = bytes_past_boundary(items) / static_cast<int>(sizeof(T));
    return lead <= before && Count + (lead > 0 ? static_cast<int>(part::bytes / sizeof(T)) - lead : 0) <= after;
  }

  __device__ static unpacked<unsigned, words> load(const T* items) {
    const int shift = bytes_past_boundary(items);
    const auto* aligned = reinterpret_cast<const unsigned*>(reinterpret_cast<const char*>(items) - shift);
    unsigned held[words + pack_words] = {};
#pragma unroll
    for (int word = 0; word <= words; word += pack_words) {
      if (word == words && shift == 0) continue;
      const auto loaded = part::load(aligned + word).unpack();
#pragma unroll
      for (int index = 0; index < pack_words; ++index) held[word + index] = loaded.items[index];
    }
    // Registers cannot be indexed, so whole words move by each bit of the shift in turn.
    if (shift & 8) drop_words<2>(held);
    if (shift & 4) drop_words<1>(held);
    unpacked<unsigned, words> moved;
    const int bits = sizeof(T) < 4 ? shift % 4 * 8 : 0;
#pragma unroll
    for (int word = 0; word < words; ++word)
      moved.items[word] = static_cast<unsigned>((std::uint64_t{held[word + 1]} << 32 | held[word]) >> bits);
    return moved;
  }
};

/// An item of `words`, as a float. One instruction puts an integer under the exponent of 2^23, and an addition takes
/// that away: several times faster than masks and a conversion.
template <class T>
__device__ float float_at(const unsigned* words, int index) {
  const unsigned word = words[index * sizeof(T) / 4];
  if constexpr (std::is_floating_point_v<T>) return bit_copy<float>(word);
  const int byte = index * sizeof(T) % 4;
  return bit_copy<float>(__byte_perm(word, 0x4b000000U, sizeof(T) == 1 ? 0x7440 + byte : 0x7410 + 0x11 * byte)) -
         0x1p23F;
}

/// `to_pixel` of each sum, as one pack.
template <class Out, int Count>
__device__ pack<Out> to_pixels(const float (&sums)[Count], unsigned& clipped) {
  if constexpr (std::is_floating_point_v<Out>) {
    return bit_copy<pack<Out>>(sums);
  } else {
    unsigned levels[Count];
    quick_rounding<Out> rounded;
#pragma unroll
    for (int index = 0; index < Count; ++index) levels[index] = rounded(sums[index]);
    if (!rounded.all_fitted()) {
#pragma unroll
      for (int index = 0; index < Count; ++index) levels[index] = to_pixel<Out>(sums[index], clipped);
    }
    const auto half_word = [&](int index) {
      return sizeof(Out) == 2 ? levels[index] : __byte_perm(levels[2 * index], levels[2 * index + 1], 0x40);
    };
    const auto word = [&](int index) { return __byte_perm(half_word(2 * index), half_word(2 * index + 1), 0x5410); };
    return {{word(0), word(1), word(2), word(3)}};
  }
}

/// The pixels whose results fill one pack.
template <class In, class Out, class Layout>
struct group {
  static constexpr int pixels = pack<Out>::count / Layout::results;
  static constexpr bool planar = Layout::step == 1;
  using reader = window<In, pixels * Layout::step>;

  /// Whether the group that starts at this column can go as packs, and touch nothing outside its row.
  __device__ static bool is_whole(const problem& job, const In* red, const Out* grey, std::int64_t column) {
    const int last_pixel_items = planar ? 1 : Layout::keeps_alpha ? 4 : 3;
    const std::int64_t after = (job.columns - 1 - column) * Layout::step + last_pixel_items;
    bool whole = pack<Out>::aligned(grey);
#pragma unroll
    for (int plane = 0; plane < (planar ? 3 : 1); ++plane)
      whole = whole && reader::stays_within(red + plane * job.channel_stride, column * Layout::step, after);
    return whole;
  }

  /// Returns how many results were clipped.
  __device__ static unsigned convert(const problem& job, const mixer<float>& mix, const In* red, Out* grey) {
    unpacked<unsigned, reader::words> planes[planar ? 3 : 1];
#pragma unroll
    for (int plane = 0; plane < (planar ? 3 : 1); ++plane)
      planes[plane] = reader::load(red + plane * job.channel_stride);
    float sums[pack<Out>::count];
#pragma unroll
    for (int pixel = 0; pixel < pixels; ++pixel) {
      const auto channel = [&](int index) {
        return float_at<In>(planes[planar ? index : 0].items, planar ? pixel : pixel * Layout::step + index);
      };
      sums[pixel * Layout::results] = mix(channel(0), channel(1), channel(2));
      if constexpr (Layout::keeps_alpha) sums[pixel * 2 + 1] = channel(3);
    }
    unsigned clipped = 0;
    to_pixels<Out>(sums, clipped).store(grey);
    return clipped;
  }
};

/// Groups are numbered row after row.
struct rows {
  std::int64_t count;
  std::int64_t groups_in_each;
  index_map in;  ///< From a row's number to its first pixel.
  index_map out;
};

index_map row_starts(index_map pixels, std::int64_t columns) {
  const int last = pixels.rank - 1;
  pixels.extents[last] /= columns;
  pixels.strides[last] *= columns;
  if (last > 0 && pixels.extents[last] == 1) --pixels.rank;
  return pixels;
}

template <class In, class Out, class Layout>
__global__ void __launch_bounds__(threads) convert_groups(const problem job, const mixer<float> mix, const rows all) {
  using mine = group<In, Out, Layout>;
  std::int64_t index = std::int64_t{blockIdx.x} * threads + threadIdx.x;
  const auto* in = static_cast<const In*>(job.in.first);
  auto* out = static_cast<Out*>(job.out.first);
  std::int64_t in_row = 0, out_row = 0;
  if (all.count > 1) {
    const std::int64_t row = smaller(index / all.groups_in_each, all.count - 1);  // Spare threads are past its end.
    index -= row * all.groups_in_each;
    in_row = all.in(row);
    out_row = all.out(row);
  }
  // Groups start on the output's boundaries, so the first may start before the row.
  const int lead = reinterpret_cast<std::uintptr_t>(out + out_row) % pack_bytes / (sizeof(Out) * Layout::results);
  const std::int64_t column = index * mine::pixels - lead;
  const In* red = in + in_row + column * Layout::step;
  Out* grey = out + out_row + column * Layout::results;
  const bool whole = mine::is_whole(job, red, grey, column);
  unsigned clipped = whole ? mine::convert(job, mix, red, grey) : 0;

  // The warp takes each group at a row's end together, a lane to a pixel.
  for (unsigned ends = __ballot_sync(all_lanes, !whole && column < job.columns); ends != 0; ends &= ends - 1) {
    const int owner = __ffs(ends) - 1;
    const std::int64_t pixel = shuffle_from(column, owner) + lane_index();
    const In* row_in = in + shuffle_from(in_row, owner);
    Out* row_out = out + shuffle_from(out_row, owner);
    if (lane_index() < mine::pixels && pixel >= 0 && pixel < job.columns)
      clipped += job.convert(row_in + pixel * Layout::step, row_out + pixel * Layout::results);
  }
  add_clipped<Out>(job, clipped);
}

template <class In, class Out>
__global__ void __launch_bounds__(threads) convert_pixels(const problem job) {
  const std::int64_t first = std::int64_t{blockIdx.x} * threads * pixels_per_thread + threadIdx.x;
  unsigned clipped = 0;
#pragma unroll 1
  for (int round = 0; round < pixels_per_thread; ++round) {
    const std::int64_t pixel = first + round * threads;
    if (pixel >= job.size) break;
    clipped += job.convert(static_cast<const In*>(job.in.first) + job.in.place(pixel),
                           static_cast<Out*>(job.out.first) + job.out.place(pixel));
  }
  add_clipped<Out>(job, clipped);
}

/// Returns false if the rows do not suit groups.
template <class In, class Out>
bool try_groups(call& run, const problem& job) {
  const bool splits_pairs =
      job.keeps_alpha() && reinterpret_cast<std::uintptr_t>(job.out.first) % (2 * sizeof(Out)) != 0;
  if (job.columns < 4 * pack<Out>::count || splits_pairs) return false;
  return with_row_layout(job, [&]<class Layout>(Layout) {
    constexpr int pixels = group<In, Out, Layout>::pixels;
    const rows all{job.size / job.columns, divide_up(job.columns + pixels - 1, pixels),
                   row_starts(job.in.place, job.columns), row_starts(job.out.place, job.columns)};
    launch(run, convert_groups<In, Out, Layout>, {divide_up(all.count * all.groups_in_each, threads), threads}, job,
           job.weights_as<float>(), all);
  });
}

void solve(call& run, const problem& job) {
  job.with_types([&]<class In, class Out>(In, Out) {
    constexpr bool widens_bytes = sizeof(In) == 1 && std::is_same_v<Out, float>;
    if constexpr (widens_bytes || (std::is_same_v<In, Out> && sizeof(In) < 8)) {
      if (try_groups<In, Out>(run, job)) return;
    }
    launch(run, convert_pixels<In, Out>, {divide_up(job.size, threads * pixels_per_thread), threads}, job);
  });
}

}  // namespace

extern const variant<problem> tuned{.name = "tuned",
                                    .idea = "Each thread loads and stores 16 bytes at a time, at any alignment.",
                                    .improves_on = "thread_per_pixel",
                                    .run = solve};

}  // namespace lanewise::patterns::grayscale::inline LANEWISE_BACKEND
