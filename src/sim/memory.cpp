#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <map>

#include "sim/modules.hpp"
#include "sim/regions.hpp"
#include "sim/simulator.hpp"

namespace lanewise::sim {

alignas(256) unsigned char dynamic_shared_memory[model::shared_bytes_per_block + shared_gap];

namespace {

constexpr std::size_t least_gap = 1 << 20;
constexpr std::size_t narrow_miss = 4096;

/// For each megabyte of addresses, folded onto a few: how many device allocations reach into it.
std::array<std::atomic<std::uint16_t>, 1 << 18> allocations_in;

std::atomic<std::uint16_t>& allocations_at(std::uintptr_t megabyte) {
  return allocations_in[megabyte % allocations_in.size()];
}

void count_allocation(const region& place, int change) {
  if (place.kind != memory_kind::device) return;
  const auto start = reinterpret_cast<std::uintptr_t>(place.start);
  for (std::uintptr_t megabyte = start >> 20; megabyte <= (start + place.bytes) >> 20; ++megabyte)
    allocations_at(megabyte) += change;
}

struct address_space {
  std::recursive_mutex mutex;
  std::map<const void*, region> regions;
  std::deque<const void*> freed;  ///< Their addresses stay taken for a while, so that a later use is known for one.
  std::size_t allocated = 0;
  std::size_t modules_known = 0;

  region& add(region added) { return regions.insert_or_assign(added.start, std::move(added)).first->second; }
};

address_space& space() {
  static auto& only = *new address_space;  // Never destroyed: static objects may free their memory after it.
  return only;
}

void learn_variables() {
  for (; space().modules_known < modules().size(); ++space().modules_known) {
    const module_table& module = *modules()[space().modules_known];
    for (const variable_entry& variable : std::span(module.variables, module.variable_count)) {
      // The flag that says whether a static has been constructed is the compiler's business, not the kernel's.
      const bool guard = std::string_view(variable.symbol).starts_with("_ZGV");
      const auto kind = guard ? memory_kind::literal : static_cast<memory_kind>(variable.kind);
      space().add({{variable.start, variable.bytes, kind, '\'' + short_name_of(variable.symbol) + '\'', false},
                   kind == memory_kind::shared ? shared_gap : 0,
                   kind != memory_kind::variable});
    }
  }
}

void retire(region& old) {
  space().allocated -= old.bytes;
  old.freed = true;
  madvise(old.start, old.bytes, MADV_DONTNEED);
  space().freed.push_back(old.start);
  if (space().freed.size() <= 32) return;
  const auto oldest = space().regions.extract(space().freed.front());
  count_allocation(oldest.mapped(), -1);
  munmap(oldest.mapped().start - oldest.mapped().gap, oldest.mapped().bytes + 2 * oldest.mapped().gap);
  space().freed.pop_front();
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_device() { return std::unique_lock(space().mutex); }

region* region_near(const void* address) {
  learn_variables();
  auto& regions = space().regions;
  const auto after = regions.upper_bound(address);
  region* nearest = nullptr;
  std::size_t least = SIZE_MAX;
  const auto consider = [&](region& candidate, std::size_t distance) {
    // Next to a host variable there is only more host memory.
    if (!candidate.on_device || distance >= std::min(least, std::max(candidate.gap, narrow_miss))) return;
    nearest = &candidate;
    least = distance;
  };
  if (after != regions.begin()) {
    region& before = std::prev(after)->second;
    if (before.holds(address, 1)) return &before;
    consider(before, before.offset_of(address) - before.bytes);
  }
  if (after != regions.end()) consider(after->second, -after->second.offset_of(address));
  return nearest;
}

bool may_be_allocated(const void* address) {
  return allocations_at(reinterpret_cast<std::uintptr_t>(address) >> 20).load(std::memory_order_relaxed) != 0;
}

region& dynamic_shared_region() {
  static region& only = space().add({{reinterpret_cast<std::byte*>(dynamic_shared_memory), 0, memory_kind::shared,
                                      "the dynamic shared memory", false}});
  return only;
}

bool is_literal(const void* address) {
  const auto search = [](dl_phdr_info* image, std::size_t, void* wanted) -> int {
    return std::ranges::any_of(std::span(image->dlpi_phdr, image->dlpi_phnum), [&](const auto& segment) {
      const bool constant = segment.p_type == PT_GNU_RELRO || (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W));
      return constant &&
             reinterpret_cast<std::uintptr_t>(wanted) - image->dlpi_addr - segment.p_vaddr < segment.p_memsz;
    });
  };
  return dl_iterate_phdr(search, const_cast<void*>(address)) != 0;
}

void* allocate(std::size_t bytes, memory_kind kind, std::string name) {
  const auto lock = lock_device();
  if (bytes > model::memory_bytes - space().allocated) return nullptr;
  // Addresses cost nothing, and with this many on each side a wrong index seldom lands in another allocation.
  const std::size_t gap = (2 * bytes / least_gap + 1) * least_gap;
  void* mapped =
      mmap(nullptr, bytes + 2 * gap, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  space().allocated += bytes;
  region& added = space().add({{static_cast<std::byte*>(mapped) + gap, bytes, kind, std::move(name), false}, gap});
  added.written = kind != memory_kind::device;
  count_allocation(added, 1);
  return added.start;
}

bool release(void* start) {
  const auto lock = lock_device();
  const auto found = space().regions.find(start);
  if (found == space().regions.end() || found->second.freed) return false;
  if (found->second.gap >= least_gap) {
    retire(found->second);
    return true;
  }
  if (found->second.kind != memory_kind::pinned) return false;
  space().regions.erase(found);
  return true;
}

std::size_t allocated_bytes() {
  const auto lock = lock_device();
  return space().allocated;
}

void pin(void* start, std::size_t bytes) {
  const auto lock = lock_device();
  learn_variables();
  space().add({{static_cast<std::byte*>(start), bytes, memory_kind::pinned, {}, false}});
}

std::optional<extent> extent_near(const void* address) {
  const auto lock = lock_device();
  const region* found = region_near(address);
  if (found == nullptr || !found->on_device) return {};
  return static_cast<const extent&>(*found);
}

std::optional<extent> adopt_variable(const void* start) {
  const auto lock = lock_device();
  region* found = region_near(start);
  if (found == nullptr || found->start != start) return {};
  if (found->kind != memory_kind::variable && found->kind != memory_kind::constant) return {};
  found->on_device = true;
  return static_cast<const extent&>(*found);
}

void mark_written(const void* address) {
  const auto lock = lock_device();
  if (region* found = region_near(address)) found->written = true;
}

}  // namespace lanewise::sim
