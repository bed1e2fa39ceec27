#include "conformance/cases.hpp"
#include "runtime/message.hpp"

namespace lanewise::tests {

trial trial_of(const histogram_case& job) {
  using detail::message;
  const bool given_edges = job.edge_type.has_value();
  const bool weighted = job.weight_type.has_value();
  const dtype count_type = weighted ? dtype::f64 : job.bins % 2 == 0 ? dtype::i64 : dtype::u64;
  std::vector<operand> operands{{"values", job.type, job.extents, job.in, job.fill},
                                {"counts", count_type, {job.bins}, at_offset(job.counts_offset)}};
  if (job.edge_type) {
    const order layout = job.side.layout == order::spaced ? order::spaced : order::dense;
    operands.push_back({"edges", *job.edge_type, {job.bins + 1}, {layout, job.side.offset}, job.edges});
  }
  if (job.weight_type) operands.push_back({"weights", *job.weight_type, job.extents, job.side, job.weights});

  const auto options = [=, range = job.range](const call_site& at) {
    return at.complete(histogram_options{.range = range,
                                         .edges = given_edges ? at.arrays[2] : any_view{},
                                         .weights = weighted ? at.arrays.back() : any_view{}});
  };
  return {
      job.range ? message("histogram ", job.range->low, " to ", job.range->high) : "histogram",
      operands,
      !weighted,
      [=](const call_site& at) { histogram(at.ctx, at.arrays[0], at.arrays[1], options(at)); },
      [=](const call_site& at) { return histogram_workspace_bytes(at.ctx, at.arrays[0], at.arrays[1], options(at)); },
      {[=](const call_site& at) { return workloads::check_histogram(at.arrays[0], at.arrays[1], options(at)).fault; }}};
}

std::vector<trial> histogram_samples() {
  const bin_range bytes{0, 256};
  const bin_range unit{0, 1};
  const filler uniform = drawn(distribution::uniform);
  const histogram_case cases[] = {
      {dtype::u8, {200}, 256, bytes},
      {dtype::f32, {200}, 10, unit},
      {dtype::f64, {9001}, 1000, unit, uniform},
      {dtype::u8, {3'000'001}, 256, bytes},
      {dtype::f32, {500'009}, 256, unit, uniform},
      {dtype::f32, {150'001}, 4096, unit, drawn(distribution::zipf)},
      {dtype::u16, {200'003}, 65'536, bin_range{0, 65'536}},
      {dtype::f64, {100'003}, 1 << 20, unit, uniform},
      {.type = dtype::i32, .extents = {90'001}, .bins = 100, .range = bin_range{-1e9, 1e9}, .in = {order::spaced}},
      {.type = dtype::f32, .extents = {70'001}, .bins = 1000, .edge_type = dtype::f64, .edges = rising(-5, 20)},
      {.type = dtype::i8, .extents = {70'001}, .bins = 7, .range = bytes, .weight_type = dtype::f32},
      {.type = dtype::f32, .extents = {70'001}, .bins = 50'000, .range = unit, .weight_type = dtype::f64}};
  std::vector<trial> samples;
  for (const histogram_case& each : cases) samples.push_back(trial_of(each));
  return samples;
}

}  // namespace lanewise::tests
