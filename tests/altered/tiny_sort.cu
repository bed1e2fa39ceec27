// The shipped sort with tiny tiles, chunks and batches, so that small inputs take passes, cuts and both fallbacks.
#include "patterns/sort/launches.cuh"

namespace lanewise::patterns::sort::inline LANEWISE_BACKEND {

struct tiny_policy : sort_policy {
  static constexpr int survey_threads = 256;
  static constexpr int packs_in_flight = 2;
  static constexpr int threads = 256;
  static constexpr int tile_bytes_per_thread = 32;
  static constexpr int value_bytes_in_flight = 32;
  static constexpr int least_board_rows = 4;
  static constexpr int most_board_rows = 8;
  static constexpr int chunk_threads = 256;
  static constexpr int chunk_rows = 4;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = launch_sort<tiny_policy>};

}  // namespace lanewise::patterns::sort::inline LANEWISE_BACKEND
