// PTX instructions as C++ statements on the registers of lanewise_sim/ptx.hpp.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::sim {

struct instruction {
  std::string opcode;  ///< Such as "mul.lo.u32".
  /// C++ expressions of type `ptx::word`. A `{vector}` has several, as has `value|predicate`.
  std::vector<std::vector<std::string>> operands;
};

/// Nothing if the simulator lacks this form of the instruction.
std::optional<std::string> statement_for(const instruction& step);

/// The value of "%laneid" or the like.
std::optional<std::string> special_register(std::string_view name);

}  // namespace lanewise::sim
