#include "harness/memory.hpp"

#include <lanewise/buffer.hpp>
#include <lanewise/detail/host_device.hpp>

#include <map>
#include <new>
#include <vector>

#include "harness/settings.hpp"

namespace lanewise::tests {
namespace {

using owned_bytes = std::shared_ptr<buffer<std::byte>>;

std::map<device_kind, context> contexts;
std::map<std::pair<device_kind, std::int64_t>, std::vector<owned_bytes>> pools;

}  // namespace

const context& shared_context(device_kind kind) {
  if (!contexts.contains(kind)) {
    contexts.emplace(kind, kind == device_kind::cpu   ? context::cpu()
                           : kind == device_kind::sim ? context::sim()
                                                      : context::cuda());
  }
  return contexts.at(kind);
}

bool has_exact_memory(device_kind kind) { return kind == device_kind::sim || chosen_settings().exact_memory; }

std::shared_ptr<std::byte> borrow_bytes(device_kind kind, std::int64_t size) {
  const bool exact = has_exact_memory(kind);
  if (exact && kind == device_kind::cpu) {  // A buffer would round the size up.
    constexpr std::align_val_t alignment{256};
    return {static_cast<std::byte*>(operator new(size, alignment)),
            [](std::byte* memory) { operator delete(memory, alignment); }};
  }
  constexpr std::int64_t largest_kept = 1 << 28;
  if (exact || size > largest_kept) {
    const auto own = std::make_shared<buffer<std::byte>>(shared_context(kind), std::max<std::int64_t>(size, 1));
    return {own, own->data()};
  }
  const std::int64_t rounded = detail::power_of_two_above(size);
  std::vector<owned_bytes>& pool = pools[{kind, rounded}];
  for (const owned_bytes& candidate : pool) {
    if (candidate.use_count() == 1) return {candidate, candidate->data()};
  }
  pool.push_back(std::make_shared<buffer<std::byte>>(shared_context(kind), rounded));
  return {pool.back(), pool.back()->data()};
}

void release_shared_state() {
  pools.clear();
  contexts.clear();
}

}  // namespace lanewise::tests
