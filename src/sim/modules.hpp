// From an address in compiled code to its line, and from a symbol to its name.
#pragma once

#include <lanewise_sim/machine.hpp>

#include <span>
#include <string>

#include "sim/module_table.hpp"
#include "sim/report.hpp"

namespace lanewise::sim {

std::span<const module_table* const> modules();

struct code_place {
  const module_table* module = nullptr;
  const code_row* row = nullptr;  ///< Null in code that was not compiled for the simulator.

  bool borrowed() const { return row != nullptr && (row->flags & code_row::borrowed) != 0; }
};

/// Of the call that returns to this address.
code_place place_of(const void* return_address);

inline call_site caller_of(call_site callee) {
  const auto* frame = static_cast<const void* const*>(callee.frame);
  return {frame[1], frame[0]};
}

/// Adds the file to the report if it is not there yet.
source_line line_in(report& results, const file_entry& file, int line);

/// In full, without the namespaces that only keep back ends apart.
std::string signature_of(const char* symbol);

/// As in the source: no namespace, template arguments or parameters.
std::string short_name_of(const char* symbol);

}  // namespace lanewise::sim
