// The shipped filter with small tiles and little shared memory, so that small weights are taken in pieces and come from
// scratch, and small images reach the kernel that works from registers.
#include "patterns/filter/tuned/launches.cuh"

namespace lanewise::patterns::filter::inline LANEWISE_BACKEND {

struct tiny_policy : filter_policy {
  static constexpr int threads = 32;
  static constexpr int runs_across = 2;
  static constexpr int piece_packs = 8;
  static constexpr int shared_bytes = 6 << 10;
  static constexpr int blur_shared_bytes = 8 << 10;
  static constexpr int parcel_bytes = 256;
  static constexpr int least_small_rows = 16, least_small_columns = 24;
  static constexpr int most_items_one_by_one = 12;
  static constexpr int small_across_bits = 2;
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny tiles.", .run = launch_filter<tiny_policy>};

}  // namespace lanewise::patterns::filter::inline LANEWISE_BACKEND
