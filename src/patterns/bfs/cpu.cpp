// Breadth-first search on the CPU. Each level is found in the cheapest of three ways: a push by one thread, which needs
// no atomics and wakes nobody; a push by all threads; or a pull. For the last two, whether a vertex is reached is one
// bit, so that the random reads stay in the cache.
#include <algorithm>
#include <atomic>
#include <bit>
#include <span>
#include <utility>

#include "patterns/bfs/direction.hpp"
#include "patterns/bfs/problem.hpp"
#include "patterns/cpu_threads.hpp"

namespace lanewise::patterns::bfs {
namespace {

using word = std::uint64_t;
constexpr int word_bits = 64;

/// The vertices of one task, where threads share out all of them.
constexpr std::int64_t words_per_task = 64;
constexpr std::int64_t vertices_per_task = words_per_task * word_bits;

/// A frontier with fewer is not worth a second thread.
constexpr std::int64_t few_arcs = 1 << 16;

std::uint32_t word_of(std::int32_t vertex) { return static_cast<std::uint32_t>(vertex) / word_bits; }
word bit_of(std::int32_t vertex) { return word{1} << (static_cast<std::uint32_t>(vertex) % word_bits); }

/// The reached vertices, level after level, and the arcs that leave them.
struct vertex_queue {
  std::int32_t* vertices;
  std::int32_t size = 0;
  std::int64_t arcs = 0;
};

/// One thread's additions to the queue, which it makes in batches.
class queue_writer {
 public:
  queue_writer(vertex_queue& queue, const neighbour_lists& outgoing) : queue_(queue), outgoing_(outgoing) {}

  void add(std::int32_t vertex) {
    batch_[size_++] = vertex;
    if (size_ == capacity) flush();
  }

  void flush() {
    if (size_ == 0) return;
    std::int64_t arcs = 0;
    for (int index = 0; index < size_; ++index) arcs += outgoing_.degree(batch_[index]);
    std::atomic_ref(queue_.arcs).fetch_add(arcs, std::memory_order_relaxed);
    const std::int32_t place = std::atomic_ref(queue_.size).fetch_add(size_, std::memory_order_relaxed);
    std::copy_n(batch_, std::exchange(size_, 0), queue_.vertices + place);
  }

 private:
  static constexpr int capacity = 1024;
  vertex_queue& queue_;
  neighbour_lists outgoing_;
  int size_ = 0;
  std::int32_t batch_[capacity];
};

class search {
 public:
  search(call& run, const problem& job)
      : run_(run),
        job_(job),
        words_(divide_up(std::int64_t{job.vertices}, word_bits)),
        reached_(run.scratch<word>(words_)),
        reached_next_(run.scratch<word>(words_)),
        reachable_(run.scratch<word>(words_)),
        queue_{run.scratch<std::int32_t>(job.vertices)} {}

  void solve() {
    start();
    while (frontier_begin_ < queue_.size) {
      const std::int64_t arcs = queue_.arcs - arcs_passed_;
      const bool pulls = is_worth_pulling(job_, arcs, job_.arcs - queue_.arcs);
      if (!pulls && arcs < few_arcs) {
        job_.parents != nullptr ? push_alone<true>() : push_alone<false>();
        continue;
      }
      for (const std::int32_t vertex : std::span(queue_.vertices + marked_, queue_.vertices + queue_.size)) {
        reached_[word_of(vertex)] |= bit_of(vertex);
      }
      pulls ? pull() : push_together(threads_for(run_, arcs));
      marked_ = queue_.size;
    }
  }

 private:
  static void label(const problem& job, std::int32_t vertex, std::int32_t level, std::int32_t parent) {
    job.distances[vertex] = level;
    if (job.parents != nullptr) job.parents[vertex] = parent;
  }

  void start() {
    for_each_piece(threads_for(run_, job_.vertices / 4), job_.vertices, 16 * vertices_per_task,
                   [&](std::int64_t first, std::int64_t count, int /*worker*/) {
                     std::fill_n(job_.distances + first, count, unreached);
                     if (job_.parents != nullptr) std::fill_n(job_.parents + first, count, unreached);
                   });
    std::fill_n(reached_, words_, 0);
    label(job_, job_.source, 0, job_.source);
    queue_.vertices[queue_.size++] = job_.source;
    queue_.arcs = job_.outgoing.degree(job_.source);
  }

  /// Takes the frontier from the queue, and returns it. What is added from now on is the next.
  neighbour_range begin_level() {
    ++level_;
    arcs_passed_ = queue_.arcs;
    return {queue_.vertices + std::exchange(frontier_begin_, queue_.size), queue_.vertices + queue_.size};
  }

  /// The reference's loop, which goes on for as long as levels stay small and grow slowly. A level may be one vertex,
  /// so it spends nothing on the bitmap, or on counting a frontier's arcs ahead.
  template <bool Parents>
  __attribute__((noinline)) void push_alone() {
    const problem job = job_;
    const std::int32_t* next = queue_.vertices + frontier_begin_;
    std::int32_t* tail = queue_.vertices + queue_.size;
    std::int32_t level = level_;
    std::int64_t passed = arcs_passed_;
    std::int32_t newest = tail[-1];
    const auto push_from = [&](std::int32_t vertex) __attribute__((always_inline)) {
      const neighbour_range targets = job.outgoing.of(vertex);
      passed += targets.last - targets.first;
      for (const std::int32_t neighbour : targets) {
        if (job.distances[neighbour] != unreached) continue;
        job.distances[neighbour] = level;
        if constexpr (Parents) job.parents[neighbour] = vertex;
        *tail++ = newest = neighbour;
      }
    };
    for (bool goes_on = true; goes_on;) {
      const std::int64_t size = tail - next;
      const std::int64_t passed_before = passed;
      if (size == 1) {
        do {  // Along a path, the vertex stays in a register.
          ++level;
          ++next;
          push_from(newest);
        } while (next + 1 == tail);
      } else {
        ++level;
        for (const std::int32_t* const end = tail; next < end; ++next) {
          prefetch_lists(job, next, tail);
          push_from(*next);
        }
      }
      goes_on = next < tail && tail - next <= 2 * size && passed - passed_before < few_arcs;
    }
    level_ = level;
    frontier_begin_ = static_cast<std::int32_t>(next - queue_.vertices);
    queue_.size = static_cast<std::int32_t>(tail - queue_.vertices);
    queue_.arcs = arcs_passed_ = passed;
    for (; next < tail; ++next) queue_.arcs += job.outgoing.degree(*next);
  }

  /// The queue says which lists come next, where the processor cannot guess. GCC drops a call to a function that only
  /// prefetches, unless it is inlined.
  __attribute__((always_inline)) static void prefetch_lists(const problem& job, const std::int32_t* next,
                                                            const std::int32_t* end) {
    constexpr int ahead = 8;
    if (end - next <= 2 * ahead) return;
    __builtin_prefetch(job.outgoing.offsets + next[2 * ahead]);
    __builtin_prefetch(job.outgoing.of(next[ahead]).first);
  }

  void push_together(int threads) {
    const neighbour_range frontier = begin_level();
    const std::int64_t size = frontier.last - frontier.first;
    const std::int64_t piece = clamped<std::int64_t>(size / (16 * threads), 1, 1024);
    for_each_piece(threads, size, piece, [&](std::int64_t first, std::int64_t count, int /*worker*/) {
      const problem job = job_;
      word* const reached = reached_;
      queue_writer found(queue_, job.outgoing);
      for (const std::int32_t* next = frontier.first + first; count > 0; --count, ++next) {
        prefetch_lists(job, next, frontier.last);
        for (const std::int32_t neighbour : job.outgoing.of(*next)) {
          const std::atomic_ref bits(reached[word_of(neighbour)]);
          const word bit = bit_of(neighbour);
          if ((bits.load(std::memory_order_relaxed) & bit) != 0) continue;
          if ((bits.fetch_or(bit, std::memory_order_relaxed) & bit) != 0) continue;
          label(job, neighbour, level_, *next);
          found.add(neighbour);
        }
      }
      found.flush();
    });
  }

  /// Half of an R-MAT graph's vertices have no arc, and a pull need not visit them.
  void mark_reachable(std::int64_t first_word, std::int64_t words) {
    for (std::int64_t index = first_word; index < first_word + words; ++index) {
      const std::int64_t first = index * word_bits;
      word bits = 0;
      for (std::int64_t bit = std::min<std::int64_t>(word_bits, job_.vertices - first) - 1; bit >= 0; --bit) {
        bits = 2 * bits + (job_.incoming.degree(first + bit) > 0 ? 1 : 0);
      }
      reachable_[index] = bits;
    }
  }

  /// Any reached neighbour of an unreached vertex is in the frontier, or it would have claimed the vertex already. So
  /// the frontier needs no bitmap of its own.
  void pull() {
    begin_level();
    const bool first_pull = !std::exchange(has_pulled_, true);
    const int threads = threads_for(run_, job_.vertices + (job_.arcs - queue_.arcs) / 8);
    for_each_piece(threads, words_, words_per_task, [&](std::int64_t first, std::int64_t count, int /*worker*/) {
      if (first_pull) mark_reachable(first, count);
      const problem job = job_;
      const word* const reached = reached_;
      const auto waiting = [&](std::int64_t index) { return reachable_[index] & ~reached[index]; };
      queue_writer found(queue_, job.outgoing);
      for (std::int64_t index = first; index < first + count; ++index) {
        if (index + 1 < first + count) {
          const std::int64_t* const offsets = job.incoming.offsets + (index + 1) * word_bits;
          for (word ahead = waiting(index + 1); ahead != 0; ahead &= ahead - 1) {
            __builtin_prefetch(job.incoming.neighbours + offsets[std::countr_zero(ahead)]);
          }
        }
        word bits = reached[index];
        for (word left = waiting(index); left != 0; left &= left - 1) {
          const auto vertex = static_cast<std::int32_t>(index * word_bits + std::countr_zero(left));
          for (const std::int32_t neighbour : job.incoming.of(vertex)) {
            if ((reached[word_of(neighbour)] & bit_of(neighbour)) == 0) continue;
            bits |= bit_of(vertex);
            label(job, vertex, level_, neighbour);
            found.add(vertex);
            break;
          }
        }
        reached_next_[index] = bits;
      }
      found.flush();
    });
    std::swap(reached_, reached_next_);
  }

  const call& run_;
  const problem& job_;
  std::int64_t words_;
  word* reached_;
  word* reached_next_;  ///< A pull must not see what it has found itself.
  word* reachable_;     ///< The vertices that some arc leads to. The first pull marks them.
  bool has_pulled_ = false;
  std::int32_t level_ = 0;  ///< The frontier's distance, until `begin_level` makes it that of the vertices to be found.
  std::int32_t frontier_begin_ = 0;
  std::int32_t marked_ = 0;         ///< How many of the queue's vertices the bitmap has.
  std::int64_t arcs_passed_ = 0;    ///< Those that leave the vertices before the frontier.
  alignas(64) vertex_queue queue_;  ///< Threads write it, so it has a cache line of its own.
};

void solve(call& run, const problem& job) {
  search state(run, job);
  if (!run.sizing()) state.solve();
}

}  // namespace

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Threads push from a small frontier and pull to a large one, with a bitmap.",
                                  .improves_on = "reference",
                                  .run = solve};

}  // namespace lanewise::patterns::bfs
