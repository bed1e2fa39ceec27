// The shipped transposes with tiny tiles and little scratch, so that small inputs take many tiles, bands and chains.
#include "patterns/transpose/launches.cuh"
#include "patterns/transpose_in_place/launches.cuh"

namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND {

struct tiny_policy : transpose_policy {
  static constexpr int tile_bytes = 1024;
  static constexpr int least_tile_bytes = 512;
  static constexpr int threads_without_tile = 32;
  static constexpr int least_matrix_bytes = 16;
  static constexpr int least_run_bytes = 1;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = solve_tuned<tiny_policy>};

}  // namespace lanewise::patterns::transpose::inline LANEWISE_BACKEND

namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND {

struct tiny_policy : in_place_policy {
  static constexpr int tile_bytes = 1024;
  static constexpr int least_tile_bytes = 512;
  static constexpr int threads_without_tile = 32;
  static constexpr int least_matrix_bytes = 16;
  static constexpr int unaligned_tile_bytes = 2048;
  static constexpr int unaligned_strip = 4;
  static constexpr int least_scratch_bytes = 1000;
  static constexpr int least_run_bytes = 16;
  static constexpr int most_run_bytes = 600;
  static constexpr int most_aliased_bytes = 1024;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = solve_tuned<tiny_policy>};

}  // namespace lanewise::patterns::transpose_in_place::inline LANEWISE_BACKEND
