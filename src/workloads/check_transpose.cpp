#include "workloads/check_transpose.hpp"

#include <cstring>

#include "runtime/message.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {

shape transposed_shape(std::span<const std::int64_t> extents, bool channels) {
  shape swapped(extents.begin(), extents.end());
  detail::swap_sides(swapped, channels);
  return swapped;
}

verdict check_transpose(const any_const_view& in, const any_const_view& out, const transpose_options& options) {
  if (in.size() == 0) return {};
  const int row_axis = in.rank() - (options.channels ? 3 : 2);
  const std::int64_t rows = in.extents()[row_axis];
  const std::int64_t columns = in.extents()[row_axis + 1];
  const std::int64_t channels = options.channels ? in.extents().back() : 1;
  const std::int64_t width = size_of(in.type());
  const std::int64_t item_bytes = channels * width;
  const dense_items given(in);
  const dense_items found(out);

  findings all("out");
  const auto report = [&](std::int64_t place, std::int64_t source) {
    const std::byte* const actual = found.data + place * item_bytes;
    const std::int64_t channel =
        (std::mismatch(actual, actual + item_bytes, given.data + source * item_bytes).first - actual) / width;
    const long double is = found.at(place * channels + channel);
    const long double wanted = given.at(source * channels + channel);
    const auto error = static_cast<double>(std::abs(is - wanted));
    all.note_error(std::isnan(error) ? std::numeric_limits<double>::infinity() : error);
    all.fail(place * channels + channel,
             detail::message("out[", place * channels + channel, "] is ", is, " but should have the bits of in[",
                             source * channels + channel, "], ", wanted));
  };
  for_pieces(in.size() / channels, chunk, [&](std::int64_t first, std::int64_t count) {
    for (std::int64_t place = first; place < first + count;) {
      const std::int64_t line = place / rows;
      std::int64_t source = (line / columns * rows + place % rows) * columns + line % columns;
      for (const std::int64_t end = std::min(first + count, (line + 1) * rows); place < end; ++place) {
        if (std::memcmp(found.data + place * item_bytes, given.data + source * item_bytes, item_bytes) != 0) {
          return report(place, source);
        }
        source += columns;
      }
    }
  });
  return all.result();
}

}  // namespace lanewise::workloads
