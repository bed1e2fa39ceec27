// The CPU's merge. Co-ranks cut the output into a piece for each task, and each piece into four chains that one thread
// advances in turn with no branch: a step must wait for the load before it, but not for the other chains.
#include "patterns/merge/cpu.hpp"

#include <lanewise/detail/co_rank.hpp>

#include <algorithm>

#include "patterns/cpu_threads.hpp"

namespace lanewise::patterns::merge {
namespace {

constexpr std::int64_t piece_items = 1 << 16;
constexpr int chains = 4;

template <class Less, class Value>
class merger {
 public:
  merger(const problem& job, Less less)
      : a_(job.a), b_(job.b), out_(job.out), a_size_(job.a_size), b_size_(job.b_size), less_(less) {}

  /// By value, so that the stores cannot be taken to change the members.
  friend void write(const merger self, std::int64_t first, std::int64_t count) {
    const std::int64_t length = count / chains;
    std::int64_t from_a[chains];
    for (int chain = 0; chain < chains; ++chain) {
      from_a[chain] =
          co_rank(first + chain * length, self.a_.keys, self.a_size_, self.b_.keys, self.b_size_, self.less_);
    }
    std::int64_t done = 0;
    while (true) {
      // So many steps cannot take any chain past the end of an input.
      std::int64_t steps = length - done;
      for (int chain = 0; chain < chains; ++chain)
        steps = smaller(steps, self.safe_steps(first + chain * length + done, from_a[chain]));
      if (steps < 8) break;
      for (const std::int64_t end = done + steps; done < end; ++done) {
#pragma GCC unroll 4
        for (int chain = 0; chain < chains; ++chain) self.step(first + chain * length + done, from_a[chain]);
      }
    }
    for (int chain = 0; chain < chains; ++chain) {
      self.finish(first + chain * length + done, first + (chain == chains - 1 ? count : (chain + 1) * length),
                  from_a[chain]);
    }
  }

 private:
  using key = typename Less::key;
  using input = typed_columns<const key, const Value>;

  std::int64_t safe_steps(std::int64_t place, std::int64_t i) const {
    return smaller(a_size_ - i, b_size_ - (place - i));
  }

  void step(std::int64_t place, std::int64_t& i) const {
    const std::int64_t j = place - i;
    const key a_key = a_.keys[i];
    const key b_key = b_.keys[j];
    const bool takes_b = less_(b_key, a_key);
    out_.keys[place] = choose(takes_b, a_key, b_key);
    if constexpr (input::has_values) out_.values[place] = choose(takes_b, a_.values[i], b_.values[j]);
    i += !takes_b;
  }

  void finish(std::int64_t place, std::int64_t end, std::int64_t i) const {
    for (; place < end && safe_steps(place, i) > 0; ++place) step(place, i);
    const input& rest = i < a_size_ ? a_ : b_;
    const std::int64_t index = i < a_size_ ? i : place - i;
    std::copy_n(rest.keys + index, end - place, out_.keys + place);
    if constexpr (input::has_values) std::copy_n(rest.values + index, end - place, out_.values + place);
  }

  input a_;
  input b_;
  typed_columns<key, Value> out_;
  std::int64_t a_size_;
  std::int64_t b_size_;
  Less less_;
};

std::uint64_t count_unsorted(int threads, const problem& job) {
  std::atomic<std::int64_t> first_fault = job.a_size;
  for_each_piece(threads, job.a_size - 1, piece_items, [&](std::int64_t first, std::int64_t count, int) {
    if (first >= first_fault) return;
    with_less(job.order, [&]<class Less>(const Less& less) {
      const auto* keys = static_cast<const typename Less::key*>(job.a.keys);
      const std::int64_t found = std::is_sorted_until(keys + first, keys + first + count + 1, less) - keys;
      if (found > first + count) return;
#pragma omp critical
      first_fault = smaller<std::int64_t>(first_fault, found);
    });
  });
  return job.a_size - first_fault;
}

void solve(call& run, const problem& job) {
  if (run.sizing()) return;
  const int threads = threads_for(run, job.size());
  if (job.unsorted != nullptr) {
    *job.unsorted = count_unsorted(threads, job);
    return;
  }
  for_each_piece(threads, job.size(), piece_items,
                 [&](std::int64_t first, std::int64_t count, int) { merge_part(job, first, count); });
}

}  // namespace

void merge_part(const problem& job, std::int64_t first, std::int64_t count) {
  with_less_and_value(job.order, job.value_bytes, [&]<class Less, class Value>(Less less, Value) {
    write(merger<Less, Value>(job, less), first, count);
  });
}

extern const variant<problem> cpu{.name = "tuned",
                                  .idea = "Co-ranks give each thread four merges to advance in turn, with no branch.",
                                  .improves_on = "reference",
                                  .run = solve};

}  // namespace lanewise::patterns::merge
