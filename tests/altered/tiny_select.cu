// The shipped select with tiny tiles, so that small inputs give each block many rounds.
#include "patterns/select/launches.cuh"

namespace lanewise::patterns::select::inline LANEWISE_BACKEND {

struct tiny_policy : select_policy {
  static constexpr int threads = 64;
  static constexpr int bytes_per_thread = 16;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = launch_selection<tiny_policy>};

}  // namespace lanewise::patterns::select::inline LANEWISE_BACKEND
