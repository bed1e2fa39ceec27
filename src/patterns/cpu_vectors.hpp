// What the CPU variants need of the instruction set: vector code chosen at run time, prefetches and streaming stores.
#pragma once

#include <lanewise/detail/call.hpp>

#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace lanewise::patterns {

inline constexpr int cache_line_bytes = 64;

template <class Loop>
[[gnu::flatten, gnu::noinline]] auto with_baseline(Loop loop) {
  return loop();
}

#ifdef __x86_64__
template <class Loop>
[[gnu::flatten, gnu::noinline, gnu::target("avx2,bmi2")]] auto with_avx2(Loop loop) {
  return loop();
}
#endif

/// Compiles `loop`, and all that it calls, once for each instruction set, and runs the best that this CPU has.
/// It should capture by value: a store through a pointer could change anything captured by reference.
template <class Loop>
auto vectorized(Loop loop) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return with_avx2(loop);
#endif
  return with_baseline(loop);
}

/// Asks for the memory a page past these items, so that it arrives while they are worked on. The hardware's own
/// prefetcher rests whenever the loads do. The address need not exist.
template <class T>
void prefetch_past(const T* items, std::int64_t count) {
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(items) + 4096;
  for (std::size_t offset = 0; offset < count * sizeof(T); offset += cache_line_bytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(ahead + offset));  // NOLINT(performance-no-int-to-ptr)
  }
}

/// Whether output of this size would leave the cache before anyone read it. Some CPUs report the total of many
/// separate caches, hence the cap.
inline bool worth_streaming(const detail::call& run, std::int64_t bytes) {
  return bytes > detail::smaller<std::int64_t>(run.limits().cache_bytes, 32 << 20) / 2;
}

/// Writes one aligned cache line straight to memory. A plain store would first read the line that it overwrites.
inline void stream_line(void* to, const void* from) {
#ifdef __x86_64__
  for (int part = 0; part < cache_line_bytes / 16; ++part) {
    _mm_stream_si128(static_cast<__m128i*>(to) + part, _mm_loadu_si128(static_cast<const __m128i*>(from) + part));
  }
#else
  std::memcpy(to, from, cache_line_bytes);
#endif
}

/// A thread calls this before others may read what it has streamed.
inline void finish_streaming() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

inline constexpr int batch_items = 8;

/// Calls `second(index, first(keys[index]))` for each index, in order, but a batch at a time: all its keys are loaded,
/// then all its `first` calls made. A CPU that may not guess past a store whose address is unknown, as in many virtual
/// machines, would otherwise take one item at a time. It makes loops that count or scatter twice as fast there.
template <class Key, class First, class Second>
[[gnu::always_inline]] inline void for_each_batched(const Key* keys, int count, First first, Second second) {
  std::ptrdiff_t index = 0;
  for (; index + batch_items <= count; index += batch_items) {
    std::ptrdiff_t held[batch_items];
#pragma GCC unroll batch_items
    for (int item = 0; item < batch_items; ++item) held[item] = keys[index + item];
#pragma GCC unroll batch_items
    for (int item = 0; item < batch_items; ++item) held[item] = first(held[item]);
#pragma GCC unroll batch_items
    for (int item = 0; item < batch_items; ++item) second(index + item, held[item]);
  }
  for (; index < count; ++index) second(index, first(keys[index]));
}

/// The same with one step.
template <class Key, class Function>
[[gnu::always_inline]] inline void for_each_batched(const Key* keys, int count, Function function) {
  for_each_batched(keys, count, [](std::ptrdiff_t key) { return key; }, function);
}

/// How many items lie between the last multiple of `bytes` and this address.
template <class T>
int items_past_boundary(const T* address, int bytes) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % bytes / sizeof(T));
}

}  // namespace lanewise::patterns
