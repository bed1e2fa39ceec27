// `kernel<<<shape>>>(arguments)` becomes `launcher(probe, call, shape)(arguments)`: see lanewise_sim/launcher.hpp.
#include <algorithm>
#include <array>

#include "sim/program/translate.hpp"

namespace lanewise::sim {
namespace {

bool ends_operand(const token_list& code, std::size_t index) {
  constexpr std::array<std::string_view, 5> before_statement{"else", "do", "return", "co_return", "template"};
  if (code.is(index, "]") || code.is(index, ">")) return true;
  if (code.is(index, ")")) {
    const std::string_view before = code[code[index].partner - 1].text;
    const bool is_cast = code.is(index - 1, "void") && code[index].partner == index - 2;
    return !is_cast && before != "if" && before != "while" && before != "for" && before != "switch" &&
           before != "constexpr";
  }
  return code.is_word(index) && std::ranges::count(before_statement, code[index].text) == 0;
}

/// The `<` that this `>` closes, or 0.
std::size_t template_opener(const token_list& code, std::size_t closer) {
  int depth = 0;
  for (std::size_t at = closer; at > 0 && !code.is(at, ";"); --at) {
    if (code.is_closer(at)) {
      at = code[at].partner;
      if (at == 0) break;
    } else if (code.is(at, "<") && code.is(at - 1, "<")) {
      --at;  // A shift, as in `kernel<1 << 8>`.
    } else if (!code.is(at + 1, "=")) {
      depth += int{code.is(at, ">")} - int{code.is(at, "<")};
      // A shift to the right must be in brackets there, so `>>` always closes two lists.
      if (depth == 0) return at;
    }
  }
  return 0;
}

/// Walks back over a name, a member, an element or a call. Returns the first token, or 0.
std::size_t kernel_start(const token_list& code, std::size_t last) {
  for (std::size_t at = last; ends_operand(code, at);) {
    if (code.is_word(at)) {
      const std::size_t joint = code.is(at - 1, "template") ? at - 2 : at - 1;
      if (!code.is(joint, "::") && !code.is(joint, ".") && !code.is(joint, "->")) return at;
      if (!ends_operand(code, joint - 1)) return joint;
      at = joint - 1;
    } else {
      const std::size_t opener = code.is(at, ">") ? template_opener(code, at) : code[at].partner;
      if (opener == 0 || !ends_operand(code, opener - 1)) return opener;
      at = opener - 1;
    }
  }
  return 0;
}

/// The first `>` of the `>>>(` that ends the shape, or 0. One that comes earlier closes templates.
std::size_t shape_end(const token_list& code, std::size_t first) {
  std::size_t found = 0;
  for (std::size_t at = first; at < code.size() && !code.is(at, ";") && !code.is_closer(at); at = code.after(at)) {
    const auto thrice = [&](const char* text) {
      return code.is(at, text) && code.is(at + 1, text) && code.is(at + 2, text);
    };
    if (thrice("<")) break;
    if (thrice(">") && code.is(at + 3, "(") && code[at + 3].partner != 0) found = at;
  }
  return found;
}

bool is_literal_zero(const token_list& code, token_range argument) {
  const std::string_view text = code[argument.first].text;
  return argument.size() == 1 && (text == "__null" || (text[0] == '0' && text.find_first_not_of("0uUlL") == text.npos));
}

struct forwarding {
  std::string parameters = "auto&... lanewise_all";
  std::string arguments = "lanewise_all...";
};

/// A 0 converts to a pointer only while it is a literal, so those are written out again.
forwarding forwarding_of(const token_list& code, token_range list) {
  forwarding one_by_one{"", ""};
  bool has_zero = false;
  for (const token_range argument : code.split(list)) {
    if (code.is(argument.end - 1, "...")) return {};
    const std::string comma = argument.first == list.first ? "" : ", ";
    const std::string name = "lanewise_" + std::to_string(argument.first - list.first);
    const bool is_zero = is_literal_zero(code, argument);
    has_zero |= is_zero;
    one_by_one.parameters.append(comma).append("auto& ").append(name);
    one_by_one.arguments.append(comma).append(is_zero ? code.joined(argument) : name);
  }
  return has_zero ? one_by_one : forwarding{};
}

}  // namespace

void translate_launch(token_list& code, std::size_t chevrons) {
  const std::size_t start = kernel_start(code, chevrons - 1);
  const std::size_t end = shape_end(code, chevrons + 3);
  if (start == 0 || end == 0) {
    code.refuse(chevrons, "this launch is not complete; write it as kernel<<<blocks, threads>>>(arguments)");
  }
  const std::string probe = "lanewise_probe(" + code.joined({start, chevrons}) + ')';
  const forwarding call = forwarding_of(code, code.inside(end + 3));
  code.insert_before(start, "::lanewise::sim::launcher([&](auto lanewise_probe) -> decltype(" + probe + ") { return " +
                                probe + "; }, [&](" + call.parameters + ") { ");
  code.erase({chevrons, chevrons + 3});
  code.replace(chevrons, '(' + call.arguments + "); }, ::lanewise::sim::launch_shape(");
  code.erase({end, end + 3});
  code.replace(end, "))");
}

}  // namespace lanewise::sim
