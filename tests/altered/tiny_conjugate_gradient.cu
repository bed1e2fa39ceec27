// The shipped conjugate gradient with tiny tiles, so that short vectors take three kernels and several tiles a block.
#include "patterns/conjugate_gradient/tuned.cuh"

namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND {

struct tiny_policy {
  using many_blocks = tiling<32, 1>;
  using one_block = tiling<32, 1>;
  static constexpr int blocks_per_processor = 1;
  static constexpr int longest_batch = 5;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = solve_in_batches<tiny_policy>};

}  // namespace lanewise::patterns::conjugate_gradient::inline LANEWISE_BACKEND
