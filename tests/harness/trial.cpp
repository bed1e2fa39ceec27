#include "harness/trial.hpp"

#include <cmath>
#include <iomanip>

#include "runtime/message.hpp"
#include "workloads/items.hpp"

namespace lanewise::tests {

using detail::message;

std::int64_t operand::size() const { return any_view(nullptr, type, extents).size(); }

shape operand::strides() const {
  const auto rank = std::ssize(extents);
  const order layout = place.layout;
  shape result(rank);
  std::int64_t stride = layout == order::spaced ? 2 : 1;
  for (std::int64_t step = 0; step < rank; ++step) {
    const std::int64_t axis = layout == order::transposed ? step : rank - 1 - step;
    if ((layout == order::same_rows && axis == 0) || (layout == order::same_items && step == 0)) continue;
    result[axis] = layout == order::reversed || (layout == order::flipped && step == 0) ? -stride : stride;
    stride *= std::max<std::int64_t>(extents[axis], 1) + (layout == order::padded && step == 0 ? 3 : 0);
  }
  return result;
}

std::string trial::describe() const {
  std::string text = title;
  if (rung.block_size != 0) text += message(" block ", rung.block_size);
  if (rung.tile != 0) text += message(" tile ", rung.tile);
  for (const operand& each : operands) {
    text += message("; ", each.name, " ");
    if (each.same_as >= 0) {
      text += "in place";
      continue;
    }
    text += message(each.type, std::span(each.extents));
    const shape strides = each.strides();
    if (each.place.layout != order::dense) text += message(" strides", std::span(strides));
    if (each.place.offset != 0) text += message(" +", each.place.offset);
    if (!each.is_output()) text += " " + each.fill.name;
  }
  return text;
}

std::int64_t trial::size() const {
  std::int64_t largest = 0;
  for (const operand& each : operands) largest = std::max(largest, each.size());
  return largest;
}

trial trial::expecting(int index, values items) const {
  trial stricter = *this;
  stricter.inspections.emplace_back([index, name = operands[index].name, items = std::move(items)](const auto& host) {
    return first_difference(name, host.arrays[index], items);
  });
  return stricter;
}

trial trial::with(const rung_options& options) const {
  trial changed = *this;
  changed.rung = options;
  return changed;
}

values values_of(const any_const_view& host_array) {
  const workloads::dense_items items(host_array);
  values result(items.size);
  for (std::int64_t index = 0; index < items.size; ++index) result[index] = items.at(index);
  return result;
}

std::string first_difference(const char* name, const any_const_view& actual, const values& expected) {
  const values found = values_of(actual);
  if (found.size() != expected.size()) return message(name, " has ", found.size(), " items, not ", expected.size());
  for (std::size_t index = 0; index < found.size(); ++index) {
    const value a = found[index];
    const value b = expected[index];
    if (std::isnan(b) ? std::isnan(a) : a == b && std::signbit(a) == std::signbit(b)) continue;
    return message(name, "[", index, "] is ", std::setprecision(20), a, " but should be exactly ", b);
  }
  return {};
}

}  // namespace lanewise::tests
