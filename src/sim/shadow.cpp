#include "sim/shadow.hpp"

#include <sys/mman.h>

#include <new>
#include <utility>

#include "sim/grid.hpp"

namespace lanewise::sim {
namespace {

// Pages come from one range of addresses, in large pages of the system's: a fault for each 4 KiB would cost as much as
// the checks. There is room for the simulator's memory, and as much again of the host's that is pinned.
constexpr std::size_t range_bytes = 8 * model::memory_bytes;

/// This much is kept between launches: new memory costs more than clearing old.
constexpr std::size_t kept_pages = 4096;

shadow_page* all_pages() {
  static shadow_page* const pages = [] {
    void* mapped =
        mmap(nullptr, range_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    madvise(mapped, range_bytes, MADV_HUGEPAGE);
    return static_cast<shadow_page*>(mapped);
  }();
  return pages;
}

}  // namespace

global_shadow::global_shadow() : range_(all_pages()) {}

global_shadow::~global_shadow() {
  for (region* place : touched_) {
    if (std::exchange(place->written_now, false)) place->written = true;
    place->shadow = {};
  }
  if (pages_ > kept_pages) madvise(range_ + kept_pages, (pages_ - kept_pages) * sizeof(shadow_page), MADV_DONTNEED);
}

void global_shadow::add_page(region& place, std::size_t page) {
  if (place.shadow.empty()) {
    place.shadow.resize(place.bytes / 4 / shadow_page::count + 1);
    touched_.push_back(&place);
  }
  if (pages_ == range_bytes / sizeof(shadow_page))
    misused("a kernel touched more than 2 GiB, the most that is simulated");
  if (pages_ < kept_pages) range_[pages_] = {};
  place.shadow[page] = &range_[pages_++];
}

}  // namespace lanewise::sim
