// The serial oracle for stencils.
#include "patterns/stencil/reference.hpp"

#include "patterns/stencil/arithmetic.hpp"
#include "patterns/stencil/passes.hpp"

namespace lanewise::patterns::stencil {
namespace {

template <class T>
void step_row(const problem& pass, std::int64_t z, std::int64_t y) {
  const int radius = pass.radius;
  T weights[largest_radius + 1] = {};
  for (int k = 0; k <= radius; ++k) weights[k] = static_cast<T>(pass.weights[k]);
  const T* const in = static_cast<const T*>(pass.in.data) + z * pass.in.z_stride + y * pass.in.y_stride;
  T* const out = static_cast<T*>(pass.out.data) + z * pass.out.z_stride + y * pass.out.y_stride;
  const auto inside = [&](std::int64_t index, std::int64_t extent) {
    return index >= radius && index < extent - radius;
  };
  const bool row_changes = inside(y, pass.height) && (pass.dimensions == 2 || inside(z, pass.depth));

  for (std::int64_t x = 0; x < pass.width; ++x) {
    const auto at = [&](int dz, int dy, int dx) { return in[dz * pass.in.z_stride + dy * pass.in.y_stride + x + dx]; };
    out[x] = row_changes && inside(x, pass.width) ? next_value(pass.dimensions, radius, weights, at) : in[x];
  }
}

void solve(call& run, const problem& job) {
  for_each_pass(run, job, job.steps, [](const problem& pass) { step_rows(pass, 0, pass.depth * pass.height); });
}

}  // namespace

void step_rows(const problem& pass, std::int64_t first, std::int64_t count) {
  const auto step = pass.type == dtype::f32 ? step_row<float> : step_row<double>;
  for (std::int64_t row = first; row < first + count; ++row) step(pass, row / pass.height, row % pass.height);
}

extern const variant<problem> reference{
    .name = "reference", .idea = "One thread makes one cell after another, a step at a time.", .run = solve};

}  // namespace lanewise::patterns::stencil
