#include "sim/compiler/control_flow.hpp"

namespace lanewise::sim {

control_flow::control_flow(std::span<const statement> statements) : statements_(statements) {
  for (std::size_t index = 0; index < statements.size(); ++index) {
    const statement& line = statements[index];
    if (line.is_label() && line.word.starts_with(".L")) labels_.emplace(line.label(), index);
    if (jumps_back(index) && is_hook(next_work(labels_.at(line.rest)))) jumps_back_[line.rest].push_back(index);
  }
}

std::size_t control_flow::next_work(std::size_t index) const {
  while (!statements_[index].is_instruction() || statements_[index].word == "nop") ++index;
  return index;
}

bool control_flow::jumps_back(std::size_t index) const {
  const statement& line = statements_[index];
  if (!line.word.starts_with('j') || line.is_label()) return false;
  const auto target = labels_.find(line.rest);
  return target != labels_.end() && target->second < index;
}

bool control_flow::loops_idly(std::size_t index) const {
  return statements_[index].word == "jmp" && next_work(labels_.at(statements_[index].rest)) == index;
}

const std::vector<std::size_t>& control_flow::jumps_back_to(std::string_view label) const {
  static const std::vector<std::size_t> none;
  const auto found = jumps_back_.find(label);
  return found == jumps_back_.end() ? none : found->second;
}

// Its hook is followed only by moves and jumps ahead, and then by `ret`.
bool control_flow::is_last_block(std::size_t index) const {
  if (!is_hook(index)) return false;
  while (true) {
    index = next_work(index + 1);
    const statement& line = statements_[index];
    if (line.word == "ret") return true;
    if (line.word == "jmp" && labels_.contains(line.rest) && !jumps_back(index)) {
      index = labels_.at(line.rest);
    } else if (line.word == "call" || line.word.starts_with('j')) {
      return false;
    }
  }
}

std::optional<control_flow::way_out> control_flow::leaves_function(std::size_t index) const {
  way_out way{true, {}};
  bool has_statement = false;
  while (true) {
    const statement& line = statements_[++index];
    if (line.word == ".loc") way.last_position = line.rest;
    if (!line.is_instruction()) continue;
    if (line.word == "ret") return {};
    if (line.word == "jmp") {
      const auto target = labels_.find(line.rest);
      return target != labels_.end() && is_last_block(next_work(target->second)) ? std::optional(way) : std::nullopt;
    }
    // A `return` that is the last thing in its function needs no jump, and is only a `nop`.
    if (is_hook(index))
      return has_statement && way.does_nothing_else && is_last_block(index) ? std::optional(way) : std::nullopt;
    has_statement = true;
    if (line.word != "nop") way.does_nothing_else = false;
  }
}

}  // namespace lanewise::sim
