// Pieces of the messages of findings.
#pragma once

#include <sstream>
#include <string>

#include "sim/regions.hpp"
#include "sim/threads.hpp"

namespace lanewise::sim {

template <class... Parts>
std::string sentence(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

inline const char* verb(const access& made) {
  return made.kind == access_kind::load ? "reads" : made.kind == access_kind::store ? "writes" : "updates";
}

inline std::string name_of(const region& place) {
  if (place.kind == memory_kind::shared && &place != &dynamic_shared_region()) return "shared " + place.name;
  return place.name.empty() ? sentence("an allocation of ", place.bytes, " bytes") : place.name;
}

/// Such as "item 5 of 'tile'", taking items to be as wide as the access.
inline std::string spot(const access& made, const region& place) {
  const auto offset = static_cast<std::int64_t>(place.offset_of(made.address));
  const auto width = static_cast<std::int64_t>(made.bytes);
  if (offset == 0 && place.bytes == made.bytes) return name_of(place);
  if (offset % width == 0) return sentence("item ", offset / width, " of ", name_of(place));
  return sentence(width, " bytes at byte ", offset, " of ", name_of(place));
}

}  // namespace lanewise::sim
