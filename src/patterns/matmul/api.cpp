#include <lanewise/matmul.hpp>

#include "patterns/matmul/checks.hpp"
#include "runtime/ladder.hpp"

namespace lanewise::patterns::matmul {

ladder<problem> rungs();

namespace {

/// Checks the call, and returns the code that runs it.
auto body_of(const context& ctx, const any_const_view& a, const any_const_view& b, const any_view& c,
             const matmul_options& options) {
  const products all(ctx, "matmul", {"a", a}, {"b", b}, {"c", c}, options);
  return [all, chosen = plan(ctx, "matmul", rungs(), options.variant, all.first())](call& run) {
    all.for_each(run, [&](call& within, const problem& job) { chosen.run(within, job); });
  };
}

}  // namespace
}  // namespace lanewise::patterns::matmul

namespace lanewise {

void matmul(const context& ctx, const any_const_view& a, const any_const_view& b, const any_view& c,
            const matmul_options& options) {
  detail::execute(ctx, "matmul", options.workspace, patterns::matmul::body_of(ctx, a, b, c, options));
}

std::size_t matmul_workspace_bytes(const context& ctx, const any_const_view& a, const any_const_view& b,
                                   const any_view& c, const matmul_options& options) {
  return detail::workspace_bytes(ctx, patterns::matmul::body_of(ctx, a, b, c, options));
}

}  // namespace lanewise
