#include "sim/requests.hpp"

#include <algorithm>
#include <span>

namespace lanewise::sim {
namespace {

constexpr unsigned sector_bytes = 32;
constexpr unsigned bank_bytes = 4;
constexpr unsigned banks = 32;

/// The different pieces of `piece_bytes` in which those lanes' addresses lie.
class pieces {
 public:
  pieces(const request& made, unsigned lanes, unsigned piece_bytes) {
    for_each_lane(lanes, [&](int lane) { numbers_[count_++] = made.addresses[lane] / piece_bytes; });
    std::uintptr_t* end = numbers_ + count_;
    if (!std::is_sorted(numbers_, end)) std::sort(numbers_, end);
    count_ = static_cast<int>(std::unique(numbers_, end) - numbers_);
  }

  int count() const { return count_; }
  std::span<const std::uintptr_t> numbers() const { return {numbers_, numbers_ + count_}; }

 private:
  std::uintptr_t numbers_[lanes_per_warp];
  int count_ = 0;
};

/// Whether each lane wants the same address as the lane at `distance` from it, if that one takes part.
bool lanes_pair_up(const request& made, int distance) {
  bool paired = true;
  for_each_lane(made.lanes, [&](int lane) {
    const int partner = lane ^ distance;
    if ((made.lanes >> partner & 1) != 0 && made.addresses[partner] != made.addresses[lane]) paired = false;
  });
  return paired;
}

// The banks move 128 bytes a pass. So lanes that want 8 or 16 bytes each are served a half or a quarter of the warp at
// a time, and can conflict only within that group. A load in which lanes want the same in pairs has groups twice as
// big.
void add_shared(shared_traffic& total, const request& made) {
  const unsigned width = std::max(made.width, bank_bytes);
  unsigned group = banks * bank_bytes / width;
  if (group < lanes_per_warp && made.kind == access_kind::load && (lanes_pair_up(made, 1) || lanes_pair_up(made, 2))) {
    group *= 2;
  }
  for (unsigned first = 0; first < lanes_per_warp; first += group) {
    const unsigned lanes = made.lanes & ~0U >> (lanes_per_warp - group) << first;
    if (lanes == 0) continue;
    const pieces wanted(made, lanes, width);
    std::uint8_t load[banks] = {};
    for (const std::uintptr_t piece : wanted.numbers()) ++load[piece * (width / bank_bytes) % banks];
    const std::int64_t ways = std::ranges::max(load);
    total.wavefronts += ways;
    total.conflicts += ways - 1;
    total.worst_ways = std::max(total.worst_ways, ways);
  }
}

}  // namespace

void add_request(traffic& total, const request& made) {
  const int lanes = std::popcount(made.lanes);
  const bool loads = made.kind == access_kind::load;
  if (made.kind == access_kind::update) {
    atomic_traffic& atomics = made.space == memory_kind::shared ? total.shared_atomics : total.global_atomics;
    ++atomics.requests;
    atomics.operations += lanes;
    atomics.collisions += lanes - pieces(made, made.lanes, 1).count();
  } else if (made.space == memory_kind::shared) {
    shared_traffic& shared = loads ? total.shared_loads : total.shared_stores;
    ++shared.requests;
    shared.bytes += lanes * made.width;
    add_shared(shared, made);
  } else if (made.space == memory_kind::constant) {
    ++total.constant_requests;
    total.constant_addresses += pieces(made, made.lanes, 1).count();
  } else {
    global_traffic& global = loads ? total.global_loads : total.global_stores;
    ++global.requests;
    global.bytes += lanes * made.width;
    global.sectors += pieces(made, made.lanes, sector_bytes).count();
  }
}

}  // namespace lanewise::sim
