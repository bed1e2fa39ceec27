#include "cli/segments.hpp"

#include <algorithm>

#include "io/words.hpp"
#include "runtime/types.hpp"

namespace lanewise::cli {
namespace {

/// SciPy, for one, saves its offsets in 32 bits.
array as_i64(const array& integers) {
  array wide(context::cpu(), dtype::i64, integers.extents());
  detail::with_type(integers.type(),
                    [&]<class T>(T) { std::ranges::copy(integers.items<T>(), wide.items<std::int64_t>().begin()); });
  return wide;
}

}  // namespace

void segment_flags::declare(options& arguments, const char* help) {
  arguments.text("--segments", "FILE", help, path_);
  arguments.text("--segments-column", "NAME|INDEX", "Read one column of the offsets", column_);
}

void segment_flags::settle(std::optional<int> axis) const {
  if (path_.empty() && !column_.empty()) throw usage_error("--segments-column needs --segments FILE");
  if (axis && !path_.empty()) throw usage_error("--axis and --segments are both given; give one");
}

segment_offsets segment_flags::read(job& work, std::int64_t size) const {
  if (path_.empty()) return {};
  array offsets = work.read_other(path_, "--segments-column", column_, dtype::i64);
  const shape& extents = offsets.extents();
  if (offsets.size() == 0 || extents.empty() || std::ranges::max(extents) != offsets.size()) {
    io::refuse(path_, "has shape {}; give one row or column of offsets, from 0 to {}", io::shape_text(extents), size);
  }
  if (detail::is_float(offsets.type())) {
    io::refuse(path_, "holds {}; save the offsets as integers", name_of(offsets.type()));
  }
  if (size_of(offsets.type()) < 8) offsets = as_i64(offsets);
  try {
    validate_segments(context::cpu(), offsets.view(), size);
  } catch (const value_error& failure) {
    io::refuse_in_place_of(path_, failure);
  }
  const any_const_view on_device = work.input_view(offsets);
  return {std::move(offsets), on_device};
}

}  // namespace lanewise::cli
