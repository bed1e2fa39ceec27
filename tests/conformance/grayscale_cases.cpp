#include "conformance/grayscale_cases.hpp"

#include "runtime/message.hpp"
#include "runtime/types.hpp"
#include "workloads/check_grayscale.hpp"

namespace lanewise::tests {

trial grayscale_trial(const grayscale_case& job) {
  shape grey(job.extents.begin(), job.extents.end() - 1);
  if (job.keeps_alpha) grey.push_back(2);
  const filler usual = detail::is_float(job.in_type) ? between(-20, 300) : mixed();
  const auto input = [=](const call_site& at) {
    shape extents = job.extents;
    if (job.skips_alpha) extents.back() = 3;
    return any_const_view(at.arrays[0].data(), job.in_type, extents, at.arrays[0].strides());
  };
  const auto options = [=](const call_site& at) { return at.complete(grayscale_options{job.weights, at.arrays[2]}); };
  return {
      .title = detail::message("grayscale ", job.weights[0], ',', job.weights[1], ',', job.weights[2],
                               job.skips_alpha ? " of three channels" : ""),
      .operands = {{"in", job.in_type, job.extents, job.in_place, job.fill.fill ? job.fill : usual},
                   {"out", job.out_type, grey, job.out_place},
                   {"clipped", dtype::i64, {1}}},
      .repeatable = true,
      .call = [=](const call_site& at) { grayscale(at.ctx, input(at), at.arrays[1], options(at)); },
      .workspace_bytes =
          [=](const call_site& at) { return grayscale_workspace_bytes(at.ctx, input(at), at.arrays[1], options(at)); },
      .inspections = {[=](const call_site& at) {
        return workloads::check_grayscale(input(at), at.arrays[1], options(at)).fault;
      }}};
}

std::vector<trial> grayscale_samples() {
  using enum dtype;
  const grayscale_case cases[] = {{u8, u8, {31, 45, 3}, false, {}, {}, {1, 1, -0.5}},
                                  {u8, f32, {1001, 4}, true},
                                  {f32, f32, {9, 130, 3}, false, {order::dense}, {order::padded}},
                                  {u16, f64, {20, 30, 3}, false, {order::transposed}},
                                  {u8, u8, {600, 901, 3}}};
  std::vector<trial> samples;
  for (const grayscale_case& each : cases) samples.push_back(grayscale_trial(each));
  return samples;
}

}  // namespace lanewise::tests
