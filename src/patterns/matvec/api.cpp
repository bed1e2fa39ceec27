#include <lanewise/matvec.hpp>

#include "patterns/matvec/checks.hpp"
#include "patterns/matvec/problem.hpp"
#include "runtime/ladder.hpp"

namespace lanewise::patterns::matvec {

ladder<problem> rungs();

namespace {

/// Checks the call, and returns the code that runs it.
auto body_of(const context& ctx, const any_const_view& a, const any_const_view& x, const any_view& y,
             const matvec_options& options) {
  check_shapes(a, x, y, options);
  const matmul::products all(ctx, "matvec", {"a", a}, {"x", as_columns(x)}, {"y", as_columns(y)}, for_matmul(options));
  return [all, chosen = plan(ctx, "matvec", rungs(), options.variant, problem{all.first()})](call& run) {
    all.for_each(run, [&](call& within, const matmul::problem& job) { chosen.run(within, {job}); });
  };
}

}  // namespace
}  // namespace lanewise::patterns::matvec

namespace lanewise {

void matvec(const context& ctx, const any_const_view& a, const any_const_view& x, const any_view& y,
            const matvec_options& options) {
  detail::execute(ctx, "matvec", options.workspace, patterns::matvec::body_of(ctx, a, x, y, options));
}

std::size_t matvec_workspace_bytes(const context& ctx, const any_const_view& a, const any_const_view& x,
                                   const any_view& y, const matvec_options& options) {
  return detail::workspace_bytes(ctx, patterns::matvec::body_of(ctx, a, x, y, options));
}

}  // namespace lanewise
