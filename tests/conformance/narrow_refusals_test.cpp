// The patterns that do not take f16, bf16 or the complex types say so, and do not treat them as integers.
#include "harness/refusal.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

class narrow_refusals : public suite {};

TEST_P(narrow_refusals, name_the_type_and_the_cure) {
  buffer<std::byte> memory(ctx(), 2048);
  const auto slot = [&](int index, dtype type, std::int64_t size) {
    return any_view(memory.data() + 128 * index, type, size);
  };
  const any_view keys = slot(0, dtype::f32, 4);
  const any_view keys_out = slot(1, dtype::f32, 4);
  const any_view counts = slot(2, dtype::i64, 4);
  const any_view count = slot(3, dtype::i64, 1);
  for (const dtype type : {dtype::f16, dtype::bf16, dtype::c64, dtype::c128}) {
    const any_view in = slot(4, type, 4);
    const any_view out = slot(5, type, 4);
    const std::function<void()> calls[] = {[&] { reduce(ctx(), in, slot(5, type, 1)); },
                                           [&] { reduce(ctx(), in, slot(5, dtype::f32, 1)); },
                                           [&] { reduce(ctx(), in, count, {.op = op::argmax}); },
                                           [&] { reduce_to_host<float>(ctx(), in); },
                                           [&] { inclusive_scan(ctx(), in, out); },
                                           [&] { exclusive_scan(ctx(), in, keys_out); },
                                           [&] { histogram(ctx(), in, counts); },
                                           [&] { histogram(ctx(), in, counts, {.range = bin_range{0, 1}}); },
                                           [&] { histogram_range(ctx(), in); },
                                           [&] { histogram_edges(type, {0, 1}, 4); },
                                           [&] { validate_edges(ctx(), in); },
                                           [&] { partition(ctx(), in, out, counts, {.partitions = 3}); },
                                           [&] { sort(ctx(), in, out); },
                                           [&] { sort_pairs(ctx(), keys, in, keys_out, out); },
                                           [&] { argsort(ctx(), in, counts); },
                                           [&] { merge(ctx(), in, in, slot(5, type, 8)); },
                                           [&] { validate_sorted(ctx(), in); },
                                           [&] { merge_sort(ctx(), in, out); },
                                           [&] { select(ctx(), in, out, count, comparison::lt, 1); },
                                           [&] { unique(ctx(), in, out, count); },
                                           [&] { run_length_encode(ctx(), in, out, counts, count); }};
    for (const auto& call : calls) {
      SCOPED_TRACE(&call - calls);
      const char* cure = detail::is_complex(type) ? "real and imaginary parts" : "convert it to f32";
      expect_refusal<type_error>({message(" is ", type, ", "), cure}, call);
    }
  }
}

TEST_P(narrow_refusals, those_that_take_narrow_floats_refuse_complex_ones) {
  buffer<std::byte> memory(ctx(), 1024);
  for (const dtype type : {dtype::c64, dtype::c128}) {
    const auto square = [&](int index) { return any_view(memory.data() + 256 * index, type, shape{3, 3}); };
    const auto line = [&](int index) { return any_view(memory.data() + 256 * index, type, 3); };
    const std::function<void()> calls[] = {
        [&] { add(ctx(), square(0), square(1), square(2)); }, [&] { transpose(ctx(), square(0), square(1)); },
        [&] { transpose_in_place(ctx(), square(0)); }, [&] { matmul(ctx(), square(0), square(1), square(2)); },
        [&] { matvec(ctx(), square(0), line(1), line(2)); }};
    for (const auto& call : calls) {
      SCOPED_TRACE(&call - calls);
      expect_refusal<type_error>({message(type)}, call);
    }
  }
}

LANEWISE_RUN_ON(narrow_refusals, device_targets());

}  // namespace
}  // namespace lanewise::tests
