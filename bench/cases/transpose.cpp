// Transposes, against cuBLAS where it has one: for a single f32 or f64 matrix, out of place. The rest meet a copy.
#include <lanewise/transpose.hpp>

#include "bench/baselines/transpose_request.hpp"
#include "bench/cases.hpp"
#include "runtime/message.hpp"
#include "workloads/check_transpose.hpp"

namespace lanewise::bench {
namespace {

using enum dtype;

struct item_kind {
  dtype type;
  int channels = 1;

  std::string name() const { return detail::message(type, channels > 1 ? detail::message('x', channels) : ""); }
};

case_list::shape_preparer transposing(item_kind item, bool in_place) {
  return [=](workbench& bench, const shape& sides) {
    const transpose_options options{.channels = item.channels > 1};
    shape extents = sides;
    if (options.channels) extents.push_back(item.channels);
    const input in = bench.generated(item.type, extents);
    const shape swapped = workloads::transposed_shape(extents, options.channels);
    const output out = in_place ? bench.overwritten(in, swapped) : bench.result(item.type, swapped);
    const any_view matrix(out.device.data(), item.type, extents);
    const context& ctx = bench.ctx();

    const std::int64_t bytes = 2 * in.device.size() * size_of(item.type);
    const auto check = [=] { return workloads::check_transpose(in.host, out.fetch(ctx), options); };
    const auto run = [=](std::string_view variant) {
      if (!in_place) return transpose(ctx, in.device, out.device, with_variant(options, variant));
      transpose_in_place(ctx, matrix, with_variant(options, variant));
    };
    contest match{bytes, run, [=](std::string_view) { return check(); }};
    if (bench.on_gpu() && !in_place && extents.size() == 2 && (item.type == f32 || item.type == f64)) {
      const transpose_request request{item.type, in.device.data(), out.device.data(), static_cast<int>(sides[0]),
                                      static_cast<int>(sides[1])};
      match.baseline = vendor_rival(bench, "cublas", request, check, "geam");
    } else {
      match.baseline = copy_rival(bench, bytes);
    }
    return match;
  };
}

/// The cases in place are named as the others are, with "/in_place", but walk a ladder of their own.
class transpose_cases {
 public:
  transpose_cases(case_list& list, bool in_place) : list_(list), in_place_(in_place) {}

  benchmark& add(item_kind item, const shape& sides, target aim = {}) const {
    benchmark& added =
        list_.add_shape(item.name(), sides, in_place_ ? "in_place" : "", transposing(item, in_place_), aim);
    if (in_place_) added.pattern = "transpose_in_place";
    return added;
  }

  void add_sweep() const {
    const std::int64_t side = list_.on_gpu() ? 8192 : 4096;
    for (const item_kind item : {item_kind{u8}, {f16}, {u8, 3}, {f64}, {f32, 3}, {f64, 2}}) {
      add(item, {side, side});
      add(item, {side - 1, side + 1});
    }
    for (const std::int64_t small : {64, 256, 1000, 2048, 4097}) add({f32}, {small, small});
    const std::int64_t items = side * side;
    for (const shape& sides : {shape{1000, 3000}, {2'100'000, 2}, {items / 2 + 1, 2}, {items / 32 + 1, 33}}) {
      add({f32}, sides);
      add({f32}, {sides[1], sides[0]});
    }
    add({u8}, {items, 3});
    add({u8}, {3, items});
    for (const std::int64_t small : {4, 16, 100}) add({f32}, {items / small / small, small, small});
    add({f32}, {items / 65'536, 200, 300});
  }

 private:
  case_list& list_;
  bool in_place_;
};

}  // namespace

void add_transpose_cases(case_list& list) {
  const transpose_cases apart(list, false);
  const transpose_cases in_place(list, true);
  if (list.on_gpu()) {
    apart.add({f32}, {16384, 16384}, {0.98, 1.04}).ladder = true;
    apart.add({f32}, {16383, 16383}, {1.05, 1.3});
    apart.add({f32}, {12000, 20000});
    in_place.add({f32}, {16384, 16384}, {0.85, 0.95}).ladder = true;
    in_place.add({f32}, {12000, 20000}, {0.12, 0.33});
    for (const shape& sides : {shape{16383, 16383}, {20000, 12000}, {12007, 20011}}) in_place.add({f32}, sides);
  } else {
    apart.add({f32}, {8192, 8192}).main = true;
    in_place.add({f32}, {8192, 8192}).main = true;
    in_place.add({f32}, {6000, 10000}).main = true;
  }
  apart.add_sweep();
  in_place.add_sweep();
}

}  // namespace lanewise::bench
