#include "conformance/transpose_cases.hpp"

#include "harness/key_fillers.hpp"
#include "workloads/check_transpose.hpp"

namespace lanewise::tests {

using enum dtype;

transpose_case with_item_bytes(int bytes, shape extents, bool in_place) {
  const dtype type = bytes % 8 == 0 ? f64 : bytes % 4 == 0 ? f32 : bytes % 2 == 0 ? i16 : u8;
  const bool channels = bytes != size_of(type);
  if (channels) extents.push_back(bytes / size_of(type));
  return {type, extents, in_place, channels};
}

trial trial_of(const transpose_case& job) {
  const shape swapped = workloads::transposed_shape(job.extents, job.channels);
  const std::vector<operand> operands{{"in", job.type, job.extents, job.in, random_bits()},
                                      {"out", job.type, swapped, job.out, {}, job.in_place ? 0 : -1}};
  const transpose_options options{.channels = job.channels};
  const auto call = [=](const call_site& at) {
    if (!job.in_place) return transpose(at.ctx, at.arrays[0], at.arrays[1], at.complete(options));
    transpose_in_place(at.ctx, at.arrays[0], at.complete(options));
  };
  const auto workspace_bytes = [=](const call_site& at) {
    if (!job.in_place) return transpose_workspace_bytes(at.ctx, at.arrays[0], at.arrays[1], at.complete(options));
    return transpose_in_place_workspace_bytes(at.ctx, at.arrays[0], at.complete(options));
  };
  const auto check = [=](const call_site& at) {
    // The harness gives an output that is in place the shape of its input.
    const bool reshaped = job.in_place && swapped != job.extents;
    const any_view out = reshaped ? any_view(at.arrays[1].data(), job.type, swapped) : at.arrays[1];
    return workloads::check_transpose(at.arrays[0], out, options).fault;
  };
  const std::string title = job.in_place ? "transpose_in_place" : "transpose";
  return {title + (job.channels ? " channels" : ""), operands, true, call, workspace_bytes, {check}};
}

std::vector<trial> transpose_samples() {
  return {trial_of(transpose_case{u32, {70, 45}}),
          trial_of(transpose_case{u16, {50, 3, 4}}),
          trial_of(transpose_case{.type = i64, .extents = {33, 20}, .in = {order::spaced}}),
          trial_of(with_item_bytes(3, {61, 67}, false)),
          trial_of(transpose_case{u8, {3, 40'001}}),
          trial_of(transpose_case{u32, {1201, 1500}})};
}

std::vector<trial> transpose_in_place_samples() {
  return {trial_of(transpose_case{u32, {70, 70}, true}),    trial_of(transpose_case{u16, {50, 4, 4}, true}),
          trial_of(transpose_case{i64, {33, 20}, true}),    trial_of(with_item_bytes(3, {61, 97}, true)),
          trial_of(transpose_case{u64, {211, 173}, true}),  trial_of(transpose_case{u32, {1201, 1500}, true}),
          trial_of(transpose_case{u32, {1200, 1200}, true})};
}

}  // namespace lanewise::tests
