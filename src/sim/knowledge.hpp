// A vector clock: for each key, a time before which its accesses are known to have happened.
//
// A chain of n blocks that each learn all that the last one knew would cost n * n as arrays. These are trees that never
// change and share their branches, so that each step costs only what it adds.
#pragma once

#include <cstdint>
#include <memory>

namespace lanewise::sim {

class knowledge {
 public:
  static constexpr int key_bits = 30;

  bool empty() const { return root_ == nullptr; }

  /// Zero if nothing is known.
  std::uint32_t time_of(std::uint32_t key) const;

  void learn(std::uint32_t key, std::uint32_t time);
  void learn(const knowledge& other);

  struct node;

 private:
  std::shared_ptr<const node> root_;
};

}  // namespace lanewise::sim
