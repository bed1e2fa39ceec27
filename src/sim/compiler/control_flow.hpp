// Questions about the jumps in a listing. Each takes the index of a statement.
#pragma once

#include <optional>
#include <span>

#include "sim/compiler/listing.hpp"

namespace lanewise::sim {

/// g++ calls it at the start of each basic block that is not empty.
inline constexpr std::string_view branch_hook = "__sanitizer_cov_trace_pc";

class control_flow {
 public:
  struct way_out {
    bool does_nothing_else;
    std::string_view last_position;  ///< The operands of the block's last `.loc`, if it has one after its hook.
  };

  explicit control_flow(std::span<const statement> statements);

  bool jumps_back(std::size_t index) const;

  /// For a jump back: whether the loop has nothing in it, not even a hook.
  bool loops_idly(std::size_t index) const;

  /// In order. None unless a hook follows the label, and so no register is live there.
  const std::vector<std::size_t>& jumps_back_to(std::string_view label) const;

  /// For a call of the hook: whether its block goes straight to the one that ends the function.
  std::optional<way_out> leaves_function(std::size_t index) const;

 private:
  /// The first instruction from there on that is no `nop`.
  std::size_t next_work(std::size_t index) const;
  bool is_hook(std::size_t index) const { return statements_[index].rest.starts_with(branch_hook); }
  bool is_last_block(std::size_t index) const;

  std::span<const statement> statements_;
  std::unordered_map<std::string_view, std::size_t> labels_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> jumps_back_;
};

}  // namespace lanewise::sim
