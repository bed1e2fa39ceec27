// The shipped map with tiny blocks, so that small inputs have many of them.
#include "patterns/map/launches.cuh"

namespace lanewise::patterns::map::inline LANEWISE_BACKEND {

struct tiny_policy : map_policy {
  static constexpr int threads = 4;
  static constexpr int patch_threads = 8;
  static constexpr int crosswise_threads = 2;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny blocks.", .run = launch_arithmetic<tiny_policy>};

}  // namespace lanewise::patterns::map::inline LANEWISE_BACKEND
