#include "sim/shadow.hpp"

#include <utility>

namespace lanewise::sim {
namespace {

/// Some are kept between launches: new memory costs more than clearing old.
std::vector<shadow_page*>& spare_pages() {
  static auto& pages = *new std::vector<shadow_page*>;
  return pages;
}

constexpr std::size_t most_spare_pages = 4096;

}  // namespace

global_shadow::~global_shadow() {
  for (region* place : touched_) {
    if (std::exchange(place->written_now, false)) place->written = true;
    for (shadow_page* page : std::exchange(place->shadow, {})) {
      if (page != nullptr && spare_pages().size() < most_spare_pages) {
        spare_pages().push_back(page);
      } else {
        delete page;
      }
    }
  }
}

void global_shadow::add_page(region& place, std::size_t page) {
  if (place.shadow.empty()) {
    place.shadow.resize(place.bytes / 4 / shadow_page::count + 1);
    touched_.push_back(&place);
  }
  if (spare_pages().empty()) {
    place.shadow[page] = new shadow_page{};
  } else {
    place.shadow[page] = spare_pages().back();
    spare_pages().pop_back();
    *place.shadow[page] = {};
  }
  ++pages_;
}

}  // namespace lanewise::sim
