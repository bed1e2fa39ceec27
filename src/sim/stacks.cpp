#include "sim/stacks.hpp"

#include <sys/mman.h>

#include <new>

namespace lanewise::sim {
namespace {

// A stack, its stamps, and an odd number of cache lines, so that the tops of the stacks do not compete for one set.
constexpr std::size_t slot_bytes = stack_pool::stack_bytes + stack_pool::stack_bytes / 4 + 11 * 64;

// A frame that is too large is noticed only after it has been made, and then it must lie in memory of ours.
constexpr std::size_t lead_bytes = std::size_t{1} << 30;
constexpr std::size_t total_bytes = lead_bytes + slot_bytes * model::resident_blocks * model::threads_per_block;

}  // namespace

stack_pool::stack_pool() {
  void* mapped = mmap(nullptr, total_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  madvise(mapped, total_bytes, MADV_NOHUGEPAGE);
  memory_ = static_cast<std::byte*>(mapped);
}

stack_pool& stack_pool::shared() {
  static auto& only = *new stack_pool;
  return only;
}

std::byte* stack_pool::take() {
  if (spare_.empty()) return memory_ + lead_bytes + slot_bytes * used_++;
  std::byte* stack = spare_.back();
  spare_.pop_back();
  return stack;
}

void stack_pool::reset() {
  spare_.clear();
  used_ = 0;
}

bool stack_pool::holds(const void* address) const {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory_) < total_bytes;
}

}  // namespace lanewise::sim
