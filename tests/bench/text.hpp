#pragma once

#include <string_view>

inline int occurrences(std::string_view text, std::string_view part) {
  int count = 0;
  for (auto place = text.find(part); place != std::string_view::npos; place = text.find(part, place + 1)) ++count;
  return count;
}
