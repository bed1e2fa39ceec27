#include <lanewise/detail/select_checks.hpp>
#include <lanewise/error.hpp>
#include <lanewise/select.hpp>

#include "patterns/select/problem.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"

namespace lanewise::detail {

void check_selection(const context& ctx, const char* operation, const argument& in, const argument& out,
                     const any_view& count, const view<std::byte>& workspace) {
  if (count.type() != dtype::i64 && count.type() != dtype::u64) {
    throw type_error(message(operation, ": count is ", count.type(), "; it must be i64 or u64"));
  }
  const argument counted("count", count);
  check_size(operation, counted, 1, "for the number of items that are kept");
  check_size(operation, out, in.size(), "as many as in, since all may be kept");
  check_input(ctx, operation, in);
  check_output(ctx, operation, out);
  check_output(ctx, operation, counted);
  check_dense(operation, out);
  check_same_or_disjoint(operation, in, out);
  check_disjoint(operation, in, counted);
  check_disjoint(operation, out, counted);
  check_workspace(operation, workspace, {in, out, counted});
}

}  // namespace lanewise::detail

namespace lanewise::patterns::select {

ladder<problem> rungs();

namespace {

/// The arguments that all four functions have.
struct request {
  const context& ctx;
  const any_const_view& in;
  const any_view& out;
  const any_view& count;
  const select_options& options;

  problem describe(const char* operation, rule keeps) const {
    if (in.type() != out.type()) {
      throw type_error(
          message(operation, ": out is ", out.type(), " and in is ", in.type(), "; they must have the same type"));
    }
    check_selection(ctx, operation, {"in", in}, {"out", out}, count, options.workspace);
    return {.keeps = keeps,
            .in = {in.data(), in.type(), in.size(), flat_map({"in", in})},
            .out = out.data(),
            .count = static_cast<std::int64_t*>(count.data()),
            .rung = {options.block_size, options.tile}};
  }

  /// For a further array with an item for each of `in`.
  void check_companion(const char* operation, const argument& array, const char* reason) const {
    check_size(operation, array, in.size(), reason);
    check_input(ctx, operation, array);
    check_disjoint(operation, array, {"out", out});
    check_disjoint(operation, array, {"count", count});
    check_workspace(operation, options.workspace, {array});
  }

  plan<problem> planned(const char* operation, const problem& job) const {
    return {ctx, operation, rungs(), options.variant, job};
  }
};

plan<problem> prepare_compared(const request& given, comparison where, long double value) {
  constexpr const char* operation = "select";
  if (where > comparison::gt) {
    throw value_error(message(operation, ": where is ", static_cast<int>(where), "; give lt, le, eq, ne, ge or gt"));
  }
  problem job = given.describe(operation, rule::compared);
  job.where = where;
  job.value = value;
  return given.planned(operation, job);
}

plan<problem> prepare_flagged(const request& given, const any_const_view& flags) {
  constexpr const char* operation = "select_flagged";
  problem job = given.describe(operation, rule::flagged);
  if (size_of(flags.type()) != 1) {
    throw type_error(message(operation, ": flags is ", flags.type(), "; it must be u8 or i8"));
  }
  given.check_companion(operation, {"flags", flags}, "one for each item");
  job.flags = {flags.data(), flags.type(), flags.size(), flat_map({"flags", flags})};
  return given.planned(operation, job);
}

plan<problem> prepare_unique(const request& given) {
  constexpr const char* operation = "unique";
  return given.planned(operation, given.describe(operation, rule::first_of_run));
}

plan<problem> prepare_runs(const request& given, const any_view& lengths) {
  constexpr const char* operation = "run_length_encode";
  const dtype type = lengths.type();
  if (is_float(type) || size_of(type) < 4) {
    throw type_error(message(operation, ": lengths is ", type, "; it must be i64, u64, i32 or u32"));
  }
  if (size_of(type) == 4 && given.in.size() > (type == dtype::i32 ? INT32_MAX : std::int64_t{UINT32_MAX})) {
    throw type_error(
        message(operation, ": lengths is ", type, ", but a run may have ", given.in.size(), " items; use i64 or u64"));
  }
  problem job = given.describe(operation, rule::first_of_run);
  given.check_companion(operation, {"lengths", lengths}, "as many as in, since each item may be a run");
  check_dense(operation, {"lengths", lengths});
  check_disjoint(operation, {"lengths", lengths}, {"in", given.in});
  job.lengths = lengths.data();
  job.length_bytes = size_of(type);
  return given.planned(operation, job);
}

}  // namespace
}  // namespace lanewise::patterns::select

namespace lanewise {

std::string_view name_of(comparison where) noexcept {
  constexpr std::string_view names[] = {"lt", "le", "eq", "ne", "ge", "gt"};
  return where <= comparison::gt ? names[static_cast<int>(where)] : "?";
}

void select(const context& ctx, const any_const_view& in, const any_view& out, const any_view& count, comparison where,
            long double value, const select_options& options) {
  patterns::select::prepare_compared({ctx, in, out, count, options}, where, value).execute(options.workspace);
}

void select_flagged(const context& ctx, const any_const_view& in, const any_const_view& flags, const any_view& out,
                    const any_view& count, const select_options& options) {
  patterns::select::prepare_flagged({ctx, in, out, count, options}, flags).execute(options.workspace);
}

void unique(const context& ctx, const any_const_view& in, const any_view& out, const any_view& count,
            const select_options& options) {
  patterns::select::prepare_unique({ctx, in, out, count, options}).execute(options.workspace);
}

void run_length_encode(const context& ctx, const any_const_view& in, const any_view& out, const any_view& lengths,
                       const any_view& count, const select_options& options) {
  patterns::select::prepare_runs({ctx, in, out, count, options}, lengths).execute(options.workspace);
}

std::size_t select_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                   const any_view& count, comparison where, long double value,
                                   const select_options& options) {
  return patterns::select::prepare_compared({ctx, in, out, count, options}, where, value).workspace_bytes();
}

std::size_t select_flagged_workspace_bytes(const context& ctx, const any_const_view& in, const any_const_view& flags,
                                           const any_view& out, const any_view& count, const select_options& options) {
  return patterns::select::prepare_flagged({ctx, in, out, count, options}, flags).workspace_bytes();
}

std::size_t unique_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                   const any_view& count, const select_options& options) {
  return patterns::select::prepare_unique({ctx, in, out, count, options}).workspace_bytes();
}

std::size_t run_length_encode_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                              const any_view& lengths, const any_view& count,
                                              const select_options& options) {
  return patterns::select::prepare_runs({ctx, in, out, count, options}, lengths).workspace_bytes();
}

}  // namespace lanewise
