#include "sim/knowledge.hpp"

#include <array>

namespace lanewise::sim {

using tree = std::shared_ptr<const knowledge::node>;

namespace {

constexpr int bits_per_level = 3;
constexpr int branching = 1 << bits_per_level;

}  // namespace

struct knowledge::node {
  std::array<tree, branching> children{};
  std::uint32_t time = 0;  ///< Only in a leaf, where it is never zero.
};

namespace {

tree with(const tree& old, int bits, std::uint32_t key, std::uint32_t time) {
  auto changed = old ? std::make_shared<knowledge::node>(*old) : std::make_shared<knowledge::node>();
  if (bits == 0) {
    changed->time = time;
  } else {
    tree& child = changed->children[key >> (bits - bits_per_level) & (branching - 1)];
    child = with(child, bits - bits_per_level, key, time);
  }
  return changed;
}

tree joined(const tree& one, const tree& other) {
  if (one == other || !other) return one;
  if (!one) return other;
  // Of two equal branches the same one is always kept, so that later joins find them identical and stop there.
  const auto& [first, second] = one < other ? std::tie(one, other) : std::tie(other, one);
  if (first->time != 0) return second->time > first->time ? second : first;
  knowledge::node both;
  for (int child = 0; child < branching; ++child) {
    both.children[child] = joined(first->children[child], second->children[child]);
  }
  if (both.children == first->children) return first;
  if (both.children == second->children) return second;
  return std::make_shared<knowledge::node>(std::move(both));
}

}  // namespace

std::uint32_t knowledge::time_of(std::uint32_t key) const {
  const node* at = root_.get();
  for (int bits = key_bits; bits > 0 && at != nullptr; bits -= bits_per_level) {
    at = at->children[key >> (bits - bits_per_level) & (branching - 1)].get();
  }
  return at != nullptr ? at->time : 0;
}

void knowledge::learn(std::uint32_t key, std::uint32_t time) {
  if (time > time_of(key)) root_ = with(root_, key_bits, key, time);
}

void knowledge::learn(const knowledge& other) { root_ = joined(root_, other.root_); }

}  // namespace lanewise::sim
