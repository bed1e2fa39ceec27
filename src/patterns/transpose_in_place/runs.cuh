// The kernels that move the runs of a rectangular transpose. See runs.hpp.
#pragma once

#include <lanewise/detail/ptx.cuh>

#include "patterns/grid.cuh"
#include "patterns/transpose/words.cuh"
#include "patterns/transpose_in_place/runs.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND {

using transpose::word_at;

/// A warp copies `bytes` bytes, with several loads in flight for each lane.
template <class Word>
__device__ void copy_by_warp(const std::byte* from, std::byte* to, int bytes) {
  constexpr int depth = sizeof(Word) < 16 ? 8 : 4;
  constexpr int stride = 32 * sizeof(Word);
  for (int first = threadIdx.x % 32 * sizeof(Word); first < bytes; first += depth * stride) {
    Word words[depth] = {};
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      if (first + step * stride < bytes) words[step] = word_at<Word>(from + first + step * stride);
    }
#pragma unroll
    for (int step = 0; step < depth; ++step) {
      if (first + step * stride < bytes) word_at<Word>(to + first + step * stride) = words[step];
    }
  }
}

template <class Word>
__global__ void copy_runs(run_copy runs) {
  const std::int64_t index = thread_in_grid() / 32;
  if (index < runs.count) copy_by_warp<Word>(runs.from(index), runs.to(index), runs.run_bytes);
}

template <class Word>
__global__ void save_cuts(run_permutation runs) {
  const std::int64_t cut = run_permutation::cut_of(thread_in_grid() / 32);
  if (cut < runs.count()) copy_by_warp<Word>(runs.run(cut), runs.saved_run(cut), runs.run_bytes);
}

/// Fills one word of run `start` from its source, that one from its own, and so on, up to a cut or back to the start.
/// The way is computed and not read, so `Depth` loads can be in flight.
template <class Word, int Depth>
__device__ void follow_chain(const run_permutation& runs, std::int64_t start, int offset, const Word& start_word) {
  std::int64_t place = start;
  for (bool more = true; more;) {
    Word words[Depth] = {};
    std::byte* places[Depth] = {};
#pragma unroll
    for (int step = 0; step < Depth; ++step) {
      if (!more) continue;
      places[step] = runs.run(place) + offset;
      place = runs.source(place);
      const bool cut = run_permutation::is_cut(place);
      more = !cut && place != start;
      words[step] = start_word;
      if (cut || more) words[step] = word_at<Word>((cut ? runs.saved_run(place) : runs.run(place)) + offset);
    }
#pragma unroll
    for (int step = 0; step < Depth; ++step) {
      if (places[step] != nullptr) word_at<Word>(places[step]) = words[step];
    }
  }
}

/// The first `searchers` threads each look at one run, and their warp moves the cycles without a cut that they find.
/// Each of the others takes one word of one chain.
template <class Word, int Depth>
__global__ void follow_cycles(run_permutation runs, std::int64_t searchers) {
  constexpr int word_bytes = sizeof(Word);
  const std::int64_t thread = thread_in_grid();
  if (thread >= searchers) {
    const int run_words = runs.run_bytes / word_bytes;
    const std::int64_t cut = run_permutation::cut_of((thread - searchers) / run_words);
    const auto offset = static_cast<int>((thread - searchers) % run_words) * word_bytes;
    if (cut < runs.count()) follow_chain<Word, Depth>(runs, cut, offset, Word{});
    return;
  }
  // A cycle is led by its first run, so leaders crowd at the start. A warp's runs are far apart, to share them out.
  const int lane = threadIdx.x % 32;
  const auto run_of = [&](int some_lane) { return some_lane * (searchers / 32) + thread / 32; };
  unsigned leaders = __ballot_sync(~0U, run_of(lane) < runs.count() && runs.leads_uncut_cycle(run_of(lane)));
  for (; leaders != 0; leaders &= leaders - 1) {
    const std::int64_t start = run_of(__ffs(static_cast<int>(leaders)) - 1);
    for (int offset = lane * word_bytes; offset < runs.run_bytes; offset += 32 * word_bytes) {
      const Word start_word = word_at<Word>(runs.run(start) + offset);
      follow_chain<Word, Depth>(runs, start, offset, start_word);
    }
  }
}

}  // namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND
