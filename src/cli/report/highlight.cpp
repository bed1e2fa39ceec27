// Enough of C++'s lexical rules to colour a kernel. Where they fall short only a colour is wrong: all text is escaped.
#include "cli/report/highlight.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "plot/svg.hpp"

namespace lanewise::cli::report {
namespace {

constexpr std::string_view keywords =
    " alignas auto bool break case char class const constexpr continue default do double else enum extern false float "
    "for goto if inline int long namespace nullptr operator reinterpret_cast return short signed sizeof static "
    "static_assert static_cast struct switch template true typedef typename union unsigned using void volatile while ";
constexpr std::string_view built_in_variables = " threadIdx blockIdx blockDim gridDim warpSize ";

bool is_in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

struct token {
  std::size_t length;
  std::string_view kind{};
};

token word_at(std::string_view text) {
  const bool number = text[0] >= '0' && text[0] <= '9';
  const auto continues = [&](char letter) {
    return is_in_word(letter) || (number && (letter == '.' || letter == '\''));
  };
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, continues));
  const auto is_among = [spaced = fmt::format(" {} ", word)](std::string_view list) {
    return list.find(spaced) != std::string_view::npos;
  };
  if (number) return {word.size(), "literal"};
  if (is_among(keywords)) return {word.size(), "keyword"};
  const bool cuda = word.starts_with("__") || word.starts_with("atomic") || is_among(built_in_variables);
  return {word.size(), cuda ? "cuda" : ""};
}

token token_at(std::string_view text, bool& in_comment) {
  if (in_comment || text.starts_with("/*")) {
    const std::size_t end = text.find("*/", in_comment ? 0 : 2);
    in_comment = end == std::string_view::npos;
    return {in_comment ? text.size() : end + 2, "comment"};
  }
  if (text.starts_with("//")) return {text.size(), "comment"};
  if (text[0] == '"' || text[0] == '\'') {
    std::size_t end = 1;
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    return {std::min(end + 1, text.size()), "literal"};
  }
  if (is_in_word(text[0])) return word_at(text);
  return {static_cast<std::size_t>(std::max(1, plot::character_bytes(text)))};
}

}  // namespace

std::vector<std::string> highlighted(const std::vector<std::string>& lines) {
  std::vector<std::string> result;
  bool in_comment = false;
  for (std::string_view rest : lines) {
    std::string& html = result.emplace_back();
    while (!rest.empty()) {
      const auto [length, kind] = token_at(rest, in_comment);
      const std::string text = plot::escaped(rest.substr(0, length));
      html += kind.empty() ? text : fmt::format(R"(<span class="{}">{}</span>)", kind, text);
      rest.remove_prefix(length);
    }
  }
  return result;
}

}  // namespace lanewise::cli::report
