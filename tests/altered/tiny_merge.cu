// The shipped merge and merge sort with tiny tiles, so that small inputs take both searches and every kind of pass.
#include "patterns/merge/launches.cuh"
#include "patterns/merge_sort/launches.cuh"

namespace lanewise::patterns::merge::inline LANEWISE_BACKEND {

struct tiny_policy : merge_sort_policy {
  static constexpr int threads = 64;
  static constexpr int words_per_thread = 6;
  static constexpr int split_threads = 32;
  static constexpr int most_searching_tiles = 3;
  static constexpr int sort_threads = 128;
  static constexpr int least_tiles_for_ways = 6;
  static constexpr int least_tiles_for_wide_blocks = 10;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = solve_tuned<tiny_policy>};

}  // namespace lanewise::patterns::merge::inline LANEWISE_BACKEND

namespace lanewise::patterns::merge_sort::inline LANEWISE_BACKEND {

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = solve_tuned<merge::tiny_policy>};

}  // namespace lanewise::patterns::merge_sort::inline LANEWISE_BACKEND
