// The tuned select on a CPU, in one pass over memory. A thread packs the kept items of a tile into its cache, with no
// branch on any one item, then takes its turn to learn where they go, and copies them there.
#include <array>
#include <bit>
#include <thread>

#include "patterns/cpu_threads.hpp"
#include "patterns/select/cpu_groups.hpp"
#include "patterns/select/problem.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::select {
namespace {

constexpr int tile_items = 1 << 15;  // So that a place in a tile has 16 bits.
constexpr int block_items = 64;
constexpr int few_items = 4;  // A block with no more to keep is not packed group by group.

/// A bit for each of `block_items` items from `first` on.
template <class Keeps>
std::uint64_t marks_of_block(const Keeps& keeps, std::int64_t first) {
  static_assert(std::endian::native == std::endian::little);
  std::array<std::uint8_t, block_items> bytes;
  for (int item = 0; item < block_items; ++item) bytes[item] = keeps(first + item) ? 1 : 0;
  const auto groups = std::bit_cast<std::array<std::uint64_t, block_items / group_items>>(bytes);
  std::uint64_t marks = 0;
  // The product gathers the low bits of eight bytes in its top byte.
  for (std::size_t group = 0; group < groups.size(); ++group) {
    marks |= (groups[group] * 0x0102'0408'1020'4080 >> 56) << group * group_items;
  }
  return marks;
}

/// The kept items of a tile. Both arrays have room for a group past the last of them.
template <class Bits>
struct packed {
  Bits* items;
  std::uint16_t* places;  ///< Of each in its tile. Only run-length encoding fills them in.
  int count = 0;
};

/// With `Runs` the very first item is kept unasked, since it has none before it to be compared with.
template <class Groups, bool Runs, bool Lengths, class Bits, class Keeps>
int pack_tile(const Bits* in, std::int64_t first, int size, Keeps keeps, packed<Bits> kept) {
  const auto put = [&](int slot, int place) {
    kept.items[slot] = in[first + place];
    if constexpr (Lengths) kept.places[slot] = static_cast<std::uint16_t>(place);
  };
  int place = 0;
  if (Runs && first == 0) put(kept.count++, place++);
  for (; place + block_items <= size; place += block_items) {
    prefetch_past(in + first + place, block_items);
    std::uint64_t marks = marks_of_block(keeps, first + place);
    if (const int marked = std::popcount(marks); marked <= few_items) {
      // Always as many, since a loop of varying length is mispredicted. The rest are the block's last item.
      for (int item = 0; item < few_items; ++item, marks &= marks - 1) {
        put(kept.count + item, place + std::countr_zero(marks | std::uint64_t{1} << (block_items - 1)));
      }
      kept.count += marked;
      continue;
    }
    for (int group = place; group < place + block_items; group += group_items, marks >>= group_items) {
      const unsigned own = marks & 0xff;
      Groups::pack(in + first + group, own, kept.items + kept.count);
      if constexpr (Lengths) {
        std::array<std::uint16_t, group_items> places;
        for (int item = 0; item < group_items; ++item) places[item] = group + item;
        Groups::pack(places.data(), own, kept.places + kept.count);
      }
      kept.count += std::popcount(own);
    }
  }
  for (; place < size; ++place) {
    if (keeps(first + place)) put(kept.count++, place);
  }
  return kept.count;
}

struct progress {
  std::int64_t count = 0;
  std::int64_t last_place = 0;  ///< Of the last item that was kept.
};

/// Hands the progress from each tile to the next. A tile that has had its turn has been read, so in place the later
/// ones may write over it.
class relay {
 public:
  progress take_turn(std::int64_t tile, const progress& own) {
    while (turn_.load(std::memory_order_acquire) != tile) std::this_thread::yield();
    const progress before = so_far_;
    so_far_ = {before.count + own.count, larger(before.last_place, own.last_place)};
    turn_.store(tile + 1, std::memory_order_release);
    return before;
  }

  const progress& at_end() const { return so_far_; }

 private:
  std::atomic<std::int64_t> turn_ = 0;
  progress so_far_;
};

template <class Function>
void with_lengths(const problem& job, Function&& function) {
  if (job.length_bytes == 4) return function(static_cast<std::uint32_t*>(job.lengths));
  function(static_cast<std::int64_t*>(job.lengths));
}

template <bool Runs, bool Lengths, class Bits, class Keeps>
void select_tiles(call& run, const problem& job, const Bits* in, Keeps keeps) {
  const std::int64_t size = job.in.size;
  const int threads = threads_for(run, size);
  const std::int64_t room = smaller<std::int64_t>(size, tile_items) + group_items;
  const per_worker<Bits> items(run, threads, room);
  const per_worker<std::uint16_t> places(run, threads, Lengths ? room : 0);
  if (run.sizing()) return;

  relay baton;
  for_each_piece(threads, size, tile_items, [&](std::int64_t first, std::int64_t present, int worker) {
    packed<Bits> kept{items[worker], places[worker]};
    kept.count = with_groups([=]<class Groups>(Groups) {
      return pack_tile<Groups, Runs, Lengths>(in, first, static_cast<int>(present), keeps, kept);
    });
    const std::int64_t last_place = Lengths && kept.count > 0 ? first + kept.places[kept.count - 1] : 0;
    const progress before = baton.take_turn(first / tile_items, {kept.count, last_place});
    if (kept.count == 0) return;

    // In place, a tile with nothing dropped up to its end stays as it is: the next may be reading its last item.
    Bits* out = static_cast<Bits*>(job.out) + before.count;
    if (out != in + first || kept.count < present) std::memcpy(out, kept.items, kept.count * sizeof(Bits));
    if constexpr (Lengths) {
      // Each kept item ends the run before it.
      with_lengths(job, [&](auto* lengths) {
        if (before.count > 0) lengths[before.count - 1] = first + kept.places[0] - before.last_place;
        for (int slot = 1; slot < kept.count; ++slot) {
          lengths[before.count + slot - 1] = kept.places[slot] - kept.places[slot - 1];
        }
      });
    }
  });
  const progress all = baton.at_end();
  *job.count = all.count;
  if (Lengths && size > 0) with_lengths(job, [&](auto* lengths) { lengths[all.count - 1] = size - all.last_place; });
}

template <class Bits>
void select_items(call& run, const problem& job) {
  const auto* in = static_cast<const Bits*>(job.in.dense(run));
  if (job.keeps == rule::compared) {
    return select_tiles<false, false>(run, job, in, [in, test = job.range<Bits>()](auto i) { return test(in[i]); });
  }
  if (job.keeps == rule::flagged) {
    const auto* flags = static_cast<const std::uint8_t*>(job.flags.dense(run));
    return select_tiles<false, false>(run, job, in, [flags](auto i) { return flags[i] != 0; });
  }
  const auto changes = [in, same = same_number<Bits>::of(job.in.type)](auto i) { return !same(in[i - 1], in[i]); };
  if (job.length_bytes == 0) return select_tiles<true, false>(run, job, in, changes);
  select_tiles<true, true>(run, job, in, changes);
}

void solve(call& run, const problem& job) {
  with_width(size_of(job.in.type), [&]<class Bits>(Bits) { select_items<Bits>(run, job); });
}

}  // namespace

extern const variant<problem> cpu{
    .name = "tuned",
    .idea = "One pass: each thread packs a tile into its cache without branching, then takes its turn for a place.",
    .improves_on = "reference",
    .run = solve};

}  // namespace lanewise::patterns::select
