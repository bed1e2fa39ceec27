// A partition, as its variants get it.
#pragma once

#include "patterns/selector.hpp"
#include "patterns/source.hpp"
#include "runtime/variant.hpp"

namespace lanewise::patterns::partition {

struct problem {
  std::int64_t size;  ///< May be zero.
  selector select;
  bool stable;
  source keys;
  source values;
  int value_bytes;        ///< Zero for keys alone.
  columns<void> out;      ///< Dense. Each is apart from its input, or the very same items.
  std::int64_t* offsets;  ///< partitions + 1 of them.
  rung_options rung;
};

/// Where each pass reads and writes, so that the last ends in the output and none overwrites what it reads. Inputs that
/// are strided, or that the first pass would overwrite, are copied first. All that takes at most one copy as scratch.
class route {
 public:
  route(call& run, const problem& job, int passes) : passes_(passes), out_(job.out) {
    first_.keys = prepare(run, job.keys, out_.keys, spare_.keys);
    if (job.value_bytes > 0) first_.values = prepare(run, job.values, out_.values, spare_.values);
  }

  columns<const void> from(int pass) const {
    return pass == 0 ? first_ : columns<const void>{to(pass - 1).keys, to(pass - 1).values};
  }

  columns<void> to(int pass) const { return (passes_ - pass) % 2 == 1 ? out_ : spare_; }

 private:
  const void* prepare(call& run, const source& in, void* out, void*& spare) const {
    const bool starts_in_out = passes_ % 2 == 1;
    const bool readable = in.map.dense() && !(starts_in_out && in.data == out);
    if (passes_ > 1 || !readable) spare = run.scratch<std::byte>(in.size * size_of(in.type));
    if (readable) return in.data;
    void* staged = starts_in_out ? spare : out;
    in.gather_to(run, staged);
    return staged;
  }

  int passes_;
  columns<void> out_;
  columns<void> spare_{};
  columns<const void> first_{};
};

}  // namespace lanewise::patterns::partition
