// The shipped search with tiny blocks, pieces and thresholds, so that small graphs take every step and overflow.
#include "bfs_steps.hpp"
#include "patterns/bfs/tuned/kernel.cuh"

namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND {

struct tiny_policy : search_policy {
  static constexpr int threads = 64;
  static constexpr int work_per_block = 16;
  static constexpr int piece_arcs = 64;
  static constexpr int arcs_per_lane = 2;
  static constexpr int pull_gain = 4;
  static constexpr int tile_words = 2;
  static constexpr int tries_per_lane = 2;
  static constexpr int probes_at_once = 1;
  static constexpr int hub_tries = 12;
  static constexpr int local_arcs = 2;
  static constexpr int local_pieces = 40;
  static constexpr int most_local_degree = 6;
  static constexpr int lone_arcs = 8;
  static constexpr int member_arcs = 8;
  static constexpr int most_member_arcs = 70;
  static constexpr int crowded_pieces = 10;

  __device__ static void observe(step next, int team) {
    switch (next) {
      case step::start: return tests::note_bfs_step("start");
      case step::push: return tests::note_bfs_step("push");
      case step::push_locally: return tests::note_bfs_step(team == 1 ? "lone" : "team");
      case step::pull: return tests::note_bfs_step("pull");
      case step::pull_hubs: return tests::note_bfs_step("hubs");
      case step::collect: return tests::note_bfs_step("collect");
      case step::done: return tests::note_bfs_step("done");
    }
  }
};

extern const variant<problem> tuned{.name = "tuned", .idea = "Tiny steps.", .run = search_in_one_kernel<tiny_policy>};

}  // namespace lanewise::patterns::bfs::inline LANEWISE_BACKEND
