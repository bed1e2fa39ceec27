#include "cli/matrix_input.hpp"

#include <lanewise/error.hpp>

#include <algorithm>
#include <cmath>

#include "io/arrays.hpp"
#include "io/dense_matrix.hpp"
#include "io/matrix_market.hpp"
#include "io/numbers.hpp"
#include "io/words.hpp"
#include "runtime/backend.hpp"
#include "runtime/types.hpp"
#include "workloads/matrices.hpp"

namespace lanewise::cli {
namespace {

constexpr dtype index_types[] = {dtype::i32, dtype::i64};

void check_value_type(std::optional<dtype> type) {
  if (!type || detail::is_float(*type) || detail::is_complex(*type)) return;
  throw usage_error("--dtype is {}, which a sparse matrix cannot hold; choose from f32, f64, c64, c128",
                    name_of(*type));
}

/// Rounds, but refuses to drop an imaginary part or to make a number infinite.
array with_type(array items, dtype type, std::string_view file) {
  if (items.type() == type) return items;
  if (detail::is_complex(items.type()) && !detail::is_complex(type))
    io::refuse(file, "holds complex numbers, but --dtype is {}; give c64 or c128, or leave it out", name_of(type));
  array result(context::cpu(), type, items.extents());
  const std::int64_t size = items.size();
  for (std::int64_t place = 0; place < size; ++place) {
    const std::complex<double> value = io::value_at(items, place);
    io::set_value(result, place, value);
    const std::complex<double> kept = io::value_at(result, place);
    if (std::isinf(kept.real()) == std::isinf(value.real()) && std::isinf(kept.imag()) == std::isinf(value.imag()))
      continue;
    io::refuse(file, "holds {}, which does not fit {}; give a wider --dtype, or leave it out",
               io::item_text(items, place), name_of(type));
  }
  return result;
}

io::matrix_entries read_entries(job& work, io::input_file& file, io::progress* meter) {
  const bool table = !io::is_npy(file) && io::is_dense_text(file);
  if (!table && !io::is_npy(file)) {
    io::matrix_file matrix = io::read_matrix_market(file, meter);
    for (const std::string& line : matrix.notes) work.note(fmt::format("{}: {}", file.name(), line));
    return std::move(matrix.entries);
  }
  std::vector<std::string> notes;
  const array dense = table ? io::read_dense_text(file, notes, meter)
                            : io::read_npy_data(file, io::read_npy_header(file, io::narrow_reading::widen, true));
  if (dense.extents().size() != 2)
    io::refuse(file.name(), "has shape {}; give a matrix, best as a Matrix Market file",
               io::shape_text(dense.extents()));
  for (const std::string& line : notes) work.note(fmt::format("{}: {}", file.name(), line));
  work.note(fmt::format("{}: is read as a dense matrix of {} x {}, and its zeros are left out", file.name(),
                        dense.extents()[0], dense.extents()[1]));
  return io::nonzero_entries(dense);
}

shape generated_shape(job& work, const common_flags& flags, std::int64_t usual_rows) {
  const shape sides = flags.random.value_or(shape{usual_rows});
  if (sides.size() > 2) throw usage_error("--random has {} sizes; give ROWS or ROWSxCOLUMNS", sides.size());
  if (!flags.random) {
    work.note(fmt::format(
        "no input was given, so it is a generated matrix of {0} x {0}; name a file, - for stdin, or --random SHAPE",
        usual_rows));
  }
  return {sides.front(), sides.back()};
}

/// A short file may claim any sizes, and the vectors take memory for them all.
void check_room_for_vectors(std::string_view file, const shape& sides, dtype type) {
  const double needed = (static_cast<double>(sides[0]) + static_cast<double>(sides[1])) * size_of(type);
  const std::size_t available = context::cpu().backend().free_bytes();
  if (needed <= static_cast<double>(available)) return;
  io::refuse(file,
             "out of memory: the vectors for a matrix of {} x {} need {:.0f} bytes, and {} are free; use a smaller one",
             sides[0], sides[1], needed, available);
}

array read_vector(job& work, const vector_flag& flag, const io::read_options& reading, const shape& sides) {
  array vector = work.read_file(flag.path, reading);
  const std::string file = flag.path == "-" ? "stdin" : flag.path;
  const bool for_rows = flag.of == vector_flag::length::rows;
  const std::int64_t length = sides[for_rows ? 0 : 1];
  const shape& extents = vector.extents();
  const bool flat = std::ranges::count_if(extents, [](std::int64_t extent) { return extent != 1; }) <= 1;
  if (!flat || vector.size() != length) {
    const char* pick =
        !flat && extents.size() == 2 ? ". --column picks one column, and complex text is written as 1+2j" : "";
    io::refuse(file, "has {}, but the matrix is {} x {}; {} needs {}, one for each {}{}",
               flat ? io::counted(vector.size(), "item") : "shape " + io::shape_text(extents), sides[0], sides[1],
               flag.name, length, for_rows ? "row" : "column", pick);
  }
  if (extents.size() == 1) return vector;
  array reshaped(context::cpu(), vector.type(), {length});
  std::ranges::copy(vector.bytes(), reshaped.bytes().begin());
  return reshaped;
}

}  // namespace

void matrix_input::declare(options& arguments, common_flags& flags) {
  for (vector_flag& flag : vectors_) arguments.text(flag.name, "FILE", flag.help, flag.path);
  flags.kind = input_kind::matrix;
  flags.declare(arguments);
  arguments.group("Input");
  arguments.choice("--index-dtype", "Of the indices (default: i32 where they fit)", index_type_, index_types);
  if (vectors_.empty()) return;
  arguments.group("Of a vector's file");
  declare_table(arguments, flags.reading);
}

matrix_operands matrix_input::read(job& work, const common_flags& flags, const generator& generate,
                                   std::int64_t usual_rows, bool complex) const {
  const io::read_options& reading = flags.reading;
  check_value_type(reading.type);
  if (std::ranges::all_of(vectors_, &std::string::empty, &vector_flag::path) &&
      (!reading.column.empty() || reading.skip_rows > 0 || reading.delimiter != 0 || reading.decimal_mark != 0)) {
    throw usage_error("--column, --skip-rows, --delimiter and --decimal are for a vector's file, and none is given");
  }

  std::optional<io::matrix_entries> entries;
  std::string file_name = "--random";
  if (!flags.input.empty()) {
    work.read(flags.input, [&](io::progress* meter) {
      io::input_file file(flags.input, meter);
      file_name = file.name();
      entries = read_entries(work, file, meter);
    });
  }
  if (entries) complex |= detail::is_complex(entries->values.type());
  const shape sides = entries ? shape{entries->rows, entries->columns} : generated_shape(work, flags, usual_rows);
  std::vector<std::optional<array>> vectors(vectors_.size());
  for (std::size_t index = 0; index < vectors.size(); ++index) {
    if (vectors_[index].path.empty()) continue;
    complex |= detail::is_complex(vectors[index].emplace(read_vector(work, vectors_[index], reading, sides)).type());
  }

  const dtype type = reading.type.value_or(complex ? dtype::c128 : dtype::f64);
  if (!vectors_.empty()) check_room_for_vectors(file_name, sides, type);
  for (std::size_t index = 0; index < vectors.size(); ++index) {
    if (std::optional<array>& vector = vectors[index])
      vector = with_type(std::move(*vector), type, vectors_[index].path);
  }
  std::optional<sparse_matrix> made;
  work.read("", [&](io::progress* /*meter*/) {
    if (entries) {
      const array values = with_type(std::move(entries->values), type, file_name);
      made = sparse_matrix::from_coo(context::cpu(), sides[0], sides[1], std::as_const(entries->row_indices).view(),
                                     std::as_const(entries->column_indices).view(), values.view());
      return;
    }
    try {
      made = generate(sides[0], sides[1], type, flags.seed.value_or(1));
    } catch (const error& failure) {
      io::refuse_in_place_of("--random", failure);
    }
  });
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the reader has set it, or thrown.
  const sparse_matrix& matrix = *made;
  work.describe_input(
      fmt::format("{}, {} x {}, {} entries", name_of(type), matrix.rows(), matrix.columns(), matrix.entries()),
      json::object({{"path", json()},
                    {"dtype", name_of(type)},
                    {"shape", shape{matrix.rows(), matrix.columns()}},
                    {"entries", matrix.entries()}}));
  return {matrix, std::move(vectors)};
}

dtype matrix_input::index_type(const sparse_matrix& matrix) const {
  return index_type_.value_or(std::max({matrix.rows(), matrix.columns(), matrix.entries()}) <= INT32_MAX ? dtype::i32
                                                                                                         : dtype::i64);
}

sparse_matrix matrix_input::place(job& work, const sparse_matrix& matrix, sparse_format format,
                                  std::optional<std::int64_t> ell_width) const {
  const context& device = work.device();
  const convert_sparse_options chosen{.ell_width = ell_width, .index_type = index_type(matrix)};
  sparse_matrix placed = matrix;
  work.prepare("convert", [&] {
    if (device.device().kind != device_kind::sim) {
      placed = convert_sparse(device, copy_of(matrix, device), format, chosen);
      return;
    }
    // Simulating the sort would take far longer than the work that was asked for.
    placed =
        copy_of(convert_sparse(context::cpu(), matrix, sparse_format::csr, {.index_type = chosen.index_type}), device);
    if (format != sparse_format::csr) placed = convert_sparse(device, placed, format, chosen);
  });
  return placed;
}

bool matrix_input::has_vector(std::string_view name) const {
  return std::ranges::any_of(vectors_,
                             [&](const vector_flag& flag) { return flag.name == name && !flag.path.empty(); });
}

void declare_ell_width(options& arguments, std::optional<std::int64_t>& width) {
  arguments.integer("--ell-width", "N", "How many entries of each row go to a hybrid's ELL part", width, 0, INT64_MAX);
}

void check_ell_width(std::optional<std::int64_t> width, sparse_format format) {
  if (!width || format == sparse_format::hybrid) return;
  throw usage_error("--ell-width is for a hybrid, but the format is {}; give --format hybrid, or leave it out",
                    name_of(format));
}

void describe_matrix(json& report, const sparse_matrix& matrix) {
  report.set("format", name_of(matrix.format()));
  report.set("rows", matrix.rows());
  report.set("columns", matrix.columns());
  report.set("entries", matrix.entries());
  report.set("index_dtype", name_of(matrix.index_type()));
}

sparse_matrix copy_of(const sparse_matrix& matrix, const context& device) {
  if (device.device().kind == device_kind::cpu) return matrix;
  const sparse_arrays& parts = matrix.arrays();
  if (matrix.format() == sparse_format::coo)
    return sparse_matrix::from_coo(device, matrix.rows(), matrix.columns(), parts.row_indices, parts.column_indices,
                                   parts.values);
  return sparse_matrix::from_csr(device, matrix.rows(), matrix.columns(), parts.offsets, parts.column_indices,
                                 parts.values);
}

sparse_matrix scattered_matrix(std::int64_t rows, std::int64_t columns, dtype type, std::uint64_t seed) {
  constexpr std::int64_t row_length = 8;
  const dtype index = rows <= INT32_MAX / row_length && columns <= INT32_MAX ? dtype::i32 : dtype::i64;
  return workloads::uniform_matrix(rows, columns, row_length, {type, index}, seed).on(context::cpu());
}

array filled_vector(dtype type, std::int64_t length, double value) {
  array vector(context::cpu(), type, {length});
  for (std::int64_t place = 0; place < length; ++place) io::set_value(vector, place, value);
  return vector;
}

}  // namespace lanewise::cli
