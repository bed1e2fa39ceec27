#include "io/text_layout.hpp"

#include <algorithm>
#include <charconv>

#include "io/numbers.hpp"
#include "io/words.hpp"

namespace lanewise::io {
namespace {

using rows = std::vector<text_row>;
constexpr std::string_view digits = "0123456789";
constexpr auto nowhere = std::string_view::npos;

row_reader reader_at_top(std::string_view text, char delimiter, const read_options& options) {
  row_reader reader(text, delimiter);
  reader.skip_lines(options.skip_rows);
  return reader;
}

rows sample_of(row_reader reader) {
  rows sample;
  std::size_t cells = 0;
  for (text_row row; sample.size() < 1000 && (sample.size() < 20 || cells < 100'000) && reader.next(row);) {
    cells += row.cells.size();
    sample.push_back(std::move(row));
  }
  return sample;
}

bool has_digit(std::string_view cell) { return cell.find_first_of(digits) != nowhere; }

bool has_number(const text_row& row) { return std::ranges::any_of(row.cells, is_number); }

/// Text that could be a title or a name, as opposed to a number, a spoilt number or a missing one.
bool is_word(std::string_view cell) {
  if (cell.empty() || is_number(cell)) return false;
  const std::string lower = lower_case(cell);
  for (const char* missing : {"na", "n/a", "null", "none", "-", "--", "?", "."}) {
    if (lower == missing) return false;
  }
  if (cell.starts_with('#')) return false;
  const std::size_t first_letter = lower.find_first_of("abcdefghijklmnopqrstuvwxyz");
  const bool phrase = first_letter != nowhere && cell.find(' ') != nowhere;
  return phrase || !has_digit(cell) || first_letter < cell.find_first_of(digits);
}

/// Whether the delimiter sets a number apart in half of the rows that have digits, or for tabs in more than half.
bool separates_numbers(const rows& sample, char delimiter) {
  int with_digits = 0;
  int separated = 0;
  for (const text_row& row : sample) {
    with_digits += std::ranges::any_of(row.cells, has_digit);
    // Tabs also indent, and pad other delimiters.
    const auto counts = [&](std::string_view cell) {
      return delimiter != '\t' || !(cell.empty() || cell.ends_with(',') || cell.ends_with(';'));
    };
    separated += std::ranges::count_if(row.cells, counts) > 1 && has_number(row);
  }
  return separated > 0 && 2 * separated >= with_digits + (delimiter == '\t' ? 1 : 0);
}

char find_delimiter(std::string_view text, const read_options& options) {
  if (options.delimiter != 0) return options.delimiter;
  for (const char delimiter : {'\t', ';', ','}) {
    if (delimiter == options.decimal_mark || text.find(delimiter) == nowhere) continue;
    if (separates_numbers(sample_of(reader_at_top(text, delimiter, options)), delimiter)) return delimiter;
  }
  return ' ';
}

/// A row with the commonest arrangement of numbers and text; of equally common ones, the later.
const text_row* typical_row(const rows& sample) {
  std::vector<std::string> arrangements;
  const text_row* typical = nullptr;
  std::ptrdiff_t best = 0;
  for (const text_row& row : sample) {
    std::string kinds;
    for (std::size_t column = 0; column < row.width(); ++column) kinds += is_number(row.cells[column]) ? 'n' : 't';
    if (kinds.find('n') == nowhere) continue;
    arrangements.push_back(kinds);
    if (const auto count = std::ranges::count(arrangements, kinds); count >= best) {
      best = count;
      typical = &row;
    }
  }
  return typical;
}

std::string_view first_cell(const text_row& row) {
  return *std::ranges::find_if(row.cells, [](std::string_view cell) { return !cell.empty(); });
}

bool is_underline(const text_row& row) {
  const auto dashes = [](std::string_view cell) { return cell.find_first_not_of("-=+| ") == nowhere; };
  return first_cell(row).size() >= 3 && std::ranges::all_of(row.cells, dashes);
}

/// Whether the row has a word above each number of the typical row. pandas leaves the first column unnamed.
bool is_header(const text_row& row, const text_row& typical) {
  if (row.width() < typical.width() || !is_word(first_cell(row)) || is_underline(row)) return false;
  for (std::size_t column = 0; column < typical.width(); ++column) {
    const bool unnamed_index = column == 0 && row.cells[0].empty();
    if (is_number(typical.cells[column]) && !is_word(row.cells[column]) && !unnamed_index) return false;
  }
  return true;
}

/// Of two lines of words above one column, the first may be a title, or the second may be a bad value. A title shows
/// itself by being a phrase or by standing apart.
bool may_be_spoilt_value(const text_row& row, const text_row& above) {
  if (row.width() > 1 || row.line > above.line + 1) return false;
  const std::string_view cell = row.cells[0];
  const bool below_phrase = above.width() > 1 || first_cell(above).find(' ') != nowhere;
  return !below_phrase || is_number(cell.substr(cell.rfind(' ') + 1));
}

std::string listed(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t index = 0; index < names.size() && index <= 12; ++index) {
    append_listed(list, index < 12 ? in_quotes(names[index]) : "...");
  }
  return list;
}

class layout_finder {
 public:
  layout_finder(std::string_view file, const read_options& options, text_form& form, const row_reader& top,
                const rows& sample, const text_row& typical)
      : file_(file), options_(options), form_(form), top_(top), sample_(sample), typical_(typical) {}

  text_layout find() {
    pass_title_and_header();
    std::optional<std::size_t> chosen = column_index(options_.column);
    if (!options_.column.empty() && (!chosen || *chosen >= typical_.cells.size())) chosen = find_named_column();
    if (first_ == sample_.size())
      refuse(file_, "has no rows under its header; check {}",
             options_.column_flag.empty() ? "the file" : options_.column_flag);

    const text_row& first = sample_[first_];
    if (first_ == 0 && first.cells[0].empty() && !typical_.cells[0].empty()) {
      refuse_line(file_, first.line, "begins with an empty cell; fill it in, or {}", options_.header_fix(first.line));
    }
    form_.first_line = first.line;
    if (first_ > 0) {
      form_.notes.push_back(fmt::format("the data begins on line {}, under the title or header {}", first.line,
                                        in_quotes(first_cell(sample_[first_ - 1]))));
    }
    if (form_.delimiter == ',' && options_.delimiter == 0 && options_.decimal_mark == 0) question_commas();

    text_layout layout{top_};
    text_row passed;
    for (std::size_t index = 0; index < first_; ++index) layout.data.next(passed);
    layout.columns = chosen ? std::vector{*chosen} : filled_columns();
    // With every column read, the first row sets the width, so that a message blames the row that differs from it.
    layout.least_cells = chosen ? std::max(typical_.width(), *chosen + 1) : layout.columns.back() + 1;
    layout.most_cells = !chosen                  ? layout.least_cells
                        : form_.delimiter == ' ' ? typical_.width()
                                                 : std::max(typical_.cells.size(), form_.names.size());
    if (layout.columns.size() > 1 && !form_.names.empty() && !options_.column_flag.empty()) {
      form_.notes.push_back(fmt::format("{} columns are read together; {} picks one of {}", layout.columns.size(),
                                        options_.column_flag, listed(form_.names)));
    }
    return layout;
  }

 private:
  void take_names(const text_row& row) { form_.names.assign(row.cells.begin(), row.cells.begin() + row.width()); }

  /// Passes only what cannot be a spoilt row of data. Anything doubtful stays, and is refused when it is read.
  void pass_title_and_header() {
    const bool labelled = !is_number(first_cell(typical_));
    for (std::size_t index = 0; &sample_[index] != &typical_; ++index) {
      const text_row& row = sample_[index];
      const bool may_be_data = has_number(row) && (labelled || !form_.names.empty());
      if (is_header(row, typical_) && !may_be_data) {
        if (row.width() == form_.names.size() && (labelled || may_be_spoilt_value(row, sample_[index - 1]))) break;
        take_names(row);
        first_ = index + 1;
      } else if (!is_word(first_cell(row))) {
        // A date or the like may still turn out to be above the header.
        if (has_number(row) || !form_.names.empty()) break;
      } else if (labelled && has_number(row) && row.width() == typical_.width()) {
        break;
      } else {
        const bool wrong_width = row.width() != typical_.width();
        const bool title = labelled ? form_.names.empty() && row.cells.size() < typical_.width() && !has_number(row)
                                    : wrong_width && (form_.names.empty() || !has_number(row));
        if ((title || is_underline(row)) && first_ == index) first_ = index + 1;
      }
    }
    if (first_ == 0) take_names_from_comment();
  }

  void take_names_from_comment() {
    row_reader reader = top_;
    text_row row;
    reader.next(row);
    if (!row_reader(reader.last_comment(), form_.delimiter).next(row)) return;
    if (row.width() == typical_.width() && is_header(row, typical_)) take_names(row);
  }

  /// The row that has the name is the header, whatever else it looks like.
  std::size_t find_named_column() {
    const std::string wanted = lower_case(options_.column);
    const auto is_wanted = [&](std::string_view cell) { return lower_case(cell) == wanted; };
    for (std::size_t index = std::min(first_ + 1, sample_.size()); index-- > 0;) {
      const text_row& row = sample_[index];
      const bool may_be_header =
          index < first_ || (is_word(first_cell(row)) && (form_.names.empty() || !has_number(row)));
      if (!may_be_header || std::ranges::none_of(row.cells, is_wanted)) continue;
      take_names(row);
      first_ = std::max(first_, index + 1);
      break;
    }

    const std::vector<std::string>& names = form_.names;
    const bool exact = std::ranges::count(names, options_.column) > 0;
    const auto matches = [&](const std::string& name) { return exact ? name == options_.column : is_wanted(name); };
    const auto count = std::ranges::count_if(names, matches);
    const std::string indices = fmt::format("an index from 0 to {}", typical_.width() - 1);
    if (count == 0) {
      refuse(file_, "has no column {}; give {}{}", in_quotes(options_.column), indices,
             names.empty() ? "" : " or one of " + listed(names));
    }
    if (count > 1) refuse(file_, "has {} columns named {}; give {}", count, in_quotes(options_.column), indices);
    if (names.size() < typical_.width() || (form_.delimiter == ' ' && names.size() > typical_.width())) {
      refuse_line(file_, typical_.line, "has {} under a header of {}, so the names are ambiguous; give {}",
                  counted(typical_.width(), "cell"), counted(names.size(), "name"), indices);
    }
    return std::ranges::find_if(names, matches) - names.begin();
  }

  /// A spreadsheet's empty columns are left out.
  std::vector<std::size_t> filled_columns() const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < sample_[first_].cells.size(); ++column) {
      const auto filled = [&](const text_row& row) { return column < row.cells.size() && !row.cells[column].empty(); };
      if (std::any_of(sample_.begin() + first_, sample_.end(), filled)) columns.push_back(column);
    }
    return columns;
  }

  /// "1,5" may be two numbers or one, and so may "1,234,567".
  void question_commas() {
    if (form_.names.size() > 1) return;
    const text_row* example = nullptr;
    bool hinted = first_ > 0 && sample_[first_ - 1].cells.size() == 1;
    bool all_thousands = true;
    bool short_lead = false;
    for (const text_row& row : std::span(sample_).subspan(first_)) {
      if (!is_number(as_written(row))) return;
      hinted |= row.cells.size() != typical_.cells.size();
      if (row.cells.size() == 1) continue;
      if (row.cells[1].empty()) return;
      if (example == nullptr) example = &row;
      hinted |= row.cells[1].size() > 1 && row.cells[1][0] == '0';
      all_thousands &= row.cells[1].size() == 3;
      short_lead |= row.cells[0].size() < 3;
    }
    if (example == nullptr) return;
    const std::string one_number = "--decimal comma, or --delimiter space --decimal point for thousands";
    if (hinted || (all_thousands && short_lead)) {
      refuse_line(file_, example->line, "{} is ambiguous: for columns give --delimiter comma; for one number give {}",
                  in_quotes(as_written(*example)), one_number);
    }
    form_.notes.push_back(fmt::format("{} is read as columns; if it is one number, give {}",
                                      in_quotes(as_written(*example)), one_number));
  }

  static std::string_view as_written(const text_row& row) {
    return {row.cells.front().begin(), row.cells.back().end()};
  }

  std::string_view file_;
  const read_options& options_;
  text_form& form_;
  const row_reader& top_;
  const rows& sample_;
  const text_row& typical_;
  std::size_t first_ = 0;  ///< The row of the sample at which the data begins.
};

}  // namespace

std::optional<std::size_t> column_index(std::string_view column) {
  std::size_t index = 0;
  const auto [end, status] = std::from_chars(column.data(), column.data() + column.size(), index);
  if (status != std::errc{} || end != column.data() + column.size()) return std::nullopt;
  return index;
}

std::size_t index_columns(const text_row& header) {
  const auto is_index = [](std::string_view name) { return name.empty() || name.starts_with("Unnamed: 0"); };
  return std::ranges::find_if_not(header.cells, is_index) - header.cells.begin();
}

bool numbers_its_columns(const text_row& header) {
  const std::size_t first = index_columns(header);
  std::size_t column = first;
  while (column < header.width() && header.cells[column] == std::to_string(column - first)) ++column;
  return first > 0 && column >= first + 2 && (column == header.width() || !is_number(header.cells[column]));
}

text_layout find_layout(std::string_view file, std::string_view text, const read_options& options, text_form& form) {
  form.delimiter = find_delimiter(text, options);
  const row_reader top = reader_at_top(text, form.delimiter, options);
  const rows sample = sample_of(top);
  if (sample.empty()) {
    form.notes.emplace_back("has no rows, so the array is empty");
    return {top};
  }
  const text_row* typical = typical_row(sample);
  if (typical == nullptr) {
    refuse_line(file, sample[0].line,
                "found {} and no number; give numbers with commas, semicolons, tabs or spaces between",
                in_quotes(first_cell(sample[0])));
  }
  return layout_finder(file, options, form, top, sample, *typical).find();
}

}  // namespace lanewise::io
