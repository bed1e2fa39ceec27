// The shipped partition with tiny tiles and few digits, so that small inputs take buckets and several passes.
#include "patterns/partition/passes.cuh"

namespace lanewise::patterns::partition::inline LANEWISE_BACKEND {

struct tiny_policy {
  static constexpr int threads = 64;
  static constexpr int bytes_per_thread = 32;
  static constexpr int small_bytes_per_thread = 16;
  static constexpr int most_digits = 128;
  static constexpr int packs_in_flight = 2;
  static constexpr int counters = 256;
  static constexpr int least_rounds = 2;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = launch_passes<tiny_policy>};

}  // namespace lanewise::patterns::partition::inline LANEWISE_BACKEND
