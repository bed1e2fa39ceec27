// Cooperative groups within a block: the block, tiles of a warp, and the lanes that are active. The grid has ranks
// and sizes, but cannot wait.
#pragma once

#include <type_traits>

namespace cooperative_groups {

/// A whole block, or some lanes of one warp.
class thread_group {
 public:
  /// No lanes stands for the block.
  explicit thread_group(unsigned lanes) : lanes_(lanes) {}

  unsigned lanes() const { return lanes_; }
  unsigned size() const { return lanes_ == 0 ? blockDim.x * blockDim.y * blockDim.z : __popc(lanes_); }
  unsigned num_threads() const { return size(); }

  unsigned thread_rank() const {
    return lanes_ == 0 ? lanewise::sim::thread_rank() : __popc(lanes_ & ((1U << lanewise::sim::ptx::lane()) - 1));
  }

  void sync() const { lanes_ == 0 ? __syncthreads() : __syncwarp(lanes_); }

 private:
  unsigned lanes_;
};

class thread_block : public thread_group {
 public:
  thread_block() : thread_group(0) {}

  static dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
  static dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
  static dim3 dim_threads() { return {blockDim.x, blockDim.y, blockDim.z}; }
  static dim3 group_dim() { return dim_threads(); }
};

/// Any lanes of a warp. Ranks count only those.
class coalesced_group : public thread_group {
 public:
  explicit coalesced_group(unsigned lanes, unsigned rank = 0, unsigned groups = 1)
      : thread_group(lanes), rank_(rank), groups_(groups) {}

  unsigned meta_group_rank() const { return rank_; }
  unsigned meta_group_size() const { return groups_; }

  template <class T>
  T shfl(T value, unsigned rank) const {
    unsigned from_there = lanes();
    for (rank %= size(); rank > 0; --rank) from_there &= from_there - 1;
    struct words {
      unsigned word[(sizeof(T) + 3) / 4];
    } moved{};
    memcpy(&moved, &value, sizeof value);
    for (unsigned& word : moved.word) word = __shfl_sync(lanes(), word, __ffs(from_there) - 1);
    memcpy(static_cast<void*>(&value), &moved, sizeof value);
    return value;
  }

  template <class T>
  T shfl_up(T value, unsigned places) const {
    return shfl(value, places <= thread_rank() ? thread_rank() - places : thread_rank());
  }

  template <class T>
  T shfl_down(T value, unsigned places) const {
    return shfl(value, places < size() - thread_rank() ? thread_rank() + places : thread_rank());
  }

  int any(int predicate) const { return __any_sync(lanes(), predicate); }
  int all(int predicate) const { return __all_sync(lanes(), predicate); }
  unsigned ballot(int predicate) const { return by_rank(__ballot_sync(lanes(), predicate)); }

  template <class T>
  unsigned match_any(T value) const {
    return by_rank(__match_any_sync(lanes(), value));
  }

 private:
  unsigned by_rank(unsigned by_lane) const {
    unsigned result = 0;
    unsigned rank = 0;
    for (unsigned left = lanes(); left != 0; left &= left - 1)
      result |= unsigned{(by_lane & left & -left) != 0} << rank++;
    return result;
  }

  unsigned rank_;
  unsigned groups_;
};

inline thread_block this_thread_block() { return {}; }
inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

inline coalesced_group tiled_partition(const thread_group& parent, unsigned threads) {
  if (threads == 0 || threads > 32 || (threads & (threads - 1)) != 0) {
    lanewise::sim::trap("It asked for a tile whose size is not 1, 2, 4, 8, 16 or 32.");
  }
  const unsigned in_warp = min(32U, this_thread_block().size() - lanewise::sim::thread_rank() / 32 * 32);
  unsigned left = parent.lanes() != 0 ? parent.lanes() : ~0U >> (32 - in_warp);
  for (unsigned skipped = parent.thread_rank() % 32 / threads * threads; skipped > 0; --skipped) left &= left - 1;
  unsigned beyond = left;
  for (unsigned taken = 0; taken < threads; ++taken) beyond &= beyond - 1;
  return coalesced_group(left ^ beyond, parent.thread_rank() / threads, (parent.size() + threads - 1) / threads);
}

template <unsigned threads, class Parent = void>
class thread_block_tile : public coalesced_group {
  static_assert(threads <= 32, "the simulator does not support tiles that are larger than a warp");
  static_assert(threads > 0 && (threads & (threads - 1)) == 0, "a tile's size must be a power of two");

 public:
  explicit thread_block_tile(const coalesced_group& group) : coalesced_group(group) {}
  template <class Other>
  thread_block_tile(const thread_block_tile<threads, Other>& tile) : coalesced_group(tile) {}

  static constexpr unsigned size() { return threads; }
  static constexpr unsigned num_threads() { return threads; }

  template <class T>
  T shfl_xor(T value, unsigned bits) const {
    return shfl(value, thread_rank() ^ bits);
  }
};

template <unsigned threads, class Parent>
thread_block_tile<threads, Parent> tiled_partition(const Parent& parent) {
  return thread_block_tile<threads, Parent>(tiled_partition(parent, threads));
}

struct grid_group {
  static unsigned long long block_rank() { return lanewise::sim::block_rank(); }
  static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long thread_rank() {
    return block_rank() * thread_block().size() + thread_block().thread_rank();
  }
  static unsigned long long num_threads() { return num_blocks() * thread_block().size(); }
  static unsigned long long size() { return num_threads(); }
  static dim3 block_index() { return thread_block::group_index(); }
  static dim3 dim_blocks() { return {gridDim.x, gridDim.y, gridDim.z}; }

  __attribute__((
      error("the simulator does not support a barrier for the whole grid; end the kernel there"))) static void
  sync();
};

inline grid_group this_grid() { return {}; }
inline void sync(const thread_group& group) { group.sync(); }
__attribute__((error("the simulator does not support a barrier for the whole grid; end the kernel there"))) void sync(
    const grid_group& grid);

#define LANEWISE_SIM_FOLD(name, result)                                 \
  template <class T>                                                    \
  struct name {                                                         \
    T operator()(const T& one, const T& other) const { return result; } \
  };
LANEWISE_SIM_FOLD(plus, one + other)
LANEWISE_SIM_FOLD(less, other < one ? other : one)
LANEWISE_SIM_FOLD(greater, one < other ? other : one)
LANEWISE_SIM_FOLD(bit_and, (one & other))
LANEWISE_SIM_FOLD(bit_or, one | other)
LANEWISE_SIM_FOLD(bit_xor, one ^ other)
#undef LANEWISE_SIM_FOLD

template <class T, class Operation = plus<T>>
T inclusive_scan(const coalesced_group& group, T value, Operation operation = {}) {
  for (unsigned places = 1; places < group.size(); places *= 2) {
    const T before = group.shfl_up(value, places);
    if (group.thread_rank() >= places) value = operation(before, value);
  }
  return value;
}

template <class T, class Operation = plus<T>>
T exclusive_scan(const coalesced_group& group, T value, Operation operation = {}) {
  const T before = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() == 0 ? T{} : before;
}

template <class T, class Operation>
T reduce(const coalesced_group& group, T value, Operation operation) {
  return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

}  // namespace cooperative_groups
