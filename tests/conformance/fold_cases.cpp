#include "conformance/cases.hpp"
#include "conformance/segment_cases.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"

namespace lanewise::tests {
namespace {

using detail::message;

std::string title_of(const char* name, const fold_case& job) {
  return message(name, " ", job.what.operation, job.axis ? message(" axis ", *job.axis) : "");
}

/// The tuned float sums follow the reference's tree, so they must match its bits.
std::string difference_from_tree(const call_site& host, std::optional<int> axis) {
  if (host.variant != "tuned") return {};
  const any_view& out = host.arrays[1];
  array expected(host.ctx, out.type(), shape(out.extents().begin(), out.extents().end()));
  reduce(host.ctx, host.arrays[0], expected.view(), {.axis = axis, .variant = "reference"});
  const std::string difference = first_difference("out", out, values_of(expected.view()));
  return difference.empty() ? difference : difference + ", as in the pairwise tree";
}

trial reduce_trial(const fold_case& job) {
  shape out_extents;
  if (job.axis) {
    out_extents = job.extents;
    const auto along = (*job.axis < 0 ? out_extents.end() : out_extents.begin()) + *job.axis;
    *along = 1;
    if (!job.keeps_axis) out_extents.erase(along);
  }
  const auto options = [operation = job.what.operation, axis = job.axis](const call_site& at) {
    return at.complete(reduce_options{.op = operation, .axis = axis});
  };
  trial made{
      title_of("reduce", job),
      {{"in", job.what.in, job.extents, job.in, job.fill}, {"out", job.what.out, out_extents, job.out}},
      true,
      [=](const call_site& at) { reduce(at.ctx, at.arrays[0], at.arrays[1], options(at)); },
      [=](const call_site& at) { return reduce_workspace_bytes(at.ctx, at.arrays[0], at.arrays[1], options(at)); },
      {[=](const call_site& at) { return workloads::check_reduce(at.arrays[0], at.arrays[1], options(at)).fault; }}};
  if (job.what.sums_floats()) {
    made.inspections.emplace_back([axis = job.axis](const call_site& at) { return difference_from_tree(at, axis); });
  }
  return made;
}

trial scan_trial(const fold_case& job) {
  const bool exclusive = job.what.kind == fold_kind::exclusive;
  const auto scan = exclusive ? exclusive_scan : inclusive_scan;
  const auto options = [operation = job.what.operation, axis = job.axis](const call_site& at) {
    return at.complete(scan_options{.op = operation, .axis = axis});
  };
  return {title_of(exclusive ? "exclusive_scan" : "inclusive_scan", job),
          {{"in", job.what.in, job.extents, job.in, job.fill},
           {"out", job.what.out, job.extents, job.out, {}, job.in_place ? 0 : -1}},
          true,
          [=](const call_site& at) { scan(at.ctx, at.arrays[0], at.arrays[1], options(at)); },
          [=](const call_site& at) { return scan_workspace_bytes(at.ctx, at.arrays[0], at.arrays[1], options(at)); },
          {[=](const call_site& at) {
            return workloads::check_scan(at.arrays[0], at.arrays[1], exclusive, options(at)).fault;
          }}};
}

std::vector<trial> fold_samples(fold_kind kind, const fold& other) {
  const fold f32{kind, op::sum, dtype::f32, dtype::f32};
  const fold f64{kind, op::sum, dtype::f64, dtype::f64};
  const fold u32{kind, op::sum, dtype::u32, dtype::u32};
  const fold_case cases[] = {{f32, {200}},
                             {u32, {200}},
                             {f64, {1000}},
                             {f32, {9001}},
                             {f32, {1'000'003}},
                             {u32, {5'000'011}},
                             {f64, {150'001}},
                             {other, {200'003}},
                             {{kind, op::sum, dtype::i8, dtype::i64}, {70'001}},
                             {.what = f32, .extents = {90'001}, .in = {order::spaced}},
                             {f32, {3, 70'001}, 1},
                             {f32, {3001, 17}, 1},
                             {f64, {61, 1001}, 1},
                             {f32, {40'001, 5}, 0},
                             {other, {301, 203}, 0}};
  std::vector<trial> samples;
  for (const fold_case& each : cases) samples.push_back(trial_of(each));
  for (const trial& each : segmented_samples(kind, other)) samples.push_back(each);
  return samples;
}

}  // namespace

std::vector<fold> all_folds(std::string_view pattern) {
  const std::vector<fold_kind> kinds =
      pattern == "reduce" ? std::vector{fold_kind::reduce} : std::vector{fold_kind::inclusive, fold_kind::exclusive};
  std::vector<fold> folds;
  for (const fold_kind kind : kinds) {
    for (const dtype type : detail::all_dtypes) {
      for (const op operation : {op::sum, op::min, op::max}) folds.push_back({kind, operation, type, type});
      const dtype wide = detail::is_float(type)            ? dtype::f64
                         : detail::is_signed_integer(type) ? dtype::i64
                                                           : dtype::u64;
      if (wide != type) folds.push_back({kind, op::sum, type, wide});
      if (kind != fold_kind::reduce) continue;
      for (const op operation : {op::argmin, op::argmax}) folds.push_back({kind, operation, type, dtype::i64});
    }
    folds.push_back({kind, op::sum, dtype::i16, dtype::u64});
    folds.push_back({kind, op::sum, dtype::u64, dtype::i64});
  }
  return folds;
}

trial trial_of(const fold_case& job) {
  return job.what.kind == fold_kind::reduce ? reduce_trial(job) : scan_trial(job);
}

std::vector<trial> reduce_samples() {
  return fold_samples(fold_kind::reduce, {fold_kind::reduce, op::argmax, dtype::i16, dtype::i64});
}

std::vector<trial> scan_samples() {
  return fold_samples(fold_kind::inclusive, {fold_kind::exclusive, op::min, dtype::i32, dtype::i32});
}

}  // namespace lanewise::tests
