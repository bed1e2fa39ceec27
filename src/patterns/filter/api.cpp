#include <lanewise/filter.hpp>

#include "patterns/filter/checks.hpp"
#include "patterns/in_turn.hpp"
#include "runtime/ladder.hpp"

namespace lanewise::patterns::filter {

ladder<problem> rungs();

namespace {

/// A call whose arrays are checked. Each operation adds its own kernel.
class request {
 public:
  request(const context& ctx, const char* operation, const any_const_view& in, const any_view& out,
          const filter_options& options)
      : use_(check_call(ctx, operation, in, out, options)), out_(out), options_(options) {}

  kernel given(const any_const_view& weights, bool flipped) const { return given_kernel(use_, weights, flipped); }
  kernel box(const std::vector<int>& radii) const { return box_kernel(use_, radii); }
  kernel box(int radius) const { return box(for_each_axis("radius", radius)); }
  kernel gaussian(const std::vector<double>& sigmas) const { return gaussian_kernel(use_, sigmas, options_.truncate); }
  kernel gaussian(double sigma) const { return gaussian(for_each_axis("sigma", sigma)); }

  void execute(const kernel& weights) const;
  std::size_t workspace_bytes(const kernel& weights) const;

 private:
  template <class Value>
  std::vector<Value> for_each_axis(const char* name, Value value) const {
    check_blurs_every_axis(use_, name);
    return std::vector<Value>(use_.axes(), value);
  }

  auto body_of(const kernel& weights) const {
    const problems all(use_.in, weights, out_, options_);
    return [all, chosen = plan(use_.ctx, use_.operation, rungs(), options_.variant, all.first())](call& run) {
      if (all.first().clipped != nullptr) run.zero(all.first().clipped, sizeof(*all.first().clipped));
      solve_in_turn(run, all.count(), [&](call& within, std::int64_t index) { chosen.run(within, all.at(index)); });
    };
  }

  kernel_use use_;
  const any_view& out_;
  const filter_options& options_;
};

void request::execute(const kernel& weights) const {
  detail::execute(use_.ctx, use_.operation, options_.workspace, body_of(weights));
}

std::size_t request::workspace_bytes(const kernel& weights) const {
  return detail::workspace_bytes(use_.ctx, body_of(weights));
}

}  // namespace
}  // namespace lanewise::patterns::filter

namespace lanewise {

using patterns::filter::request;

void correlate(const context& ctx, const any_const_view& in, const any_const_view& weights, const any_view& out,
               const filter_options& options) {
  const request asked(ctx, "correlate", in, out, options);
  asked.execute(asked.given(weights, false));
}

void convolve(const context& ctx, const any_const_view& in, const any_const_view& weights, const any_view& out,
              const filter_options& options) {
  const request asked(ctx, "convolve", in, out, options);
  asked.execute(asked.given(weights, true));
}

void box_blur(const context& ctx, const any_const_view& in, const any_view& out, int radius,
              const filter_options& options) {
  const request asked(ctx, "box_blur", in, out, options);
  asked.execute(asked.box(radius));
}

void box_blur(const context& ctx, const any_const_view& in, const any_view& out, const std::vector<int>& radii,
              const filter_options& options) {
  const request asked(ctx, "box_blur", in, out, options);
  asked.execute(asked.box(radii));
}

void gaussian_blur(const context& ctx, const any_const_view& in, const any_view& out, double sigma,
                   const filter_options& options) {
  const request asked(ctx, "gaussian_blur", in, out, options);
  asked.execute(asked.gaussian(sigma));
}

void gaussian_blur(const context& ctx, const any_const_view& in, const any_view& out, const std::vector<double>& sigmas,
                   const filter_options& options) {
  const request asked(ctx, "gaussian_blur", in, out, options);
  asked.execute(asked.gaussian(sigmas));
}

std::size_t correlate_workspace_bytes(const context& ctx, const any_const_view& in, const any_const_view& weights,
                                      const any_view& out, const filter_options& options) {
  const request asked(ctx, "correlate", in, out, options);
  return asked.workspace_bytes(asked.given(weights, false));
}

std::size_t convolve_workspace_bytes(const context& ctx, const any_const_view& in, const any_const_view& weights,
                                     const any_view& out, const filter_options& options) {
  const request asked(ctx, "convolve", in, out, options);
  return asked.workspace_bytes(asked.given(weights, true));
}

std::size_t box_blur_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out, int radius,
                                     const filter_options& options) {
  const request asked(ctx, "box_blur", in, out, options);
  return asked.workspace_bytes(asked.box(radius));
}

std::size_t box_blur_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                     const std::vector<int>& radii, const filter_options& options) {
  const request asked(ctx, "box_blur", in, out, options);
  return asked.workspace_bytes(asked.box(radii));
}

std::size_t gaussian_blur_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                          double sigma, const filter_options& options) {
  const request asked(ctx, "gaussian_blur", in, out, options);
  return asked.workspace_bytes(asked.gaussian(sigma));
}

std::size_t gaussian_blur_workspace_bytes(const context& ctx, const any_const_view& in, const any_view& out,
                                          const std::vector<double>& sigmas, const filter_options& options) {
  const request asked(ctx, "gaussian_blur", in, out, options);
  return asked.workspace_bytes(asked.gaussian(sigmas));
}

}  // namespace lanewise
