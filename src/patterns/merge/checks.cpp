#include <lanewise/detail/merge_arrays.hpp>

namespace lanewise::detail {
namespace {

void check_result(const context& ctx, const char* operation, const argument& out, std::int64_t size) {
  check_size(operation, out, size, "one for each key");
  check_output(ctx, operation, out);
  check_dense(operation, out);
}

}  // namespace

void check_merge(const context& ctx, const char* operation, std::initializer_list<merge_column> columns,
                 const view<std::byte>& workspace) {
  const merge_column& keys = *columns.begin();
  for (const merge_column& column : columns) {
    check_size(operation, column.a, keys.a.size(), "one for each key of a");
    check_size(operation, column.b, keys.b.size(), "one for each key of b");
    check_input(ctx, operation, column.a);
    check_input(ctx, operation, column.b);
    check_result(ctx, operation, column.out, keys.a.size() + keys.b.size());
    check_workspace(operation, workspace, {column.a, column.b, column.out});
    for (const merge_column& other : columns) {
      check_disjoint(operation, other.a, column.out);
      check_disjoint(operation, other.b, column.out);
    }
    if (&column != &keys) check_disjoint(operation, keys.out, column.out);
  }
}

void check_merge_sort(const context& ctx, const char* operation, std::initializer_list<sort_column> columns,
                      const view<std::byte>& workspace) {
  const sort_column& keys = *columns.begin();
  for (const sort_column& column : columns) {
    check_size(operation, column.in, keys.in.size(), "one for each key");
    check_input(ctx, operation, column.in);
    check_result(ctx, operation, column.out, keys.in.size());
    check_same_or_disjoint(operation, column.in, column.out);
    check_workspace(operation, workspace, {column.in, column.out});
    if (&column == &keys) continue;
    check_disjoint(operation, keys.in, column.out);
    check_disjoint(operation, column.in, keys.out);
    check_disjoint(operation, keys.out, column.out);
  }
}

}  // namespace lanewise::detail
