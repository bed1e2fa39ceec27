// The shipped histogram with tiny tiles and a tiny cache of bins.
#include "patterns/histogram/choice.cuh"

namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND {

struct tiny_policy {
  static constexpr int threads = 256;
  static constexpr int packs_in_flight = 2;
  static constexpr int copies_bytes = 1 << 10;
  static constexpr int most_slices = 4;

  static constexpr int tally_items = 2;
  static constexpr int cache_slots = 16;
  static constexpr int tiles_per_cache = 2;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = launch_histogram<tiny_policy>};

}  // namespace lanewise::patterns::histogram::inline LANEWISE_BACKEND
