// Writes Matrix Market files.
#include <charconv>

#include "io/matrix_market.hpp"
#include "io/words.hpp"
#include "runtime/types.hpp"

namespace lanewise::io {
namespace {

class line_writer {
 public:
  line_writer(output_file& file, std::string_view format, const array& values, progress* meter)
      : file_(file), values_(values), complex_(detail::is_complex(values.type())), meter_(meter) {
    text_ = fmt::format("%%MatrixMarket matrix {} {} general\n", format, complex_ ? "complex" : "real");
  }

  template <class Number>
  void add(Number number) {
    char digits[32];
    text_.append(digits, std::to_chars(digits, std::end(digits), number).ptr).push_back(' ');
  }

  /// An f32 too is written with the digits of an f64, since that is what readers make of it.
  void add_value(std::int64_t place) {
    const std::complex<double> value = value_at(values_, place);
    add(value.real());
    if (complex_) add(value.imag());
  }

  void end_line() {
    text_.back() = '\n';
    ++lines_;
    if (text_.size() >= 1 << 20) flush();
  }

  void flush() {
    file_.write(text_);
    text_.clear();
    advance(meter_, static_cast<double>(lines_), static_cast<double>(values_.size()));
  }

 private:
  output_file& file_;
  const array& values_;
  bool complex_;
  progress* meter_;
  std::string text_;
  std::int64_t lines_ = 0;
};

}  // namespace

void write_matrix_market(output_file& file, const matrix_entries& entries, progress* meter) {
  line_writer lines(file, "coordinate", entries.values, meter);
  const std::int64_t count = entries.values.size();
  for (const std::int64_t size : {entries.rows, entries.columns, count}) lines.add(size);
  lines.end_line();
  for (std::int64_t entry = 0; entry < count; ++entry) {
    lines.add(index_at(entries.row_indices, entry) + 1);
    lines.add(index_at(entries.column_indices, entry) + 1);
    lines.add_value(entry);
    lines.end_line();
  }
  lines.flush();
}

void write_matrix_market(output_file& file, const array& items, progress* meter) {
  const shape& extents = items.extents();
  if (extents.empty() || extents.size() > 2)
    refuse(file.path(), "holds a vector or a matrix, and not shape {}; write a .npy file", shape_text(extents));
  const std::int64_t rows = extents[0];
  const std::int64_t columns = extents.size() == 2 ? extents[1] : 1;
  line_writer lines(file, "array", items, meter);
  for (const std::int64_t size : {rows, columns}) lines.add(size);
  lines.end_line();
  for (std::int64_t place = 0; place < rows * columns; ++place) {
    lines.add_value(place % rows * columns + place / rows);
    lines.end_line();
  }
  lines.flush();
}

}  // namespace lanewise::io
