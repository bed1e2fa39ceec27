#include <lanewise/sparse.hpp>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/matrix_input.hpp"
#include "cli/summary.hpp"
#include "io/arrays.hpp"
#include "io/matrix_market.hpp"
#include "io/words.hpp"
#include "workloads/check_convert_sparse.hpp"

namespace lanewise::cli {
namespace {

/// The arrays of a matrix with no more entries and rows are listed in the summary.
constexpr std::int64_t small_matrix = 32;

/// A copy of one of a CPU matrix's arrays.
array array_of(const any_const_view& items) {
  array copy(context::cpu(), items.type(), {items.extents().begin(), items.extents().end()});
  std::copy_n(static_cast<const std::byte*>(items.data()), copy.bytes().size(), copy.bytes().begin());
  return copy;
}

std::vector<std::pair<std::string_view, any_const_view>> arrays_of(const sparse_matrix& matrix) {
  const sparse_arrays& all = matrix.arrays();
  std::vector<std::pair<std::string_view, any_const_view>> named{
      {"row_order", all.row_order}, {"ell_columns", all.ell_columns}, {"ell_values", all.ell_values},
      {"offsets", all.offsets},     {"row_indices", all.row_indices}, {"column_indices", all.column_indices},
      {"values", all.values}};
  std::erase_if(named, [](const auto& each) { return !each.second.given(); });
  return named;
}

struct storage {
  std::int64_t bytes = 0;
  std::optional<std::int64_t> ell_width{};
  std::int64_t padding = 0;   ///< The slots of the ELL part that hold no entry.
  std::int64_t overflow = 0;  ///< The entries outside that part.
};

storage storage_of(const sparse_matrix& matrix) {
  storage found;
  for (const auto& [name, items] : arrays_of(matrix)) found.bytes += items.size() * size_of(items.type());
  const sparse_arrays& all = matrix.arrays();
  if (!all.ell_values.given()) return found;
  found.ell_width = all.ell_values.extents()[0];
  found.overflow = all.values.given() ? all.values.size() : 0;
  found.padding = all.ell_values.size() - (matrix.entries() - found.overflow);
  return found;
}

std::string summary_of(const sparse_matrix& matrix) {
  const storage held = storage_of(matrix);
  const auto for_each_entry = static_cast<double>(held.bytes) / static_cast<double>(matrix.entries());
  table rows{
      {"format", std::string(name_of(matrix.format()))},
      {"shape", fmt::format("{} x {}", matrix.rows(), matrix.columns())},
      {"entries", std::to_string(matrix.entries())},
      {"types", fmt::format("{} values, {} indices", name_of(matrix.value_type()), name_of(matrix.index_type()))},
      {"storage", io::bytes_text(held.bytes) +
                      (matrix.entries() > 0 ? fmt::format(", {:.1f} bytes an entry", for_each_entry) : "")}};
  if (held.ell_width) {
    rows.push_back({"ELL width", std::to_string(*held.ell_width)});
    rows.push_back(
        {"padding", fmt::format("{} of {}", held.padding, io::counted(*held.ell_width * matrix.rows(), "slot"))});
  }
  if (matrix.format() == sparse_format::hybrid) rows.push_back({"COO entries", std::to_string(held.overflow)});

  const bool small =
      std::max({matrix.entries(), matrix.rows(), matrix.columns(), held.ell_width.value_or(0)}) <= small_matrix;
  for (const auto& [name, items] : arrays_of(matrix)) {
    if (!small) {
      rows.push_back(
          {std::string(name), fmt::format("{}, shape {}", name_of(items.type()), io::shape_text(items.extents()))});
      continue;
    }
    const array host = array_of(items);
    const std::int64_t length = host.extents().back();
    rows.push_back({std::string(name), items_text(host, 0, std::min(length, host.size()))});
    for (std::int64_t first = length; first < host.size(); first += length)
      rows.push_back({"", items_text(host, first, first + length)});
  }
  return table_text(rows, false);
}

void describe_storage(json& report, const sparse_matrix& matrix) {
  const storage held = storage_of(matrix);
  describe_matrix(report, matrix);
  report.set("dtype", name_of(matrix.value_type()));
  report.set("bytes", held.bytes);
  report.set("ell_width", held.ell_width ? json(*held.ell_width) : json());
  report.set("padding", held.padding);
  json arrays = json::object();
  for (const auto& [name, items] : arrays_of(matrix)) {
    json one = json::object();
    describe_array(one, array_of(items));
    arrays.set(name, std::move(one));
  }
  report.set("arrays", std::move(arrays));
}

/// Matrix Market for .mtx and stdout, and otherwise a dense array.
void write_matrix(io::output_file& file, const sparse_matrix& matrix, io::progress* meter) {
  const sparse_matrix listed =
      matrix.format() == sparse_format::coo ? matrix : convert_sparse(context::cpu(), matrix, sparse_format::coo);
  const sparse_arrays& parts = listed.arrays();
  const io::matrix_entries entries{matrix.rows(), matrix.columns(), array_of(parts.row_indices),
                                   array_of(parts.column_indices), array_of(parts.values)};
  if (file.path() == "-" || io::extension_of(file.path()) == ".mtx")
    return io::write_matrix_market(file, entries, meter);
  try {
    io::write_array(file, io::dense_array(entries, {entries.rows, entries.columns}), meter);
  } catch (const memory_error&) {
    io::refuse(file.path(), "would be a dense array of {} x {}, which memory cannot hold; write a .mtx file",
               entries.rows, entries.columns);
  }
}

class convert_sparse_command final : public computing_command {
 public:
  convert_sparse_command()
      : computing_command("convert_sparse", "Convert a sparse matrix to a format, and show what that stores",
                          "--random 3x10 --format hybrid --ell-width 6 --dtype f32 --check") {}

  void declare(options& arguments) override {
    arguments.choice("--format", "To convert to (default csr)", format_, sparse_formats);
    declare_ell_width(arguments, options_.ell_width);
    arguments.flag("--transpose", "Convert the transpose; complex values are not conjugated", options_.transpose);
    input_.declare(arguments, flags_);
  }

  void run() override {
    check_ell_width(options_.ell_width, format_);
    job work(name, flags_);
    io::output_file* file = work.claim_output("-o", flags_.output, ".mtx");
    sparse_matrix given = input_.read(work, flags_, scattered_matrix, 100).matrix;
    // A file gives COO, and from CSR to CSR there would be nothing to do.
    if (flags_.input.empty()) given = listed_by_column(given);
    convert_sparse_options chosen = flags_.with_rung(options_);
    chosen.index_type = input_.index_type(given);

    const context& device = work.device();
    sparse_matrix source = given;
    work.prepare("load", [&] { source = copy_of(given, device); });
    sparse_matrix made = source;
    work.compute([&] {
      made = source;  // Frees what the last run made.
      made = convert_sparse(device, source, format_, chosen);
    });
    const sparse_matrix result = device.device().kind == device_kind::cpu ? made : workloads::matrix_on_host(made);
    work.check([&] { return workloads::check_convert_sparse(given, result, format_, chosen); });

    work.save(file, [&](io::progress* meter) { write_matrix(*file, result, meter); });
    const auto describe = [&](json& report) {
      report.set("transpose", options_.transpose);
      describe_storage(report, result);
    };
    work.finish(describe, [&] { return summary_of(result); });
  }

 private:
  /// As COO, in the order that most files have.
  static sparse_matrix listed_by_column(const sparse_matrix& matrix) {
    const sparse_matrix turned = convert_sparse(context::cpu(), matrix, sparse_format::coo, {.transpose = true});
    const sparse_arrays& parts = turned.arrays();
    return sparse_matrix::from_coo(context::cpu(), matrix.rows(), matrix.columns(), parts.column_indices,
                                   parts.row_indices, parts.values);
  }

  matrix_input input_;
  sparse_format format_ = sparse_format::csr;
  convert_sparse_options options_;
};

}  // namespace

std::unique_ptr<computing_command> make_convert_sparse() { return std::make_unique<convert_sparse_command>(); }

}  // namespace lanewise::cli
