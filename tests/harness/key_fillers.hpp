// Keys with a pattern in their bits, for the paths that a sort chooses by looking at its data. A float gets the same
// bits as an integer of its width would.
#pragma once

#include "harness/fillers.hpp"

namespace lanewise::tests {

/// Every bit is random, so floats have NaNs of both signs and many payloads.
filler random_bits();

/// Random bits where `mask` has ones. The others are the same in every key.
filler varying_in(std::uint64_t mask);

/// Random, but the top `count` bytes of a key are equal: each byte is spread evenly, though no two together are.
filler equal_top_bytes(int count);

/// Random centres, each with about `members` keys that differ from it only in their low `loose_bits`.
filler clustered(int members, int loose_bits);

/// Random, but one key in `every` differs from a common centre only in its low `loose_bits`.
filler one_cluster(int every, int loose_bits);

/// `base`, with a number in place of each NaN and -0.0: then floats that tie have the same bits.
filler ordinary(const filler& base);

}  // namespace lanewise::tests
