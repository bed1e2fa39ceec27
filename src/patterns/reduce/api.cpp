#include "patterns/reduce/api.hpp"

#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>

#include <cmath>
#include <cstring>

#include "patterns/reduce/problem.hpp"
#include "patterns/segments/checks.hpp"
#include "runtime/backend.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns::reduce {

ladder<problem> rungs();

namespace {

problem describe(const char* operation, const any_const_view& in, void* out, dtype out_type,
                 const reduce_layout& layout, const reduce_options& options) {
  check_fold_types(operation, options.op, in.type(), out_type);
  if (options.op != op::sum && layout.in.length == 0) {
    throw value_error(message(operation, ": in has shape ", in.extents(), ", and there is no ", options.op,
                              " of no items; pass at least one"));
  }
  return {options.op, in.type(), out_type, in.data(), out, layout, false, {options.block_size, options.tile}};
}

problem describe_segmented(const context& ctx, const any_const_view& in, const any_view& out,
                           const reduce_options& options) {
  constexpr const char* operation = "reduce";
  const segment_list segments = checked_segments(ctx, operation, options.segments, options.axis, in.size());
  check_size(operation, {"out", out}, segments.count, "one for each segment");
  check_input(ctx, operation, {"in", in});
  check_output(ctx, operation, {"out", out});
  check_disjoint(operation, {"in", in}, {"out", out});
  check_segmented_output(operation, options.segments, out);
  check_workspace(operation, options.workspace, {{"in", in}, {"out", out}, {"segments", options.segments}});
  check_fold_types(operation, options.op, in.type(), out.type());
  return {.operation = options.op,
          .in_type = in.type(),
          .out_type = out.type(),
          .in = in.data(),
          .out = out.data(),
          .layout = {{.length = in.size(), .start = {}, .item = flat_map({"in", in})}, {}},
          .skip_nan = false,
          .rung = {options.block_size, options.tile},
          .segments = segments};
}

plan<problem> prepare(const context& ctx, const any_const_view& in, const any_view& out,
                      const reduce_options& options) {
  if (options.segments.given()) {
    return {ctx, "reduce", rungs(), options.variant, describe_segmented(ctx, in, out, options)};
  }
  const reduce_layout layout = check_reduce(ctx, "reduce", {"in", in}, {"out", out}, options.axis);
  check_workspace("reduce", options.workspace, {{"in", in}, {"out", out}});
  return {ctx, "reduce", rungs(), options.variant, describe("reduce", in, out.data(), out.type(), layout, options)};
}

/// Reduces the whole array into the context's mailbox, waits, and hands the typed value to `take`.
template <class Function>
void fetch(const context& ctx, const char* operation, const any_const_view& in, dtype out_type,
           const reduce_options& options, bool skip_nan, Function take) {
  if (options.axis) {
    throw value_error(message(operation, ": axis is ", *options.axis, ", but it returns one value; use reduce"));
  }
  if (options.segments.given()) {
    throw value_error(message(operation, ": segments is given, but it returns one value; use reduce"));
  }
  ctx.backend().refuse_capture(operation);
  void* mailbox = ctx.backend().mailbox();
  const any_view out(mailbox, out_type, 1);
  problem job = describe(operation, in, mailbox, out_type,
                         check_reduce(ctx, operation, {"in", in}, {"out", out}, std::nullopt), options);
  job.skip_nan = skip_nan;
  check_workspace(operation, options.workspace, {{"in", in}});
  plan(ctx, operation, rungs(), options.variant, job).execute(options.workspace);
  ctx.synchronize();
  with_type(out_type, [&]<class T>(T value) {
    std::memcpy(&value, mailbox, sizeof(T));
    take(value);
  });
}

/// Stores `value` as `type`, or throws if that would change it.
template <class From>
void store_exactly(From value, void* result, dtype type) {
  with_type(type, [&]<class To>(To) {
    using limits = std::numeric_limits<To>;
    const auto exact = static_cast<long double>(value);
    const bool castable = !limits::is_integer || (exact >= limits::lowest() && exact <= limits::max());
    const To converted = castable ? static_cast<To>(value) : To{};
    if (!castable || (static_cast<long double>(converted) != exact && !std::isnan(exact))) {
      throw type_error(message("reduce_to_host: the result is ", +value, ", which ", type,
                               " cannot hold; ask for it as ", dtype_of<From>));
    }
    std::memcpy(result, &converted, sizeof(To));
  });
}

}  // namespace

double extreme_to_host(const context& ctx, const char* operation, const any_const_view& in, op which) {
  double result = 0;
  fetch(ctx, operation, in, in.type(), {.op = which}, true, [&](auto value) { result = static_cast<double>(value); });
  return result;
}

}  // namespace lanewise::patterns::reduce

namespace lanewise {

void reduce(const context& ctx, const any_const_view& in, const any_view& out, const reduce_options& options) {
  patterns::reduce::prepare(ctx, in, out, options).execute(options.workspace);
}

std::size_t reduce_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                   const reduce_options& options) {
  return patterns::reduce::prepare(ctx, in, out, options).workspace_bytes();
}

void detail::reduce_to_host(const context& ctx, const any_const_view& in, void* result, dtype result_type,
                            const reduce_options& options) {
  const bool is_position = options.op == op::argmin || options.op == op::argmax;
  if (is_position && is_float(result_type)) {
    throw type_error(message("reduce_to_host: the result is ", result_type, ", which cannot hold every index; for ",
                             options.op, " call reduce_to_host<std::int64_t>"));
  }
  const dtype computed = options.op == op::sum ? result_type : is_position ? dtype::i64 : in.type();
  patterns::reduce::fetch(ctx, "reduce_to_host", in, computed, options, false,
                          [&](auto value) { patterns::reduce::store_exactly(value, result, result_type); });
}

}  // namespace lanewise
