// An `asm` statement of PTX becomes C++: its operands are copied into registers, each instruction is a statement, and
// the outputs are copied back.
#include <algorithm>
#include <charconv>

#include "sim/program/instructions.hpp"
#include "sim/program/translate.hpp"

namespace lanewise::sim {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// Removes and returns what comes before the first of these characters.
std::string_view take_until(std::string_view& text, const char* stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text = trimmed(text.substr(taken.size()));
  return trimmed(taken);
}

/// The parts between separators, with `{a, b}` as one part.
std::vector<std::string_view> parts_of(std::string_view list, char separator) {
  std::vector<std::string_view> parts;
  while (!trimmed(list).empty()) {
    const std::size_t end = list.find(separator, trimmed(list).starts_with('{') ? list.find('}') : 0);
    parts.push_back(trimmed(list.substr(0, end)));
    list.remove_prefix(end == npos ? list.size() : end + 1);
  }
  return parts;
}

/// The text of adjacent string literals, without comments.
std::string ptx_text(const token_list& code, token_range literals) {
  std::string text;
  for (std::size_t index = literals.first; index < literals.end; ++index) {
    if (code[index].kind != token_kind::string) code.refuse(index, "write this asm's instructions as string literals");
    const std::string_view literal = code[index].text;
    if (literal[0] != '"') {
      text += literal.substr(literal.find('(') + 1, literal.rfind(')') - literal.find('(') - 1);
      continue;
    }
    for (std::size_t at = 1; at + 1 < literal.size(); ++at) {
      text += literal[at] != '\\' ? literal[at] : literal[++at] == 'n' ? '\n' : ' ';
    }
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "%%") == 0) text.erase(at, 1);
    if (text.compare(at, 2, "//") == 0) text.erase(at, text.find('\n', at) - at);
    if (text.compare(at, 2, "/*") == 0) text.replace(at, std::min(text.find("*/", at), text.size()) + 2 - at, " ");
  }
  return text;
}

class assembly {
 public:
  assembly(const token_list& code, std::size_t keyword) : code_(code), keyword_(keyword) {}

  /// `"=r"(result)` or the like. Its expression is evaluated once, before any instruction.
  void add_operand(token_range operand) {
    std::size_t opener = operand.first;
    while (code_[opener].kind == token_kind::string) ++opener;
    if (opener == operand.first || !code_.is(opener, "(")) {
      code_.refuse(operand.first, "write each operand of an asm as \"r\"(expression)");
    }
    const std::string number = std::to_string(registers_.size());
    const std::string expression = code_.joined({opener, operand.end});
    const std::string word = declare('%' + number);
    const char use = code_[operand.first].text[1];
    if (use != '=' && use != '+') {
      operands_ += "::lanewise::sim::ptx::word " + word + '(' + expression + "); ";
      return;
    }
    const std::string target = "lanewise_output_" + number;
    operands_ += "auto& " + target + " = " + expression + "; ::lanewise::sim::ptx::word " + word;
    operands_ += use == '+' ? '(' + target + "); " : "; ";
    results_ += "::lanewise::sim::ptx::assign(" + target + ", " + word + "); ";
  }

  std::string translated(std::string_view text) {
    std::string steps;
    int depth = 0;
    while (!(text = trimmed(text)).empty()) {
      if (text[0] != '{' && text[0] != '}' && text[0] != ';') {
        steps += statement(take_until(text, ";"));
        continue;
      }
      depth += int{text[0] == '{'} - int{text[0] == '}'};
      if (depth < 0) break;
      steps += text[0];
      text.remove_prefix(1);
    }
    if (depth != 0) refuse("a PTX block that spans asm statements", "{");
    return "({ " + operands_ + "{ " + imported_names() + steps + " } " + results_ + "(void)0; })";
  }

 private:
  /// Declarations in a block hide the user's own `u32` or `lane`, which a using-directive would not.
  static std::string imported_names() {
    std::string text;
    for (const char* name : {"word",          "as",           "items",        "u8",      "s8",         "u16",
                             "s16",           "u32",          "s32",          "u64",     "s64",        "f32",
                             "f64",           "lane",         "high_product", "logic",   "shift_left", "shift_right",
                             "extract_field", "insert_field", "highest_bit",  "permute", "choose",     "source_lane",
                             "shuffle_from"}) {
      text.append("using ::lanewise::sim::ptx::").append(name).append("; ");
    }
    return text;
  }

  [[noreturn]] void refuse(const char* what, std::string_view found) const {
    code_.refuse(keyword_, "the simulator does not support " + (what + (" ('" + std::string(found))) +
                               "'); write it in C++ or with an intrinsic");
  }

  std::string declare(const std::string& name) {
    return registers_.try_emplace(name, "lanewise_register_" + std::to_string(registers_.size())).first->second;
  }

  /// `.reg .u32 low, high, spare<4>`, after its first word.
  std::string declarations(std::string_view text) {
    constexpr int most_registers = 1024;
    take_until(text, " \t\r\n");
    std::string result;
    for (std::string_view rest : parts_of(text, ',')) {
      const std::string name(take_until(rest, "<"));
      int count = 1;
      if (!rest.empty()) std::from_chars(rest.data() + 1, rest.data() + rest.size(), count);
      if (count > most_registers) refuse("more than 1,024 registers", text);
      for (int number = 0; number < count; ++number) {
        result += "word " + declare(rest.empty() ? name : name + std::to_string(number)) + "; ";
      }
    }
    return result;
  }

  std::string value_of(std::string_view text, bool is_float) const {
    if (text == "_") return "word()";
    if (text.starts_with('!')) return "word(!" + value_of(trimmed(text.substr(1)), false) + ".bits)";
    if (text.starts_with('[') && text.ends_with(']')) {
      std::string sum = "word(0";
      for (const std::string_view term : parts_of(text.substr(1, text.size() - 2), '+')) {
        sum += " + " + value_of(term, false) + ".bits";
      }
      return sum + ')';
    }
    if (const auto found = registers_.find(std::string(text)); found != registers_.end()) return found->second;
    if (const std::optional<std::string> special = special_register(text)) return *special;
    const std::size_t digit = text.starts_with('-') ? 1 : 0;
    const bool is_number =
        text.find_first_of("0123456789") == digit && text.find_first_not_of("0123456789abcdefABCDEFxXU.+-") == npos;
    if (!is_number) refuse("this PTX operand, which is no register of this asm", text);
    if (text.size() > 2 && text[0] == '0' && std::string_view("fFdD").find(text[1]) != npos) {
      return "word(0x" + std::string(text.substr(2)) + "ULL)";
    }
    if (text.find('.') != npos) return (is_float ? "word(f32(" : "word(f64(") + std::string(text) + "))";
    return "word(" + std::string(text.substr(0, text.find('U'))) + "ULL)";
  }

  std::string statement(std::string_view text) {
    const std::string_view whole = text;
    std::string condition;
    if (text.starts_with('@')) condition = "if (" + value_of(take_until(text, " \t\r\n").substr(1), false) + ".bits) ";
    if (text.starts_with(".reg")) return declarations(trimmed(text.substr(4)));
    instruction step{std::string(take_until(text, " \t\r\n%[{")), {}};
    if (step.opcode.ends_with(':') || step.opcode.starts_with("bra")) refuse("branches and labels in PTX", step.opcode);
    // An unknown instruction is better news than its unknown operands.
    std::vector<std::vector<std::string_view>> operands;
    for (const std::string_view operand : parts_of(text, ',')) {
      const bool is_vector = operand.starts_with('{') && operand.ends_with('}');
      operands.push_back(is_vector ? parts_of(operand.substr(1, operand.size() - 2), ',') : parts_of(operand, '|'));
      if (operands.back().empty()) refuse("this PTX instruction", whole);
      step.operands.emplace_back(operands.back().size(), "word(0ULL)");
    }
    if (!statement_for(step)) refuse("this PTX instruction", whole);
    for (std::size_t index = 0; index < operands.size(); ++index) {
      std::ranges::transform(operands[index], step.operands[index].begin(),
                             [&](std::string_view part) { return value_of(part, step.opcode.ends_with("32")); });
    }
    const std::optional<std::string> result = statement_for(step);
    if (!result) refuse("this PTX instruction", whole);
    return condition + "{ " + *result + " } ";
  }

  const token_list& code_;
  std::size_t keyword_;
  std::map<std::string, std::string> registers_;
  std::string operands_;
  std::string results_;
};

}  // namespace

void translate_assembly(token_list& code, std::size_t keyword) {
  std::size_t opener = keyword + 1;
  while (code.is_word(opener)) ++opener;
  if (!code.is(opener, "(") || code[opener].partner == 0) return;
  const token_range inside = code.inside(opener);

  // The instructions, the outputs, the inputs, and what it clobbers.
  std::vector<token_range> sections{inside};
  for (std::size_t at = inside.first; at < inside.end; at = code.after(at)) {
    if (!code.is(at, ":") && !code.is(at, "::")) continue;
    sections.back().end = at;
    if (code.is(at, "::")) sections.push_back({at, at});
    sections.push_back({at + 1, inside.end});
  }
  sections.resize(3);

  assembly statement(code, keyword);
  for (const token_range list : {sections[1], sections[2]}) {
    for (const token_range operand : code.split(list)) statement.add_operand(operand);
  }
  std::string text = statement.translated(ptx_text(code, sections[0]));
  code.erase({keyword, inside.end + 1});
  code.replace(keyword, std::move(text));
}

}  // namespace lanewise::sim
