// A stack for each thread that has started and not ended. They are only addresses until they are touched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "sim/simulator.hpp"

namespace lanewise::sim {

/// What a local variable holds until it is set.
inline constexpr std::uint32_t unset_word = 0xfefefefe;

inline bool holds_unset_word(const void* address) { return std::memcmp(address, &unset_word, sizeof(unset_word)) == 0; }

class stack_pool {
 public:
  /// For the simulator's own calls, below the deepest frame that a kernel may have.
  static constexpr std::size_t reserve_bytes = 64 << 10;
  static constexpr std::size_t stack_bytes = reserve_bytes + model::local_bytes_per_thread + (16 << 10);

  /// The process's one. Throws std::bad_alloc if there are not enough addresses.
  static stack_pool& shared();

  std::byte* take();
  void give_back(std::byte* stack) { spare_.push_back(stack); }

  /// Takes them all back, whatever is on them.
  void reset();

  bool holds(const void* address) const;

  /// For the word at `offset` in a stack: the `stack_stamp` of the last thread that wrote it.
  static std::uint8_t& stamp(std::byte* stack, std::size_t offset) {
    return reinterpret_cast<std::uint8_t*>(stack)[stack_bytes + (stack_bytes - 1 - offset) / 4 + 1];
  }

  /// Differs from those of the last 254 threads that had this stack.
  static std::uint8_t next_stamp(std::byte* stack) {
    auto& last = reinterpret_cast<std::uint8_t&>(stack[stack_bytes]);
    return last = last % 255 + 1;
  }

 private:
  stack_pool();

  std::byte* memory_;
  std::size_t used_ = 0;
  std::vector<std::byte*> spare_;
};

}  // namespace lanewise::sim
