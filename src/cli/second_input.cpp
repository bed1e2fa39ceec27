#include "cli/second_input.hpp"

#include <cmath>
#include <tuple>
#include <utility>

#include "io/words.hpp"
#include "runtime/narrow.hpp"
#include "workloads/items.hpp"

namespace lanewise::cli {

bool convert_exactly(array& from, dtype type) {
  array converted(context::cpu(), type, from.extents());
  const workloads::items items = workloads::items_of(from);
  const bool exact = detail::with_any_type(type, [&]<class T>(T) {
    for (std::int64_t index = 0; index < items.size; ++index) {
      const long double item = items.at(index);
      const bool outside = item < detail::least_value<T>() || item > detail::greatest_value<T>();
      if (std::isfinite(item) ? outside : std::is_integral_v<T>) return false;
      const T kept = converted.items<T>()[index] = static_cast<T>(item);
      if (kept != item && !std::isnan(item)) return false;
    }
    return true;
  });
  if (exact) from = std::move(converted);
  return exact;
}

void share_type(job& work, two_arrays& both, const std::string& a_path, const std::string& b_path) {
  const dtype a_type = both.a.type();
  const dtype b_type = both.b.type();
  if (a_type == b_type) return;
  // A float type is tried first, since an integer would lose the sign of a zero.
  const bool shared = detail::is_any_float(b_type) && !detail::is_any_float(a_type)
                          ? convert_exactly(both.a, b_type)
                          : convert_exactly(both.b, a_type) || convert_exactly(both.a, b_type);
  if (!shared) {
    io::refuse(b_path, "holds {} and {} holds {}, which would change some items; save both with one type",
               name_of(b_type), io::in_quotes(a_path), name_of(a_type));
  }
  work.note(fmt::format("{} holds {} and {} holds {}; both are taken as {}, which changes no item", a_path,
                        name_of(a_type), b_path, name_of(b_type), name_of(both.a.type())));
}

void second_input::declare(options& arguments, std::string help) {
  arguments.group("Options");
  arguments.text("second", "FILE", std::move(help), path);
  arguments.text("--second-column", "NAME|INDEX", "Of the second input (default: as --column)", column);
  arguments.integer("--second-skip-rows", "N", "Of the second input (default: as --skip-rows)", skip_rows, 0,
                    INT64_MAX);
}

void second_input::settle(const common_flags& flags, std::string_view wanted) const {
  if (!flags.input.empty() && path.empty())
    throw usage_error("only {} is given; name {}", io::in_quotes(flags.input), wanted);
  if (flags.input.empty() && !(path.empty() && column.empty()))
    throw usage_error("the first input is missing; name two files");
}

two_arrays second_input::read_as_stored(job& work, const common_flags& flags) const {
  io::read_options reading = flags.reading;
  // A column of a text table says nothing of a .npy file.
  const bool alike = io::extension_of(path) != ".npy" || io::extension_of(flags.input) == ".npy";
  if (!column.empty() || !alike) reading.column = column;
  reading.column_flag = "--second-column";
  reading.skip_rows = skip_rows.value_or(reading.skip_rows);
  reading.skip_flag = "--second-skip-rows";
  two_arrays both{work.read_input(), work.read_file(path, reading)};
  if (reading.type && *reading.type != both.b.type())
    io::refuse(path, "holds {}, but --dtype is {}; leave it out", name_of(both.b.type()), name_of(*reading.type));
  return both;
}

two_arrays second_input::read(job& work, const common_flags& flags) const {
  two_arrays both = read_as_stored(work, flags);
  // Arithmetic may overflow a type that only just holds the items, so the larger is tried first, whichever file has it.
  const auto reach = [](dtype type) {
    return std::tuple(detail::is_any_float(type), size_of(type),
                      detail::is_signed_integer(type) || type == dtype::bf16);
  };
  if (reach(both.a.type()) >= reach(both.b.type())) {
    share_type(work, both, flags.input, path);
    return both;
  }
  std::swap(both.a, both.b);
  share_type(work, both, path, flags.input);
  std::swap(both.a, both.b);
  return both;
}

}  // namespace lanewise::cli
