#include "apps/heat/levels.hpp"

#include <lanewise/reduce.hpp>

namespace lanewise::heat {

levels levels_of(const array& field) {
  const context host = context::cpu();
  const auto extreme = [&](op operation) -> double {
    if (field.type() == dtype::f32) return reduce_to_host<float>(host, field.view(), {.op = operation});
    return reduce_to_host<double>(host, field.view(), {.op = operation});
  };
  const double sum = reduce_to_host<double>(host, field.view());
  return {extreme(op::min), extreme(op::max), sum / static_cast<double>(field.size())};
}

}  // namespace lanewise::heat
