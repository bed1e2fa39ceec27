#include "cli/report/source.hpp"

#include <algorithm>

#include "plot/svg.hpp"

namespace lanewise::cli::report {
namespace {

constexpr std::string_view replacement = "\uFFFD";
constexpr std::size_t tab_stop = 4;

bool is_control(std::string_view character) {
  const auto within = [&](std::string_view first, std::string_view last) {
    return first <= character && character <= last;
  };
  // C0, delete and C1; then the line separators, and the marks that change the direction of writing.
  return character < " " || within("\x7F", "\xC2\x9F") || within("\xE2\x80\xA8", "\xE2\x80\xAE") ||
         within("\xE2\x81\xA6", "\xE2\x81\xA9");
}

/// Lines end as the compiler ends them: at LF, CR LF or a lone CR.
std::vector<std::string> plain_lines(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string& line = lines.emplace_back(plain(text.substr(0, end)));
    line.erase(line.find_last_not_of(' ') + 1);
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

/// Of the character that begins with this byte. From U+3000 to U+DFFF and past U+FFFF, nearly all are wide.
std::size_t columns_of(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  if ((byte & 0xC0) == 0x80) return 0;
  return (byte >= 0xE3 && byte <= 0xED) || byte >= 0xF0 ? 2 : 1;
}

}  // namespace

std::string plain(std::string_view text) {
  std::string result;
  for (std::size_t column = 0; !text.empty();) {
    const std::string_view character = text.substr(0, plot::character_bytes(text));
    const std::size_t before = result.size();
    if (character == "\t") {
      result.append(tab_stop - column % tab_stop, ' ');
    } else {
      result += is_control(character) ? replacement : character;
    }
    column += width_of(std::string_view(result).substr(before));
    text.remove_prefix(std::max<std::size_t>(character.size(), 1));
  }
  return result;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char letter : text) width += columns_of(letter);
  return width;
}

std::string fitted(std::string_view text, std::size_t width) {
  if (width_of(text) <= width) return std::string(text);
  std::size_t kept = 0;
  for (std::size_t used = 3; (used += columns_of(text[kept])) <= width;) ++kept;
  return std::string(text.substr(0, kept)) + "...";
}

std::string_view path_of(const sim::report& results, int file) {
  if (file < 0 || file >= std::ssize(results.files)) return {};
  return results.files[file].path;
}

sources::sources(const sim::report& results) : results_(results) {
  for (const sim::source_file& file : results.files) files_.push_back(plain_lines(file.text));
}

const std::vector<std::string>& sources::lines(int file) const {
  static const std::vector<std::string> none;
  return file >= 0 && file < std::ssize(files_) ? files_[file] : none;
}

std::string_view sources::text(sim::source_line at) const {
  const std::vector<std::string>& all = lines(at.file);
  if (at.line < 1 || at.line > std::ssize(all)) return {};
  return all[at.line - 1];
}

std::string sources::place(sim::source_line at) const { return path(at.file) + ':' + std::to_string(at.line); }

}  // namespace lanewise::cli::report
