// What the CPU's two merge sorts share: two arrays that take turns, and the merges of a pass from one to the other.
#pragma once

#include <cstddef>
#include <cstring>

#include "patterns/merge/problem.hpp"
#include "patterns/merge_sort/problem.hpp"

namespace lanewise::patterns::merge_sort {

/// Pass p merges runs of 2^p items in pairs. The last pass writes the output.
class passes {
 public:
  passes(call& run, const problem& job)
      : job_(job),
        key_bytes_(size_of(job.order.type)),
        count_(doublings(job.size)),
        spare_{run.scratch<std::byte>(job.size * key_bytes_), run.scratch<std::byte>(job.size * job.value_bytes)} {}

  int count() const { return count_; }

  /// The items that a pass reads, from `first` on.
  columns<void> before(int pass, std::int64_t first) const {
    return from((count_ - pass) % 2 == 0 ? job_.out : spare_, first);
  }

  /// Copies part of the input to where the first pass reads it.
  void load(std::int64_t first, std::int64_t count) const {
    const columns<const void> in = from(job_.in, first);
    const columns<void> to = before(0, first);
    if (to.keys != in.keys) std::memcpy(to.keys, in.keys, count * key_bytes_);
    if (job_.value_bytes > 0 && to.values != in.values) std::memcpy(to.values, in.values, count * job_.value_bytes);
  }

  /// The merge of the two runs that start at `first`.
  merge::problem pair_at(int pass, std::int64_t first) const {
    const std::int64_t middle = smaller(first + (std::int64_t{1} << pass), job_.size);
    const std::int64_t end = smaller(first + (std::int64_t{2} << pass), job_.size);
    const columns<void> a = before(pass, first);
    const columns<void> b = before(pass, middle);
    return {job_.order,         job_.value_bytes,   middle - first,         end - middle,
            {a.keys, a.values}, {b.keys, b.values}, before(pass + 1, first)};
  }

 private:
  template <class Void>
  columns<Void> from(const columns<Void>& whole, std::int64_t first) const {
    using byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
    return {static_cast<byte*>(whole.keys) + first * key_bytes_,
            static_cast<byte*>(whole.values) + first * job_.value_bytes};
  }

  const problem& job_;
  int key_bytes_;
  int count_;
  columns<void> spare_;
};

}  // namespace lanewise::patterns::merge_sort
