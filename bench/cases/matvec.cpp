// The cases of the matrix-vector product, named m x k.
#include <lanewise/matvec.hpp>

#include "bench/baselines/matvec_request.hpp"
#include "bench/cases.hpp"
#include "workloads/check_matvec.hpp"

namespace lanewise::bench {
namespace {

/// `extents` is m and k, after the number of batches if there are any.
contest matvec_contest(dtype type, bool column_major, workbench& bench, const shape& extents) {
  const context& ctx = bench.ctx();
  const auto batches = static_cast<int>(extents.size() > 2 ? extents[0] : 1);
  const auto m = static_cast<int>(extents.end()[-2]);
  const auto k = static_cast<int>(extents.back());
  const input a = bench.generated(type, {batches, column_major ? k : m, column_major ? m : k}, distribution::normal);
  const input x = bench.generated(type, {batches, k}, distribution::normal, 2);
  const output y = bench.result(type, {batches, m});
  const matvec_options options{.transpose_a = column_major};
  const auto check = [=]() -> workloads::verdict {
    return workloads::check_matvec(a.host, x.host, {}, y.fetch(ctx), options);
  };
  const matvec_request request{type, a.device.data(), x.device.data(), y.device.data(), batches, m, k, column_major};
  return {(a.host.size() + x.host.size() + y.host.size()) * size_of(type),
          [=](std::string_view variant) { matvec(ctx, a.device, x.device, y.device, with_variant(options, variant)); },
          [=](std::string_view) { return check(); },
          vendor_rival(bench, bench.on_gpu() ? "cublas" : "openblas", request, check, "gemv")};
}

}  // namespace

void add_matvec_cases(case_list& cases) {
  using enum dtype;
  const auto add = [&](dtype type, const shape& extents, bool main = false) {
    for (const bool column_major : {false, true}) {
      const auto prepare = std::bind_front(matvec_contest, type, column_major);
      cases.add_shape(name_of(type), extents, column_major ? "transpose_a" : "", prepare).main = main;
    }
  };
  add(f32, {8192, 8192}, true);
  add(f64, {4096, 4096});
  // Small, odd, tall, wide, and batches.
  const shape forms[] = {{1024, 1024},    {8191, 8191},   {1'000'000, 64}, {4'000'001, 3},
                         {64, 1'000'000}, {3, 4'000'001}, {32768, 32, 32}};
  for (const shape& extents : forms) add(f32, extents);
  if (!cases.on_gpu()) return;
  for (const dtype type : {f16, bf16}) add(type, {8192, 8192});
  for (const shape& extents : forms) add(bf16, extents);
  for (const dtype type : {f32, bf16}) add(type, {4096, 4096});
  cases.show_ladder_on({"f32/8192"});
}

}  // namespace lanewise::bench
