#include "conformance/matmul_cases.hpp"

#include <lanewise/detail/call.hpp>

#include <cmath>

#include "patterns/selector.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"
#include "workloads/items.hpp"

namespace lanewise::tests {
namespace {

using detail::message;

shape matrices(shape batches, std::int64_t rows, std::int64_t columns, bool transposed) {
  batches.push_back(transposed ? columns : rows);
  batches.push_back(transposed ? rows : columns);
  return batches;
}

std::string title_of(const matmul_options& options) {
  std::string title = "matmul";
  if (options.alpha != 1 || options.beta != 0) title += message(" alpha ", options.alpha, " beta ", options.beta);
  if (options.transpose_a) title += " transpose_a";
  if (options.transpose_b) title += " transpose_b";
  return options.precision == precision::full ? title : message(title, ' ', name_of(options.precision));
}

}  // namespace

shape matmul_case::c_batches() const {
  shape longer = a_batches.size() > b_batches.size() ? a_batches : b_batches;
  const shape& shorter = a_batches.size() > b_batches.size() ? b_batches : a_batches;
  std::transform(shorter.rbegin(), shorter.rend(), longer.rbegin(), longer.rbegin(),
                 [](std::int64_t one, std::int64_t other) { return one == 1 ? other : one; });
  return longer;
}

double matmul_case::terms() const {
  double count = static_cast<double>(m * n) * static_cast<double>(std::max<std::int64_t>(k, 1));
  for (const std::int64_t extent : c_batches()) count *= static_cast<double>(extent);
  return count;
}

workloads::matmul_verdict judge_matmul(const call_site& host, const matmul_options& options) {
  const std::vector<any_view>& x = host.arrays;
  return workloads::check_matmul(x[0], x[1], x[2], x.back(), options);
}

trial trial_of(const matmul_case& job) {
  const matmul_options options = job.options;
  const dtype out = job.to_f32 && detail::is_narrow_float(job.type) ? dtype::f32 : job.type;
  const shape product = matrices(job.c_batches(), job.m, job.n, false);
  const bool preset = job.c.fill || options.beta != 0;
  std::vector<operand> operands{
      {"a", job.type, matrices(job.a_batches, job.m, job.k, options.transpose_a), job.a_place, job.a},
      {"b", job.type, matrices(job.b_batches, job.k, job.n, options.transpose_b), job.b_place, job.b}};
  if (preset)
    operands.push_back({"c_before", out, product, job.c_place, job.c.fill ? job.c : drawn(distribution::normal)});
  operands.push_back({"c", out, product, job.c_place, {}, preset ? 2 : -1});
  const auto call = [=](const call_site& at) {
    matmul(at.ctx, at.arrays[0], at.arrays[1], at.arrays.back(), at.complete(options));
  };
  const auto workspace_bytes = [=](const call_site& at) {
    return matmul_workspace_bytes(at.ctx, at.arrays[0], at.arrays[1], at.arrays.back(), at.complete(options));
  };
  const auto check = [=](const call_site& at) { return judge_matmul(at, options).fault; };
  return {title_of(options), operands, options.beta == 0, call, workspace_bytes, {check}};
}

filler computed(std::string name, const std::function<double(std::int64_t, std::uint64_t)>& item) {
  return {std::move(name), [=](const any_view& to, std::uint64_t seed) {
            workloads::for_pieces(to.size(), workloads::chunk, [&](std::int64_t first, std::int64_t count) {
              detail::with_any_float(to.type(), [&]<class T>(T) {
                for (std::int64_t index = first; index < first + count; ++index) {
                  const std::uint64_t bits = patterns::mix_bits((index + 1) * 0x9e3779b97f4a7c15 + seed);
                  static_cast<T*>(to.data())[index] = T(item(index, bits));
                }
              });
            });
          }};
}

filler signs() {
  return computed("signs", [](std::int64_t, std::uint64_t bits) { return static_cast<int>(bits % 3) - 1; });
}

filler of_sizes(int low, int high) {
  return computed(message("of_sizes(", low, ", ", high, ")"), [=](std::int64_t, std::uint64_t bits) {
    const double size = std::ldexp(1 + static_cast<double>(bits >> 12) * 0x1p-52,
                                   low + static_cast<int>(patterns::mix_bits(bits) % (high - low)));
    return bits % 2 == 0 ? size : -size;
  });
}

std::vector<trial> matmul_samples() {
  using enum dtype;
  const matmul_case cases[] = {
      {f32, 20, 35, 40},
      {bf16, 24, 40, 72},
      {.type = f16, .m = 17, .n = 9, .k = 35, .to_f32 = true, .options = {.beta = 2, .transpose_b = true}},
      {.type = f64, .m = 9, .n = 7, .k = 20, .a_batches = {2, 1}, .b_batches = {3}},
      {f32, 8, 9, 40'001},
      {.type = f32, .m = 1032, .n = 1025, .k = 1020, .options = {.precision = precision::split}},
      {.type = bf16, .m = 520, .n = 264, .k = 1160, .to_f32 = true, .options = {.transpose_a = true}}};
  std::vector<trial> samples;
  for (const matmul_case& each : cases) samples.push_back(trial_of(each));
  return samples;
}

bool lacks_instructions(const context& ctx, std::string_view variant) {
  return variant == "wgmma" && !detail::call(ctx.backend()).limits().features.has_wgmma;
}

}  // namespace lanewise::tests
