#include "conformance/filter_cases.hpp"

#include <cmath>
#include <numeric>

#include "patterns/selector.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"
#include "workloads/check_filter.hpp"

namespace lanewise::tests {
namespace {

using detail::message;

std::int64_t size_of_shape(const shape& extents) { return any_view(nullptr, dtype::u8, extents).size(); }

std::vector<double> draw(const given_weights& weights) {
  if (!weights.items.empty()) return weights.items;
  std::vector<double> items(size_of_shape(weights.extents));
  for (std::size_t index = 0; index < items.size(); ++index) {
    const std::uint64_t bits = patterns::mix_bits(items.size() * 7919 + index);
    const double sign = weights.kind != weighting::average && bits % 3 == 0 ? -1 : 1;
    const bool exact = weights.kind == weighting::exact || weights.kind == weighting::sparse;
    items[index] = sign * (exact ? (1 + (bits >> 8) % 7) / 16.0 : (1 + (bits >> 8) % 1000) / 999.0);
    if (weights.kind == weighting::sparse && bits >> 63 != 0) items[index] = 0;
  }
  const double total = weights.kind == weighting::average ? std::accumulate(items.begin(), items.end(), 0.0) : 1;
  for (double& item : items) item /= total;
  return items;
}

template <class Value>
std::string listing(const std::vector<Value>& each_axis) {
  std::string text;
  for (const Value& one : each_axis) text += message(text.empty() ? " " : ",", one);
  return text;
}

filter_options options_at(const call_site& at, filter_options options) {
  if (at.arrays.size() > 2) options.clipped = at.arrays[2];
  return at.complete(options);
}

void add_calls(trial& made, const given_weights& weights, const filter_options& options) {
  const char* const kinds[] = {"real", "exact", "sparse", "average"};
  made.title = message(weights.flipped ? "convolve " : "correlate ", std::span(weights.extents), " ",
                       weights.items.empty() ? kinds[static_cast<int>(weights.kind)] : "listed");
  // The weights are spoilt as soon as the call returns, so a variant that reads them later fails.
  const auto with_weights = [=](auto function, const call_site& at) {
    const auto spoil = [](std::vector<double>* items) { std::ranges::fill(*items, NAN); };
    std::vector<double> items = draw(weights);
    const std::unique_ptr<std::vector<double>, decltype(spoil)> afterwards(&items);
    return function(at.ctx, at.arrays[0], {items.data(), dtype::f64, weights.extents}, at.arrays[1],
                    options_at(at, options));
  };
  made.call = std::bind_front(with_weights, weights.flipped ? convolve : correlate);
  made.workspace_bytes =
      std::bind_front(with_weights, weights.flipped ? convolve_workspace_bytes : correlate_workspace_bytes);
  made.inspections = {[=](const call_site& at) {
    const auto check = weights.flipped ? workloads::check_convolve : workloads::check_correlate;
    return check(at.arrays[0], {draw(weights).data(), dtype::f64, weights.extents}, at.arrays[1],
                 options_at(at, options))
        .fault;
  }};
}

/// `blur` and `sizer` take one value or a vector.
template <class Value, class Blur, class Sizer, class Check>
void add_blur(trial& made, const std::vector<Value>& each_axis, const filter_options& options, Blur blur, Sizer sizer,
              Check check) {
  const auto apply = [=](auto function, const call_site& at) {
    if (each_axis.size() == 1)
      return function(at.ctx, at.arrays[0], at.arrays[1], each_axis[0], options_at(at, options));
    return function(at.ctx, at.arrays[0], at.arrays[1], each_axis, options_at(at, options));
  };
  made.title += listing(each_axis);
  made.call = std::bind_front(apply, blur);
  made.workspace_bytes = std::bind_front(apply, sizer);
  made.inspections = {
      [=](const call_site& at) { return check(at.arrays[0], at.arrays[1], each_axis, options_at(at, options)).fault; }};
}

void add_calls(trial& made, const box_radii& radii, const filter_options& options) {
  made.title = "box_blur";
  add_blur(
      made, radii.values, options, [](const auto&... given) { box_blur(given...); },
      [](const auto&... given) { return box_blur_workspace_bytes(given...); }, workloads::check_box_blur);
}

void add_calls(trial& made, const gaussian_sigmas& sigmas, const filter_options& options) {
  made.title = message("gaussian_blur truncate ", options.truncate, " sigma");
  add_blur(
      made, sigmas.values, options, [](const auto&... given) { gaussian_blur(given...); },
      [](const auto&... given) { return gaussian_blur_workspace_bytes(given...); }, workloads::check_gaussian_blur);
}

filler usual_items(const filter_case& job) {
  const auto* weights = std::get_if<given_weights>(&job.kernel);
  if (weights != nullptr && (weights->kind == weighting::exact || weights->kind == weighting::sparse)) {
    values whole(1009);  // A prime, so that no tile or row repeats another.
    for (std::size_t index = 0; index < whole.size(); ++index) whole[index] = patterns::mix_bits(index + 1) % 256;
    return {"bytes", listed(whole).fill};
  }
  if (detail::is_float(job.out)) return mixed();
  return between(0, 1.2 * highest_of(job.out));
}

}  // namespace

std::int64_t filter_case::weight_count() const {
  if (const auto* weights = std::get_if<given_weights>(&kernel)) return size_of_shape(weights->extents);
  std::vector<int> radii;
  if (const auto* box = std::get_if<box_radii>(&kernel)) radii = box->values;
  if (const auto* gaussian = std::get_if<gaussian_sigmas>(&kernel)) {
    for (const double sigma : gaussian->values)
      radii.push_back(static_cast<int>(std::lround(options.truncate * sigma)));
  }
  radii.resize(extents.size() - options.channels, radii[0]);
  std::int64_t count = 1;
  for (const int radius : radii) count *= 2 * radius + 1;
  return count;
}

double filter_case::terms() const {
  return static_cast<double>(size_of_shape(extents)) * static_cast<double>(weight_count());
}

trial trial_of(const filter_case& job) {
  const char* const borders[] = {"reflect", "mirror", "nearest", "wrap", "constant"};
  trial made{.title = {},
             .operands = {{"in", job.in, job.extents, job.in_place, job.items.fill ? job.items : usual_items(job)},
                          {"out", job.out, job.extents, job.out_place}},
             .repeatable = true,
             .call = {},
             .workspace_bytes = {},
             .inspections = {}};
  if (job.counts_clipped) made.operands.push_back({"clipped", dtype::i64, {1}});
  std::visit([&](const auto& kernel) { add_calls(made, kernel, job.options); }, job.kernel);
  made.title += message(" ", borders[static_cast<int>(job.options.border)],
                        job.options.border == border::constant ? message(" ", job.options.fill) : "",
                        job.options.channels ? " channels" : "");
  made.fixed_work = static_cast<std::int64_t>(job.terms() / 16);
  return made;
}

std::vector<trial> filter_samples() {
  using enum dtype;
  const filter_case cases[] = {
      {{20, 36}, gaussian_sigmas{{0.5}}},
      {{24, 40}, given_weights{{3, 3}}},
      {{700}, given_weights{{4}, weighting::sparse, true}, u8, u8, {.border = border::constant, .fill = 9}},
      {{5, 6, 7}, box_radii{{1}}, u8, f32, {.border = border::wrap}},
      {{9, 11, 3}, given_weights{{3, 2}, weighting::average}, u16, f64, {.channels = true}},
      {{3, 8}, given_weights{{30, 31}}},
      {{330, 400}, given_weights{{7, 7}}},
      {{330, 400}, gaussian_sigmas{{1}}, u8, u8},
      {{40, 90, 90}, box_radii{{1, 0, 2}}}};
  std::vector<trial> samples;
  for (const filter_case& each : cases) samples.push_back(trial_of(each));
  return samples;
}

std::vector<shape> shapes_around(std::int64_t tile_height, std::int64_t tile_width) {
  std::vector<shape> shapes;
  for (const std::int64_t height :
       {std::int64_t{2}, tile_height - 1, tile_height, tile_height + 1, 3 * tile_height + 2}) {
    for (const std::int64_t more : {-1, 0, 1, 16}) shapes.push_back({height, tile_width + more});
    // The middle one of three tiles meets no border.
    for (const std::int64_t more : {0, 3}) shapes.push_back({height, 3 * tile_width + more});
  }
  return shapes;
}

}  // namespace lanewise::tests
