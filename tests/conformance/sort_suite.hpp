// What the tests of sort share.
#pragma once

#include "conformance/cases.hpp"
#include "harness/key_fillers.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {

inline constexpr dtype index_types[] = {dtype::i64, dtype::u64, dtype::i32, dtype::u32};
inline constexpr dtype value_types[] = {dtype::i8, dtype::u16, dtype::f32, dtype::f64};

class sort_suite : public suite {
 protected:
  void check(const sort_case& job) { run(trial_of(job)); }

  /// The same keys alone, in pairs or for their positions; in either direction; in place or not.
  sort_case in_any_form(sort_case job) {
    const std::int64_t form = roll(4);
    if (form == 0) job.value_type = pick(value_types);
    if (form == 1) job.index_type = pick(index_types);
    job.descending = one_in(3);
    job.keys_in_place = !job.index_type && job.in.layout == order::dense && one_in(3);
    job.values_in_place = job.value_type && job.values_in.layout == order::dense && one_in(2);
    return job;
  }

  /// The same with a range of the bits, if the keys are integers.
  sort_case on_some_bits(sort_case job) {
    if (is_float(job.type)) return job;
    const int width = 8 * size_of(job.type);
    job.start_bit = static_cast<int>(roll(width));
    if (!one_in(3)) job.end_bit = job.start_bit + 1 + static_cast<int>(roll(width - job.start_bit));
    return job;
  }

  filler any_keys() {
    return pick({drawn(pick(workloads::all_distributions)), random_bits(), ordinary(random_bits()),
                 with_specials(mixed(), 20), clustered(30, 3)});
  }
};

}  // namespace lanewise::tests
