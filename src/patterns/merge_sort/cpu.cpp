// The CPU's merge sort. A thread takes a block through all its passes while that is in its cache. Later passes are cut
// by co-ranks into pieces of the same size, so every thread has work in the last one too.
#include "patterns/merge/cpu.hpp"

#include "patterns/cpu_threads.hpp"
#include "patterns/merge_sort/passes.hpp"

namespace lanewise::patterns::merge_sort {
namespace {

constexpr int block_passes = 15;
constexpr std::int64_t block_items = 1 << block_passes;
constexpr int short_passes = 10;  // Their runs are too short to pay for co-ranks.

/// Merges each two runs of `length` in `size` items, from both ends at once. The runs are equally long, so neither end
/// can use one up before the two meet, and nothing needs a bounds check.
template <class Less, class Value>
void merge_equal_runs(const columns<void>& from, const columns<void>& to, int size, int length, Less less) {
  using key = typename Less::key;
  const merge::typed_columns<key, Value> in(from);
  const merge::typed_columns<key, Value> out(to);
  const auto place_one = [=](std::ptrdiff_t place, std::ptrdiff_t i, std::ptrdiff_t j, bool backwards) {
    const key a = in.keys[i];
    const key b = in.keys[j];
    const bool takes_b = less(b, a) != backwards;
    out.keys[place] = merge::choose(takes_b, a, b);
    if constexpr (in.has_values) out.values[place] = merge::choose(takes_b, in.values[i], in.values[j]);
    return takes_b;
  };
  for (std::ptrdiff_t first = 0; first < size; first += 2 * length) {
    const std::ptrdiff_t last = first + 2 * length - 1;
    std::ptrdiff_t front_of_b = 0;
    std::ptrdiff_t back_of_b = 0;
    for (std::ptrdiff_t step = 0; step < length; ++step) {
      front_of_b += place_one(first + step, first + step - front_of_b, first + length + front_of_b, false);
      back_of_b += place_one(last - step, last - length - (step - back_of_b), last - back_of_b, true);
    }
  }
}

/// One pass, for the items of a block.
void merge_block(const problem& job, const passes& all, int pass, std::int64_t first, std::int64_t count) {
  const std::int64_t pair_items = std::int64_t{2} << pass;
  const std::int64_t in_short_pairs = pass < short_passes ? count / pair_items * pair_items : 0;
  merge::with_less_and_value(job.order, job.value_bytes, [&]<class Less, class Value>(Less less, Value) {
    if (in_short_pairs == 0) return;
    merge_equal_runs<Less, Value>(all.before(pass, first), all.before(pass + 1, first), in_short_pairs, 1 << pass,
                                  less);
  });
  for (std::int64_t place = first + in_short_pairs; place < first + count; place += pair_items) {
    const std::int64_t rank = place % pair_items;
    merge::merge_part(all.pair_at(pass, place - rank), rank, smaller(pair_items, first + count - place));
  }
}

void solve(call& run, const problem& job) {
  const passes all(run, job);
  if (run.sizing()) return;
  const int threads = threads_for(run, job.size);
  for_each_piece(threads, job.size, block_items, [&](std::int64_t first, std::int64_t count, int) {
    all.load(first, count);
    for (int pass = 0; pass < smaller(block_passes, all.count()); ++pass) merge_block(job, all, pass, first, count);
  });
  for (int pass = block_passes; pass < all.count(); ++pass) {
    for_each_piece(threads, job.size, block_items,
                   [&](std::int64_t first, std::int64_t count, int) { merge_block(job, all, pass, first, count); });
  }
}

}  // namespace

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Blocks are sorted in the cache with no branch; co-ranks share out the rest.",
                                  .improves_on = "reference",
                                  .run = solve};

}  // namespace lanewise::patterns::merge_sort
