#include <lanewise/detail/map_checks.hpp>
#include <lanewise/error.hpp>
#include <lanewise/map.hpp>

#include "patterns/map/problem.hpp"
#include "runtime/ladder.hpp"
#include "runtime/message.hpp"

namespace lanewise::patterns::map {

ladder<problem> rungs();

namespace {

plan<problem> prepare(const context& ctx, arithmetic function, const any_const_view& a, const any_const_view& b,
                      const any_view& out, const map_options& options) {
  const char* operation = function.multiplies ? "multiply" : "add";
  if (a.type() != out.type() || b.type() != out.type()) {
    throw type_error(message(operation, ": a is ", a.type(), ", b is ", b.type(), " and out is ", out.type(),
                             "; they must have the same type"));
  }
  const argument arrays[] = {{"out", out}, {"a", a}, {"b", b}};
  placed<void> places[3] = {};
  const problem job{check_map(ctx, operation, arrays, places),
                    function,
                    out.type(),
                    places[1].as<const void>(),
                    places[2].as<const void>(),
                    places[0],
                    {options.block_size, options.tile}};
  return {ctx, operation, rungs(), options.variant, job};
}

}  // namespace
}  // namespace lanewise::patterns::map

namespace lanewise {

void add(const context& ctx, const any_const_view& a, const any_const_view& b, const any_view& out,
         const map_options& options) {
  patterns::map::prepare(ctx, {.multiplies = false}, a, b, out, options).execute(options.workspace);
}

void multiply(const context& ctx, const any_const_view& a, const any_const_view& b, const any_view& out,
              const map_options& options) {
  patterns::map::prepare(ctx, {.multiplies = true}, a, b, out, options).execute(options.workspace);
}

std::size_t map_workspace_bytes(const context& ctx, const any_const_view& a, const any_const_view& b,
                                const any_view& out, const map_options& options) {
  return patterns::map::prepare(ctx, {.multiplies = false}, a, b, out, options).workspace_bytes();
}

}  // namespace lanewise
