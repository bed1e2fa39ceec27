#include "sim/program/tokens.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <tuple>

namespace lanewise::sim {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  return is_digit(letter) || ((letter | 32) >= 'a' && (letter | 32) <= 'z') || letter == '_' || letter == '$' ||
         (letter & 0x80) != 0;
}

/// Each of these gives the length of the token that the text starts with.
std::size_t word_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && is_in_word(text[length])) ++length;
  return length;
}

std::size_t number_length(std::string_view text) {
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char letter = text[length];
    const char exponent = static_cast<char>(text[length - 1] | 32);
    const bool is_sign = (letter == '+' || letter == '-') && (exponent == 'e' || exponent == 'p');
    const bool is_separator = letter == '\'' && length + 1 < text.size() && is_in_word(text[length + 1]);
    if (!is_in_word(letter) && letter != '.' && !is_sign && !is_separator) break;
  }
  return length;
}

/// One that is not closed ends with its line, and the compiler will complain of it.
std::size_t quoted_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '\n') return at;
    if (text[at] == text[0]) return at + 1;
    if (text[at] == '\\') ++at;
  }
  return text.size();
}

std::size_t raw_string_length(std::string_view text) {
  const std::string closing = ')' + std::string(text.substr(1, text.find('(') - 1)) + '"';
  const std::size_t end = text.find(closing);
  return end == npos ? text.size() : end + closing.size();
}

std::pair<token_kind, std::size_t> first_token(std::string_view text) {
  if (is_digit(text[0]) || (text[0] == '.' && text.size() > 1 && is_digit(text[1]))) {
    return {token_kind::number, number_length(text)};
  }
  if (text[0] == '"') return {token_kind::string, quoted_length(text)};
  if (text[0] == '\'') return {token_kind::character, quoted_length(text)};
  if (const std::size_t length = word_length(text)) {
    const std::string_view word = text.substr(0, length);
    const bool raw = text.substr(length).starts_with('"') &&
                     (word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R");
    if (raw) return {token_kind::string, length + raw_string_length(text.substr(length))};
    return {token_kind::word, length};
  }
  return {token_kind::symbol, text.starts_with("...") ? 3 : text.starts_with("::") || text.starts_with("->") ? 2 : 1};
}

std::string unquoted(std::string_view spelling) {
  std::string path;
  for (std::size_t at = 1; at + 1 < spelling.size(); ++at) {
    const bool escaped = spelling[at] == '\\';
    if (escaped) ++at;
    path += escaped && spelling[at] == 'n' ? '\n' : spelling[at];
  }
  return path;
}

int lines_in(std::string_view text) { return static_cast<int>(std::count(text.begin(), text.end(), '\n')); }

/// Copies what lies between two tokens. A compiler does not take `#include` in preprocessed text.
void append_gap(std::string& result, std::string_view gap) {
  for (std::size_t at = 0; (at = gap.find("\n#include")) != npos;) {
    result += gap.substr(0, at + 1);
    gap.remove_prefix(std::min(gap.find('\n', at + 1), gap.size()));
  }
  result += gap;
}

}  // namespace

token_list::token_list(std::string_view preprocessed) : text_(preprocessed) {
  files_.push_back({"<input>", "\"<input>\"", false});
  tokens_.push_back({token_kind::symbol, text_.substr(0, 0), 0, 1});
  int file = 0;
  int line = 1;
  bool at_line_start = true;
  for (std::string_view rest = text_; !rest.empty();) {
    std::size_t length = 1;
    if (rest[0] == '#' && at_line_start) {
      length = std::min(rest.find('\n'), rest.size());
      read_directive(rest.substr(0, length), file, line);
    } else if (rest[0] == '\n') {
      ++line;
    } else if (static_cast<unsigned char>(rest[0]) > ' ') {
      token_kind kind{};
      std::tie(kind, length) = first_token(rest);
      tokens_.push_back({kind, rest.substr(0, length), file, line});
      if (kind == token_kind::string) line += lines_in(tokens_.back().text);
    }
    at_line_start = rest[0] == '\n';
    rest.remove_prefix(length);
  }
  pair_brackets();
}

void token_list::read_directive(std::string_view directive, int& file, int& line) {
  const std::size_t name = directive.find_first_of("\"<");
  if (name == npos) return;
  if (directive.starts_with("#include")) {
    const std::size_t end = directive.find_first_of("\">", name + 1);
    inclusions_.push_back(
        {std::string(directive.substr(name + 1, end - name - 1)), directive[name] == '"', file, line});
  } else if (directive.starts_with("# ")) {
    std::from_chars(directive.data() + 2, directive.data() + name, line);
    --line;  // It is the number of the line that follows.
    const std::string_view spelling = directive.substr(name, quoted_length(directive.substr(name)));
    const bool system = directive.find('3', name + spelling.size()) != npos;
    const auto known = std::find_if(files_.begin(), files_.end(), [&](const file_name& other) {
      return other.spelling == spelling && other.system == system;
    });
    file = static_cast<int>(known - files_.begin());
    if (known == files_.end()) files_.push_back({unquoted(spelling), spelling, system});
    const bool enters = directive.substr(name + spelling.size()).starts_with(" 1");
    if (enters && !inclusions_.empty()) inclusions_.back().found = file;
  }
}

void token_list::pair_brackets() {
  std::vector<std::size_t> open;
  for (std::size_t index = 1; index < size(); ++index) {
    if (tokens_[index].kind != token_kind::symbol) continue;
    const std::size_t kind = std::string_view("([{)]}").find(tokens_[index].text[0]);
    if (kind < 3) {
      open.push_back(index);
    } else if (kind != npos && !open.empty() && tokens_[open.back()].text[0] == "([{"[kind - 3]) {
      tokens_[index].partner = open.back();
      tokens_[open.back()].partner = index;
      open.pop_back();
    }
  }
}

std::size_t token_list::after(std::size_t index) const { return std::max(index, (*this)[index].partner) + 1; }

std::vector<token_range> token_list::split(token_range list) const {
  // Only the compiler knows whether `a < b, c > (d)` has one part or two. It is nearly always one.
  const auto template_end = [&](std::size_t opener) {
    int depth = 0;
    for (std::size_t at = opener; at < list.end; at = after(at)) {
      depth += int{is(at, "<")} - int{is(at, ">")};
      if (depth > 0) continue;
      const bool ends_name = at + 1 == list.end || is(at + 1, "(") || is(at + 1, "{") || is(at + 1, "::");
      return ends_name || is(at + 1, ",") ? at : opener;
    }
    return opener;
  };
  std::vector<token_range> parts;
  if (list.end <= list.first) return parts;
  std::size_t first = list.first;
  for (std::size_t at = first; at < list.end; at = after(at)) {
    if (is(at, "<") && is_word(at - 1)) at = template_end(at);
    if (!is(at, ",")) continue;
    parts.push_back({first, at});
    first = at + 1;
  }
  parts.push_back({first, list.end});
  return parts;
}

std::string token_list::joined(token_range range) const {
  std::string text;
  for (std::size_t at = range.first; at < range.end; ++at) {
    if (at > range.first && (*this)[at - 1].text.end() != (*this)[at].text.begin()) text += ' ';
    text += (*this)[at].text;
  }
  return text;
}

token_list::edit& token_list::edit_of(std::size_t index) {
  return edits_.try_emplace(index, edit{"", std::string(tokens_.at(index).text), ""}).first->second;
}

void token_list::replace(std::size_t index, std::string text) {
  edit_of(index).text = std::move(text.append(lines_in(tokens_[index].text), '\n'));
}

void token_list::erase(token_range range) {
  for (std::size_t at = range.first; at < range.end; ++at) {
    edits_.erase(at);
    replace(at, " ");
  }
}

void token_list::insert_before(std::size_t index, const std::string& text) { edit_of(index).before += ' ' + text; }

void token_list::insert_after(std::size_t index, const std::string& text) { edit_of(index).after += text + ' '; }

std::string token_list::marker(std::size_t index) const {
  const file_name& file = files_[tokens_[index].file];
  return "\n# " + std::to_string(tokens_[index].line) + ' ' + std::string(file.spelling) +
         (file.system ? " 3\n" : "\n");
}

std::string token_list::edited(token_range range, position from, position to) const {
  std::string result;
  auto next_edit = edits_.lower_bound(range.first);
  for (std::size_t at = range.first; at < range.end; ++at) {
    const std::string_view text = tokens_[at].text;
    append_gap(result, {from, text.begin()});
    from = text.end();
    if (next_edit != edits_.end() && next_edit->first == at) {
      const edit& change = next_edit++->second;
      result += change.before + change.text + change.after;
    } else {
      result += text;
    }
  }
  append_gap(result, {from, to});
  return result;
}

std::string token_list::edited(token_range range) const {
  return edited(range, tokens_[range.first].text.begin(), tokens_[range.end - 1].text.end());
}

std::string token_list::edited() const { return edited({1, size()}, text_.begin(), text_.end()); }

void token_list::refuse(int file, int line, const std::string& message) const {
  throw std::runtime_error(path(file) + ':' + std::to_string(line) + ": " + message);
}

void token_list::refuse(std::size_t index, const std::string& message) const {
  refuse((*this)[index].file, (*this)[index].line, message);
}

}  // namespace lanewise::sim
