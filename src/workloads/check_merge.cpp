// A stable merge is the stable sort of its inputs laid end to end.
#include "workloads/check_merge.hpp"

#include "workloads/items.hpp"

namespace lanewise::workloads {
namespace {

array end_to_end(const any_const_view& a, const any_const_view& b) {
  array whole(serial_context(), a.type(), {a.size() + b.size()});
  std::byte* next = whole.bytes().data();
  for (const any_const_view& part : {a, b}) {
    const dense_items dense(part);
    next = std::copy_n(dense.data, dense.size * size_of(dense.type), next);
  }
  return whole;
}

}  // namespace

verdict check_merge(const any_const_view& a, const any_const_view& a_values, const any_const_view& b,
                    const any_const_view& b_values, const any_const_view& keys_out, const any_const_view& values_out,
                    const merge_options& options) {
  const array keys = end_to_end(a, b);
  const array values = end_to_end(a_values, b_values);
  return check_sort(keys.view(), values_out.given() ? values.view() : any_const_view(), keys_out, values_out,
                    {.descending = options.descending});
}

}  // namespace lanewise::workloads
