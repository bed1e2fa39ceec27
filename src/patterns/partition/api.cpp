#include <lanewise/error.hpp>
#include <lanewise/partition.hpp>

#include "patterns/checked_source.hpp"
#include "patterns/partition/problem.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns::partition {

ladder<problem> rungs();

namespace {

selector checked_selector(const char* operation, dtype key_type, const partition_options& options) {
  if (options.partitions < 1 || options.partitions > max_partitions) {
    throw value_error(message(operation, ": partitions is ", options.partitions, "; give 1 to ", max_partitions));
  }
  const int bits = options.hash ? 64 : 8 * size_of(key_type);
  if (options.start_bit < 0 || options.start_bit >= bits) {
    throw value_error(message(operation, ": start_bit is ", options.start_bit, ", but ", options.hash ? "hashed " : "",
                              key_type, " keys have ", bits, " bits; give 0 to ", bits - 1));
  }
  return selector::make(static_cast<std::uint32_t>(options.partitions), options.start_bit, options.hash);
}

/// Checks an input with the output that its items move to.
source checked_column(const context& ctx, const char* operation, const char* in_name, const any_const_view& in,
                      const char* out_name, const any_view& out, const any_view& offsets) {
  if (in.type() != out.type()) {
    throw type_error(message(operation, ": ", out_name, " is ", out.type(), " and ", in_name, " is ", in.type(),
                             "; they must have the same type"));
  }
  const argument from(in_name, in);
  const argument to(out_name, out);
  check_size(operation, to, in.size(), "as many as its input");
  check_output(ctx, operation, to);
  check_dense(operation, to);
  check_same_or_disjoint(operation, from, to);
  check_disjoint(operation, from, {"offsets", offsets});
  check_disjoint(operation, to, {"offsets", offsets});
  return checked_source(ctx, operation, in_name, in);
}

problem describe_keys(const context& ctx, const char* operation, const any_const_view& keys, const any_view& keys_out,
                      const any_view& offsets, const partition_options& options) {
  const selector select = checked_selector(operation, keys.type(), options);
  if (offsets.type() != dtype::i64 && offsets.type() != dtype::u64) {
    throw type_error(message(operation, ": offsets is ", offsets.type(), "; it must be i64 or u64"));
  }
  check_size(operation, {"offsets", offsets}, options.partitions + 1, "one more than there are partitions");
  check_output(ctx, operation, {"offsets", offsets});
  check_dense(operation, {"offsets", offsets});
  check_workspace(operation, options.workspace, {{"keys", keys}, {"keys_out", keys_out}, {"offsets", offsets}});
  return {.size = keys.size(),
          .select = select,
          .stable = options.stable,
          .keys = checked_column(ctx, operation, "keys", keys, "keys_out", keys_out, offsets),
          .values = {},
          .value_bytes = 0,
          .out = {keys_out.data(), nullptr},
          .offsets = static_cast<std::int64_t*>(offsets.data()),
          .rung = {options.block_size, options.tile}};
}

plan<problem> prepare(const context& ctx, const any_const_view& keys, const any_view& keys_out, const any_view& offsets,
                      const partition_options& options) {
  constexpr const char* operation = "partition";
  return {ctx, operation, rungs(), options.variant, describe_keys(ctx, operation, keys, keys_out, offsets, options)};
}

plan<problem> prepare(const context& ctx, const any_const_view& keys, const any_const_view& values,
                      const any_view& keys_out, const any_view& values_out, const any_view& offsets,
                      const partition_options& options) {
  constexpr const char* operation = "partition_pairs";
  problem job = describe_keys(ctx, operation, keys, keys_out, offsets, options);
  check_size(operation, {"values", values}, keys.size(), "one for each key");
  job.values = checked_column(ctx, operation, "values", values, "values_out", values_out, offsets);
  job.value_bytes = size_of(values.type());
  job.out.values = values_out.data();
  check_disjoint(operation, {"keys", keys}, {"values_out", values_out});
  check_disjoint(operation, {"values", values}, {"keys_out", keys_out});
  check_disjoint(operation, {"keys_out", keys_out}, {"values_out", values_out});
  check_workspace(operation, options.workspace, {{"values", values}, {"values_out", values_out}});
  return {ctx, operation, rungs(), options.variant, job};
}

}  // namespace
}  // namespace lanewise::patterns::partition

namespace lanewise {

void partition(const context& ctx, const any_const_view& keys, const any_view& keys_out, const any_view& offsets,
               const partition_options& options) {
  patterns::partition::prepare(ctx, keys, keys_out, offsets, options).execute(options.workspace);
}

void partition_pairs(const context& ctx, const any_const_view& keys, const any_const_view& values,
                     const any_view& keys_out, const any_view& values_out, const any_view& offsets,
                     const partition_options& options) {
  patterns::partition::prepare(ctx, keys, values, keys_out, values_out, offsets, options).execute(options.workspace);
}

std::size_t partition_workspace_bytes(const context& ctx, const any_const_view& keys, const any_view& keys_out,
                                      const any_view& offsets, const partition_options& options) {
  return patterns::partition::prepare(ctx, keys, keys_out, offsets, options).workspace_bytes();
}

std::size_t partition_pairs_workspace_bytes(const context& ctx, const any_const_view& keys,
                                            const any_const_view& values, const any_view& keys_out,
                                            const any_view& values_out, const any_view& offsets,
                                            const partition_options& options) {
  return patterns::partition::prepare(ctx, keys, values, keys_out, values_out, offsets, options).workspace_bytes();
}

}  // namespace lanewise
