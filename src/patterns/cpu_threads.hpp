// How the CPU variants share work among threads.
#pragma once

#include <omp.h>
#include <lanewise/detail/call.hpp>

#include <atomic>
#include <cstdint>

namespace lanewise::patterns {

/// As many threads as are worth waking for this many items.
inline int threads_for(const detail::call& run, std::int64_t items) {
  constexpr std::int64_t items_per_thread = 1 << 15;
  return static_cast<int>(detail::clamped<std::int64_t>(items / items_per_thread, 1, run.limits().processors));
}

/// Calls `function(task, worker)` for each task. Tasks start in rising order.
/// `worker` is below `threads` and picks a thread's own scratch; OpenMP may give fewer, so some may never appear.
template <class Function>
void for_each_task(int threads, std::int64_t tasks, const Function& function) {
  std::atomic<std::int64_t> next = 0;
  const auto work = [&](int worker) __attribute__((noinline)) {
    for (std::int64_t task = next++; task < tasks; task = next++) function(task, worker);
  };
  if (threads == 1 || tasks <= 1) return work(0);
#pragma omp parallel num_threads(threads)
  work(omp_get_thread_num());
}

/// Calls `function(first, count, worker)` for pieces of at most `piece` that cover 0 to `total`.
template <class Function>
void for_each_piece(int threads, std::int64_t total, std::int64_t piece, const Function& function) {
  for_each_task(threads, detail::divide_up(total, piece), [&](std::int64_t task, int worker) {
    function(task * piece, detail::smaller(piece, total - task * piece), worker);
  });
}

/// `count` items of scratch for each worker, on cache lines of its own.
template <class T>
class per_worker {
 public:
  per_worker(detail::call& run, int threads, std::int64_t count)
      : pitch_(detail::round_up(count * sizeof(T), detail::call::alignment)),
        bytes_(run.scratch<std::byte>(threads * pitch_)) {}

  T* operator[](std::int64_t worker) const { return reinterpret_cast<T*>(bytes_ + worker * pitch_); }

 private:
  std::int64_t pitch_;
  std::byte* bytes_;
};

}  // namespace lanewise::patterns
