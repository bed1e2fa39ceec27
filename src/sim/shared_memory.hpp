// A `__shared__` variable is an ordinary static one. Resident blocks take turns to have their own contents in it.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "sim/regions.hpp"
#include "sim/threads.hpp"

namespace lanewise::sim {

class shared_memory {
 public:
  shared_memory() = default;
  shared_memory(const shared_memory&) = delete;
  shared_memory& operator=(const shared_memory&) = delete;
  ~shared_memory() {
    for (region* variable : variables_) variable->shared_offset = -1;
  }

  void add(region& variable, std::span<block_state> blocks) {
    variable.shared_offset = static_cast<std::ptrdiff_t>(bytes_);
    variables_.push_back(&variable);
    bytes_ += (variable.bytes + 3) / 4 * 4;
    std::memset(variable.start, static_cast<int>(unset), variable.bytes);
    for (block_state& block : blocks) grow(block);
  }

  /// For a block that starts in the place of one that has ended.
  void clear(block_state& block) {
    if (owner_ == &block) owner_ = nullptr;
    block.shared.clear();
    block.shared_shadow.clear();
    grow(block);
  }

  void lend_to(block_state& block) {
    if (owner_ == &block) return;
    for (const region* variable : variables_) {
      if (owner_ != nullptr) std::memcpy(&owner_->shared[variable->shared_offset], variable->start, variable->bytes);
      std::memcpy(variable->start, &block.shared[variable->shared_offset], variable->bytes);
    }
    owner_ = &block;
  }

 private:
  /// Not zero, or a kernel that forgets to clear its counters would get the right answer.
  static constexpr std::byte unset{0xcd};

  void grow(block_state& block) const {
    block.shared.resize(bytes_, unset);
    block.shared_shadow.resize(bytes_ / 4);
  }

  std::vector<region*> variables_;
  std::size_t bytes_ = 0;
  block_state* owner_ = nullptr;
};

}  // namespace lanewise::sim
