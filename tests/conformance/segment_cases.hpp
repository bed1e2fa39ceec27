// How a reduce or a scan with segments becomes a trial.
#pragma once

#include "conformance/cases.hpp"

namespace lanewise::tests {

/// Offsets for `size` items: whole rounds of the lengths, so those of the last round may be cut short or empty.
operand offsets_of(const shape& lengths, std::int64_t size, int offset = 0);

/// Offsets of `count` segments whose lengths follow a power law, and differ with each seed.
operand skewed_offsets(std::int64_t count, std::int64_t size);

/// Operands: in, out, segments.
trial trial_of(const fold_case& job, const operand& offsets);

/// For the contracts that all patterns share.
std::vector<trial> segmented_samples(fold_kind kind, const fold& other);

}  // namespace lanewise::tests
