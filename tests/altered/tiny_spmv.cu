// The shipped sparse product with low thresholds, so that small matrices get long spans, long cut rows, hot and warm
// columns, and 64-bit codes.
#include "patterns/spmv/tuned/planner.cuh"

namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND {

struct tiny_policy : spmv_policy {
  static constexpr int threads = 64;
  static constexpr int least_spans = 1;
  static constexpr int most_head_if_small = 40;
  static constexpr std::int64_t least_hot_entries = 1000;
  static constexpr int most_local_lines = 3;
  static constexpr int hot_threads = 64;
  static constexpr int most_hot_bytes = 256;
  static constexpr int least_hot_percent = 2;
  static constexpr int least_warm_uses = 2;
  static constexpr int most_cached_percent = 0;
  static constexpr int most_thread_spans = 2;
  static constexpr int finish_threads = 64;
  static constexpr std::int64_t most_32_bit_size = 200'000;
};

extern const variant<problem> tuned{
    .name = "tuned", .idea = "Low thresholds.", .prepare = make_plan<tiny_policy>, .run = launch_product<tiny_policy>};

}  // namespace lanewise::patterns::spmv::inline LANEWISE_BACKEND
