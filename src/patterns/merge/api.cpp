#include <lanewise/detail/merge_arrays.hpp>
#include <lanewise/merge.hpp>

#include <charconv>
#include <iterator>

#include "patterns/checked_source.hpp"
#include "patterns/merge/checks.hpp"
#include "patterns/merge/problem.hpp"
#include "runtime/backend.hpp"
#include "runtime/ladder.hpp"

namespace lanewise::patterns::merge {

ladder<problem> rungs();

namespace {

const void* dense(call& run, const any_const_view& array) {
  return source{array.data(), array.type(), array.size(), flat_map({"", array})}.dense(run);
}

/// The keys, or the values.
struct column {
  any_const_view a;
  any_const_view b;
  any_view out;

  merge_column checked(const char* operation, const char* a_name, const char* b_name, const char* out_name) const {
    check_same_type(operation, b_name, b, a_name, a);
    check_same_type(operation, out_name, out, a_name, a);
    return {{a_name, a}, {b_name, b}, {out_name, out}};
  }
};

/// Checks the call, and returns the code that runs it. `values` is null for keys alone.
auto body_of(const context& ctx, const char* operation, const column& keys, const column* values,
             const merge_options& options) {
  const merge_column named = keys.checked(operation, "a", "b", "keys_out");
  if (values != nullptr) {
    check_merge(ctx, operation, {named, values->checked(operation, "a_values", "b_values", "values_out")},
                options.workspace);
  } else {
    check_merge(ctx, operation, {named}, options.workspace);
  }
  const problem job{.order = {keys.a.type(), options.descending},
                    .value_bytes = values != nullptr ? size_of(values->a.type()) : 0,
                    .a_size = keys.a.size(),
                    .b_size = keys.b.size(),
                    .a = {},
                    .b = {},
                    .out = {keys.out.data(), values != nullptr ? values->out.data() : nullptr},
                    .rung = {options.block_size, options.tile}};
  return [&keys, values, job, chosen = plan(ctx, operation, rungs(), options.variant, job)](call& run) {
    if (job.size() == 0) return;
    problem staged = job;
    staged.a = {dense(run, keys.a), values != nullptr ? dense(run, values->a) : nullptr};
    staged.b = {dense(run, keys.b), values != nullptr ? dense(run, values->b) : nullptr};
    chosen.run(run, staged);
  };
}

/// Waits.
std::string text_of_key(const context& ctx, const source& keys, std::int64_t index) {
  return with_type(keys.type, [&]<class T>(T key) {
    ctx.backend().copy(static_cast<const T*>(keys.data) + keys.map(index), &key, sizeof(T));
    ctx.synchronize();
    char text[32];
    return std::string(text, std::to_chars(text, std::end(text), key).ptr);
  });
}

}  // namespace
}  // namespace lanewise::patterns::merge

namespace lanewise {

using patterns::merge::body_of;
using patterns::merge::column;

void merge(const context& ctx, const any_const_view& a, const any_const_view& b, const any_view& keys_out,
           const merge_options& options) {
  detail::execute(ctx, "merge", options.workspace, body_of(ctx, "merge", {a, b, keys_out}, nullptr, options));
}

void merge_pairs(const context& ctx, const any_const_view& a, const any_const_view& a_values, const any_const_view& b,
                 const any_const_view& b_values, const any_view& keys_out, const any_view& values_out,
                 const merge_options& options) {
  const column values{a_values, b_values, values_out};
  detail::execute(ctx, "merge_pairs", options.workspace,
                  body_of(ctx, "merge_pairs", {a, b, keys_out}, &values, options));
}

std::size_t merge_workspace_bytes(const context& ctx, const any_const_view& a, const any_const_view& b,
                                  const any_view& keys_out, const merge_options& options) {
  return detail::workspace_bytes(ctx, body_of(ctx, "merge", {a, b, keys_out}, nullptr, options));
}

std::size_t merge_pairs_workspace_bytes(const context& ctx, const any_const_view& a, const any_const_view& a_values,
                                        const any_const_view& b, const any_const_view& b_values,
                                        const any_view& keys_out, const any_view& values_out,
                                        const merge_options& options) {
  const column values{a_values, b_values, values_out};
  return detail::workspace_bytes(ctx, body_of(ctx, "merge_pairs", {a, b, keys_out}, &values, options));
}

void validate_sorted(const context& ctx, const any_const_view& keys, const merge_options& options) {
  using namespace patterns::merge;
  constexpr const char* operation = "validate_sorted";
  const patterns::source in = patterns::checked_source(ctx, operation, "keys", keys);
  ctx.backend().refuse_capture(operation);
  if (in.size < 2) return;

  auto* const mailbox = static_cast<std::uint64_t*>(ctx.backend().mailbox());
  problem job{{in.type, options.descending}, 0, in.size, 0, {}, {}, {}};
  const patterns::plan tuned(ctx, operation, rungs(), {}, job);
  detail::execute(ctx, operation, {}, [&](detail::call& run) {
    job.a.keys = in.dense(run);
    job.unsorted = run.scratch<std::uint64_t>(1);
    tuned.run(run, job);
    run.copy(job.unsorted, mailbox, sizeof(*mailbox));
  });
  ctx.synchronize();
  if (*mailbox == 0) return;
  const std::int64_t index = in.size - static_cast<std::int64_t>(*mailbox);
  throw value_error(detail::message(operation, ": the key at position ", index, " is ", text_of_key(ctx, in, index),
                                    ", after ", text_of_key(ctx, in, index - 1), "; sort the keys in ",
                                    options.descending ? "descending" : "ascending", " order first"));
}

}  // namespace lanewise
