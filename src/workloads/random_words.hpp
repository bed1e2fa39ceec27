// Random numbers that are a function of a key and an index, for the generators.
#pragma once

#include <cstdint>

namespace lanewise::workloads {

using word = std::uint64_t;

/// The word at `index` in the SplitMix64 sequence (Steele, Lea and Flood) that starts from `key`.
inline word random_word(word key, word index) {
  word bits = key + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// A random one-to-one map of the numbers of `width` bits: each step can be undone.
class permutation {
 public:
  permutation(word key, int width) : mask_(~word{0} >> (64 - width)), shift_((width + 1) / 2) {
    for (int round = 0; round < rounds; ++round) keys_[round] = random_word(~key, round);
  }

  word operator()(word value) const {
    for (const word key : keys_) {
      value = ((value + (key >> 32)) * (key | 1)) & mask_;
      value ^= value >> shift_;
    }
    return value;
  }

 private:
  static constexpr int rounds = 4;
  word mask_;
  int shift_;
  word keys_[rounds];
};

}  // namespace lanewise::workloads
