// A block moves a tile to shared memory, and from there to its transposed place. Global memory is read and written in
// aligned packs of 16 bytes whatever the item, the pitch and the address: only shared memory is read word by word.
#pragma once

#include <lanewise/detail/async_copy.cuh>
#include <lanewise/detail/pack.cuh>
#include <lanewise/detail/ptx.cuh>

#include "patterns/transpose/tile_layout.hpp"
#include "patterns/transpose/words.cuh"

namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND {

/// The bytes from the last multiple of `boundary`, a power of two, to this address.
__device__ inline int past_boundary(const std::byte* address, int boundary = pack_bytes) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address)) & (boundary - 1);
}

struct byte_range {
  int begin;
  int end;
};

/// Stretches of global memory at even distances.
template <class Byte>
struct runs {
  Byte* first;
  std::int64_t stride;
  int count;

  __device__ Byte* operator[](int run) const { return first + run * stride; }

  /// Whether any run of that many bytes starts or ends inside a pack.
  __device__ bool ragged(int bytes) const {
    return (past_boundary(first) | bytes | static_cast<int>(count > 1 ? stride : 0)) % pack_bytes != 0;
  }
};

/// The block calls `visit(run, offset)` for each aligned pack that lies wholly in `range_of(address of the run)`.
template <class Byte, class Range, class Visit>
__device__ void for_each_whole_pack(const runs<Byte>& all, small_divisor packs, Range range_of, Visit visit) {
#pragma unroll 2
  for (int index = threadIdx.x; index < all.count * packs.value; index += blockDim.x) {
    const int run = packs.quotient(index);
    const byte_range range = range_of(all[run]);
    const int offset = range.begin - past_boundary(all[run] + range.begin) + (index - run * packs.value) * pack_bytes;
    if (offset >= range.begin && offset + pack_bytes <= range.end) visit(run, offset);
  }
}

/// The same for each word that those packs leave over, at either end.
template <class Word, class Byte, class Range, class Visit>
__device__ void for_each_end_word(const runs<Byte>& all, Range range_of, Visit visit) {
  constexpr int word_bytes = sizeof(Word);
  constexpr int words = pack_bytes / word_bytes;
  if constexpr (words > 1) {
    for (int index = threadIdx.x; index < all.count * 2 * words; index += blockDim.x) {
      const int run = index / (2 * words);
      const bool at_end = index / words % 2 == 1;
      const byte_range range = range_of(all[run]);
      const int edge = at_end ? range.end : range.begin;
      const int pack_start = edge - past_boundary(all[run] + edge);
      const int offset = pack_start + index % words * word_bytes;
      // A pack that holds both ends belongs to the first.
      if (at_end == (pack_start >= range.begin) && offset >= range.begin && offset < range.end) visit(run, offset);
    }
  }
}

/// `Jumps` is at least that of the layout's walk.
template <class Word, int Jumps>
class shared_tile {
 public:
  __device__ shared_tile(const tile_layout& layout, std::byte* memory) : layout_(layout), memory_(memory) {}

  /// Starts to load `rows` rows of `columns` items. With `may_overrun`, the 15 bytes on each side may be read too.
  __device__ void load(const std::byte* corner, std::int64_t row_stride, int rows, int columns, bool may_overrun) {
    origin_ = past_boundary(corner);
    const runs<const std::byte> in{corner, row_stride, layout_.one_run_in ? 1 : rows};
    const int bytes = columns * layout_.item_bytes * (layout_.one_run_in ? rows : 1);
    const auto range_of = [&](const std::byte* run) {
      if (!may_overrun) return byte_range{0, bytes};
      return byte_range{-past_boundary(run), bytes + pack_bytes - 1};
    };
    const auto place = [&](int run, int offset) { return at(origin_ + run * layout_.pitch + offset); };
    for_each_whole_pack(in, layout_.packs_in, range_of,
                        [&](int run, int offset) { copy_async<pack_bytes>(place(run, offset), in[run] + offset); });
    if (may_overrun || !in.ragged(bytes)) return;
    for_each_end_word<Word>(in, range_of, [&](int run, int offset) {
      if constexpr (sizeof(Word) >= 4) {
        copy_async<sizeof(Word)>(place(run, offset), in[run] + offset);
      } else {
        word_at<Word>(place(run, offset)) = word_at<Word>(in[run] + offset);
      }
    });
  }

  /// Writes `columns` rows of the output. `corner` is the place of the item that has `halo` loaded rows above it, and
  /// `rows` is how many were loaded from there on.
  __device__ void store(std::byte* corner, std::int64_t row_stride, int halo, int rows, int columns) const {
    const runs<std::byte> out{corner, row_stride, layout_.one_run_out ? 1 : columns};
    const int repeats = layout_.one_run_out ? columns : 1;
    const int height = layout_.rows * layout_.item_bytes * repeats;
    const int before = halo * layout_.item_bytes;
    const int left = rows * layout_.item_bytes * repeats;
    const auto range_of = [&](const std::byte* run) {
      const int skew = past_boundary(run, layout_.boundary);
      return byte_range{-smaller(skew, before), smaller(height - skew, left)};
    };
    for_each_whole_pack(out, layout_.packs_out, range_of, [&](int run, int offset) {
      const int first = static_cast<unsigned>(before + offset) / word_bytes;
      unpacked<Word, pack_bytes / word_bytes> words;
#pragma unroll
      for (int word = 0; word < pack_bytes / word_bytes; ++word) words.items[word] = word_of(run, first + word);
      store_global(reinterpret_cast<uint4*>(out[run] + offset), bit_copy<uint4>(words));
    });
    if ((halo > 0 && left >= height) || !out.ragged(smaller(height, left))) return;
    for_each_end_word<Word>(out, range_of, [&](int run, int offset) {
      word_at<Word>(out[run] + offset) = word_of(run, (before + offset) / word_bytes);
    });
  }

 private:
  static constexpr int word_bytes = sizeof(Word);

  __device__ std::byte* at(int offset) const { return memory_ + layout_.padded(offset); }

  __device__ Word word_of(int run, int word) const {
    return word_at<Word>(at(origin_ + run * layout_.item_bytes + layout_.walk.template offset_of<Jumps>(word)));
  }

  const tile_layout& layout_;
  std::byte* memory_;
  int origin_ = 0;
};

/// Returns when the tiles that the block has started to load are there.
__device__ inline void wait_for_tiles() {
  close_copy_group();
  wait_for_copy_groups<0>();
  __syncthreads();  // Every thread's copies have arrived.
}

}  // namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND
