// The shipped matrix-vector product with small blocks on a GPU that is hard to fill, so that short rows are sliced.
#include "patterns/matvec/launches.cuh"

namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND {

struct tiny_policy : matvec_policy {
  static constexpr int least_threads = 32;
  static constexpr int most_threads = 64;
  static constexpr int least_slice_steps = 1;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = launch_products<tiny_policy>};

}  // namespace lanewise::patterns::matvec::inline LANEWISE_BACKEND
