// The reference sees only dense pieces here, so a fault in the library's broadcasting cannot hide in both results.
#include "workloads/check_map.hpp"

#include <lanewise/map.hpp>

#include <cstring>

#include "runtime/message.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

any_const_view broadcast(const any_const_view& in, const any_const_view& out) {
  shape strides(out.rank());
  for (int axis = 0; axis < in.rank(); ++axis) {
    if (in.extents()[axis] != 1) strides[out.rank() - in.rank() + axis] = in.strides()[axis];
  }
  return {in.data(), in.type(), out.extents(), strides};
}

void compare_zeros(const items& actual, const items& expected, std::int64_t first, findings& found) {
  for (std::int64_t index = 0; index < actual.size; ++index) {
    const long double item = actual.at(index);
    if (item != 0 || expected.at(index) != 0 || std::signbit(item) == std::signbit(expected.at(index))) continue;
    return found.fail(first + index, detail::message("out[", first + index, "] is ", item, ", with the wrong sign"));
  }
}

}  // namespace

verdict check_map(bool multiplies, const any_const_view& a, const any_const_view& b, const any_const_view& out) {
  const dense_items all_a(broadcast(a, out));
  const dense_items all_b(broadcast(b, out));
  const dense_items all_out(out);
  findings found("out");
  for_pieces(out.size(), chunk, [&](std::int64_t first, std::int64_t count) {
    array expected(serial_context(), out.type(), {count});
    (multiplies ? multiply : add)(serial_context(), all_a.part(first, count).view(), all_b.part(first, count).view(),
                                  expected.view(), {.variant = "reference"});
    const items actual = all_out.part(first, count);
    if (std::memcmp(actual.data, expected.bytes().data(), expected.bytes().size()) == 0) return;
    found.compare(actual, items_of(expected), first);
    compare_zeros(actual, items_of(expected), first, found);
  });
  return found.result();
}

}  // namespace lanewise::workloads
