// The tuned conversion on the CPU: the stages in tuned/, with threads that take pieces of each step.
#define LANEWISE_BACKEND on_cpu

#include <atomic>

#include "patterns/convert_sparse/tuned/stages.hpp"
#include "patterns/cpu_threads.hpp"

namespace lanewise::patterns::sort {
extern const variant<problem> cpu;
}  // namespace lanewise::patterns::sort

namespace lanewise::patterns::scan {
extern const variant<problem> cpu;
}  // namespace lanewise::patterns::scan

namespace lanewise::patterns::convert_sparse {
namespace {

struct cpu_machine {
  static constexpr int tile = 1 << 13;
  static constexpr int run_length = 64;

  static void sort(call& run, const sort::problem& job) { sort::cpu.run(run, job); }
  static void scan(call& run, const scan::problem& job) { scan::cpu.run(run, job); }

  /// Calls `function(tile, first, end)`.
  template <class Function>
  static void for_each_tile(const call& run, std::int64_t size, const Function& function) {
    if (run.sizing()) return;
    for_each_piece(threads_for(run, size), size, tile,
                   [&](std::int64_t first, std::int64_t count, int) { function(first / tile, first, first + count); });
  }

  // Each loop has its own copy of the step, which no store can change, so its members stay in registers.
  template <class Step>
  static void for_each(const call& run, std::int64_t size, const Step& step) {
    for_each_tile(run, size, [&](std::int64_t, std::int64_t first, std::int64_t end) {
      const Step own = step;
      for (std::int64_t index = first; index < end; ++index) own(index);
    });
  }

  template <class Test>
  static bool any(const context& /*ctx*/, const call& run, std::int64_t size, const Test& test) {
    std::atomic<bool> found = false;
    for_each_tile(run, size, [&](std::int64_t, std::int64_t first, std::int64_t end) {
      if (found) return;
      while (first < end && !test(first)) ++first;
      if (first < end) found = true;
    });
    return found;
  }

  template <class Test>
  static void count_tiles(const call& run, std::int64_t size, const Test& test, std::int64_t* counts) {
    for_each_tile(run, size, [&](std::int64_t number, std::int64_t first, std::int64_t end) {
      std::int64_t count = 0;
      for (std::int64_t index = first; index < end; ++index) count += test(index) ? 1 : 0;
      counts[number] = count;
    });
  }

  template <class Test, class Step>
  static void compact(const call& run, std::int64_t size, const Test& test, const std::int64_t* up_to,
                      const Step& step) {
    for_each_tile(run, size, [&](std::int64_t number, std::int64_t first, std::int64_t end) __attribute__((flatten)) {
      const Test passes = test;
      const Step own = step;
      std::int64_t place = number > 0 ? up_to[number - 1] : 0;
      for (std::int64_t index = first; index < end; ++index) {
        if (passes(index)) own(index, place++);
      }
    });
  }
};

}  // namespace

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Threads sort the entries by row and column, and merge those in one place.",
                                  .improves_on = "reference",
                                  .prepare = convert<cpu_machine>,
                                  .run = nullptr};

}  // namespace lanewise::patterns::convert_sparse
