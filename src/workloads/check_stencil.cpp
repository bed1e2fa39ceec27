#include "workloads/check_stencil.hpp"

#include <lanewise/detail/execute.hpp>

#include <cstring>

#include "patterns/stencil/describe.hpp"
#include "patterns/stencil/passes.hpp"
#include "patterns/stencil/reference.hpp"
#include "runtime/message.hpp"
#include "workloads/verdicts.hpp"

namespace lanewise::workloads {
namespace {

using patterns::stencil::problem;

/// The reference's steps, with the rows of each shared among the cores.
array stepped(const items& start, std::span<const std::int64_t> extents, const std::vector<double>& weights,
              std::int64_t steps) {
  const context host = context::cpu();
  array result(host, start.type, shape(extents.begin(), extents.end()));
  const problem job =
      patterns::stencil::problem_of({start.data, start.type, extents}, result.view(), weights, {.steps = steps});
  detail::execute(host, "check", {}, [&](detail::call& run) {
    for_each_pass(run, job, steps, [&](const problem& pass) {
      for_pieces(job.depth * job.height, detail::divide_up(chunk, job.width),
                 [&](std::int64_t first, std::int64_t count) { step_rows(pass, first, count); });
    });
  });
  return result;
}

}  // namespace

verdict check_stencil(const any_const_view& in, const any_const_view& out, const std::vector<double>& weights,
                      const stencil_options& options) {
  if (in.size() == 0) return {};
  const dense_items given(in);
  const dense_items found(out);
  std::optional<array> result;
  if (options.steps > 0) result = stepped(given, in.extents(), weights, options.steps);
  const items expected = result ? items_of(*result) : items(given);

  findings all("out", in.extents().back());
  for_pieces(expected.size, chunk, [&](std::int64_t first, std::int64_t count) {
    const items actual = found.part(first, count);
    const items wanted = expected.part(first, count);
    if (std::memcmp(actual.data, wanted.data, count * size_of(in.type())) == 0) return;
    all.compare(actual, wanted, first);
    for (std::int64_t index = 0; index < count; ++index) {
      if (wanted.at(index) != 0 || std::signbit(actual.at(index)) == std::signbit(wanted.at(index))) continue;
      return all.fail(first + index, detail::message("out[", first + index, "] is 0, with the wrong sign"));
    }
  });
  return all.result();
}

}  // namespace lanewise::workloads
