#include "sim/sites.hpp"

namespace lanewise::sim {

line_record& site_table::line_at(const module_table& module, const code_row& row) {
  if (row.line == 0) return lines_[0];
  const file_entry* file = &module.files[row.file];
  const auto line = static_cast<int>(row.line);
  line_record*& known = known_lines_[{file, line}];
  if (known == nullptr) known = &lines_.emplace_back(file, line, lines_.size());
  return *known;
}

site& site_table::look_up(const void* address) {
  site& found = sites_[address];
  if (found.address != nullptr) return found;
  found.address = address;
  found.place = place_of(address);
  const bool known = found.place.row != nullptr && !found.place.borrowed();
  found.line = known ? &line_at(*found.place.module, *found.place.row) : &lines_[0];
  return found;
}

}  // namespace lanewise::sim
