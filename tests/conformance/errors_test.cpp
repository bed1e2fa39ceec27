// Bad calls throw the right error, name what is wrong, and write nothing.
#include <cmath>

#include "harness/memory.hpp"
#include "harness/refusal.hpp"
#include "harness/streams.hpp"
#include "harness/suite.hpp"

namespace lanewise::tests {
namespace {

using enum dtype;

class errors : public suite {
 protected:
  void SetUp() override {
    suite::SetUp();
    if (!IsSkipped() && !HasFailure()) memory_ = std::make_unique<buffer<std::byte>>(to_device(ctx(), contents_));
  }

  void TearDown() override {
    EXPECT_TRUE(!memory_ || to_host(ctx(), *memory_) == contents_) << "a refused call wrote something";
    suite::TearDown();
  }

  /// An array of its own on the device.
  any_view fresh(dtype type, const shape& extents, const shape& strides = {}) {
    used_ += room;
    return {memory_->data() + used_ - room, type, extents, strides};
  }

  static any_view moved(const any_view& array, int bytes) {
    return {static_cast<std::byte*>(array.data()) + bytes, array.type(), array.extents()};
  }

 private:
  static constexpr int room = 256;
  const std::vector<std::byte> contents_ = std::vector(100 * room, std::byte{1});
  std::unique_ptr<buffer<std::byte>> memory_;
  int used_ = 0;
};

TEST_P(errors, of_reduce) {
  const any_view in = fresh(f32, {2, 3});
  const any_view one = fresh(f32, {1});
  const auto call = [&](const any_view& from, const any_view& to, const reduce_options& options) {
    return [=, this] { reduce(ctx(), from, to, options); };
  };
  expect_refusal<type_error>({"reduce: out is i64", "f32 or f64"}, call(in, fresh(i64, {1}), {}));
  expect_refusal<type_error>({"out is u16", "u8, i64 or u64"}, call(fresh(u8, {3}), fresh(u16, {1}), {}));
  expect_refusal<type_error>({"out is f64", "min"}, call(in, fresh(f64, {1}), {.op = op::min}));
  expect_refusal<type_error>({"argmax", "i64"}, call(in, one, {.op = op::argmax}));
  expect_refusal<value_error>({"out has 2 items"}, call(in, fresh(f32, {2}), {}));
  expect_refusal<value_error>({"axis is 2", "(2, 3)", "-2 to 1"}, call(in, one, {.axis = 2}));
  expect_refusal<value_error>({"axis is -3"}, call(in, one, {.axis = -3}));
  expect_refusal<value_error>({"out has shape (2)", "needs (3)"}, call(in, fresh(f32, {2}), {.axis = 0}));
  expect_refusal<value_error>({"share addresses"}, call(in, fresh(f32, {3}, {0}), {.axis = 0}));
  expect_refusal<value_error>({"overlap"}, call(in, any_view(in.data(), f32, 1), {}));
  expect_refusal<value_error>({"6 items", "null"}, call(any_view(nullptr, f32, 6), one, {}));
  expect_refusal<value_error>({"not a multiple of 4"}, call(moved(in, 1), one, {}));
  expect_refusal<value_error>({"no min of no items"}, call(any_view(nullptr, f32, 0), one, {.op = op::min}));
  expect_refusal<value_error>({"no argmax of no items"},
                              call(fresh(f32, {2, 0}), fresh(i64, {2}), {.op = op::argmax, .axis = 1}));
  expect_refusal<value_error>({"no variant 'fastest'", "tuned"}, call(in, one, {.variant = "fastest"}));
  expect_refusal<value_error>({"block_size is 64"}, call(in, one, {.block_size = 64}));
  expect_refusal<value_error>({"tile is -1"}, call(in, one, {.tile = -1}));
  expect_refusal<value_error>({"reduce_to_host: axis is 0"}, [&] { reduce_to_host<float>(ctx(), in, {.axis = 0}); });
}

TEST_P(errors, of_scan) {
  const any_view in = fresh(i32, {2, 3});
  const auto call = [&](const any_view& to, const scan_options& options) {
    return [=, this] { inclusive_scan(ctx(), in, to, options); };
  };
  expect_refusal<value_error>({"inclusive_scan: op is argmin"}, call(fresh(i64, {6}), {.op = op::argmin}));
  expect_refusal<type_error>({"out is f32", "i32"}, call(fresh(f32, {6}), {}));
  expect_refusal<value_error>({"out has 5 items", "needs 6"}, call(fresh(i32, {5}), {}));
  expect_refusal<value_error>({"(3, 2)", "(2, 3)"}, call(fresh(i32, {3, 2}), {.axis = 0}));
  expect_refusal<value_error>({"overlap in part"}, call(moved(in, 4), {}));
  expect_refusal<value_error>({"overlap in part"}, call(any_view(in.data(), i64, 6), {}));
  expect_refusal<value_error>({"overlap in part"}, call(any_view(in.data(), i32, shape{2, 3}, shape{1, 2}), {}));
  expect_refusal<value_error>({"share addresses"}, call(fresh(i32, {2, 3}, {2, 1}), {}));
  expect_refusal<value_error>({"exclusive_scan: axis is 5"}, [&] { exclusive_scan(ctx(), in, in, {.axis = 5}); });
}

TEST_P(errors, of_histogram) {
  const any_view in = fresh(f32, {6});
  const any_view counts = fresh(i64, {4});
  const any_view sums = fresh(f64, {4});
  const bin_range unit{0, 1};
  const auto call = [&](const any_view& to, const histogram_options& options) {
    return [=, this] { histogram(ctx(), in, to, options); };
  };
  expect_refusal<value_error>({"histogram: there are 0 bins"}, call(fresh(i64, {0}), {unit}));
  expect_refusal<value_error>({"16777217 bins", "16777216"}, call(fresh(i64, {max_bins + 1}), {unit}));
  expect_refusal<type_error>({"counts are u32"}, call(fresh(u32, {4}), {unit}));
  expect_refusal<type_error>({"counts are f64"}, call(sums, {unit}));
  expect_refusal<value_error>({"dense"}, call(fresh(i64, {4}, {2}), {unit}));
  expect_refusal<value_error>({"overlap"}, call(any_view(in.data(), i64, 2), {unit}));
  for (const bin_range range : {bin_range{2, 1}, {0, HUGE_VAL}, {NAN, 1}, {-1e308, 1e308}}) {
    expect_refusal<value_error>({"range is"}, call(counts, {range}));
  }
  expect_refusal<value_error>({"both range and edges"}, call(counts, {unit, fresh(f64, {5})}));
  expect_refusal<value_error>({"edges has 4 items", "needs 5"}, call(counts, {.edges = fresh(f64, {4})}));
  expect_refusal<type_error>({"edges are i32"}, call(counts, {.edges = fresh(i32, {5})}));
  expect_refusal<type_error>({"f64 with weights"}, call(counts, {.range = unit, .weights = in}));
  expect_refusal<type_error>({"weights are i32"}, call(sums, {.range = unit, .weights = fresh(i32, {6})}));
  expect_refusal<value_error>({"weights has shape (5)"}, call(sums, {.range = unit, .weights = fresh(f32, {5})}));
  const auto unbounded = to_device(ctx(), std::vector{1.0, HUGE_VAL});
  expect_refusal<value_error>({"inf", "finite range"}, [&] { histogram(ctx(), unbounded, counts); });
}

TEST_P(errors, of_edges) {
  const auto validate = [&](const std::vector<double>& edges) {
    return [=, this] { validate_edges(ctx(), to_device(ctx(), edges)); };
  };
  EXPECT_NO_THROW(validate({-HUGE_VAL, 1, 1, 2})());
  expect_refusal<value_error>({"edge 2 is 1, after 3"}, validate({0, 3, 1}));
  expect_refusal<value_error>({"edge 1 is NaN"}, validate({0, NAN, 1}));
  expect_refusal<value_error>({"1 edges"}, validate({0}));
}

TEST_P(errors, of_partition) {
  const any_view keys = fresh(u32, {6});
  const any_view out = fresh(u32, {6});
  const any_view offsets = fresh(i64, {5});
  const auto call = [&](const any_view& to, const any_view& starts, const partition_options& options) {
    return [=, this] { partition(ctx(), keys, to, starts, options); };
  };
  expect_refusal<value_error>({"partition: partitions is 0", "1 to 1048576"}, call(out, offsets, {}));
  expect_refusal<value_error>({"partitions is 1048577"}, call(out, offsets, {max_partitions + 1}));
  expect_refusal<value_error>({"start_bit is 32", "0 to 31"}, call(out, offsets, {4, 32}));
  expect_refusal<value_error>({"start_bit is 64", "0 to 63"}, call(out, offsets, {4, 64, true}));
  expect_refusal<value_error>({"start_bit is -1"}, call(out, offsets, {4, -1}));
  expect_refusal<value_error>({"offsets has 5 items", "needs 6"}, call(out, offsets, {5}));
  expect_refusal<type_error>({"offsets is u32"}, call(out, fresh(u32, {5}), {4}));
  expect_refusal<type_error>({"keys_out is i32"}, call(fresh(i32, {6}), offsets, {4}));
  expect_refusal<value_error>({"keys_out has 7 items"}, call(fresh(u32, {7}), offsets, {4}));
  expect_refusal<value_error>({"dense"}, call(fresh(u32, {6}, {2}), offsets, {4}));
  expect_refusal<value_error>({"overlap in part"}, call(moved(keys, 4), offsets, {4}));
  expect_refusal<value_error>({"keys_out and offsets overlap"}, call(out, any_view(out.data(), i64, 5), {4}));

  const auto pairs = [&](const any_view& riders, const any_view& riders_out) {
    return [=, this] { partition_pairs(ctx(), keys, riders, out, riders_out, offsets, {4}); };
  };
  expect_refusal<value_error>({"partition_pairs: values has 5 items"}, pairs(fresh(u8, {5}), fresh(u8, {5})));
  expect_refusal<type_error>({"values_out is u16"}, pairs(fresh(u8, {6}), fresh(u16, {6})));
  expect_refusal<value_error>({"keys and values_out overlap"}, pairs(fresh(u32, {6}), keys));
  expect_refusal<value_error>({"keys_out and values_out overlap"}, pairs(fresh(u32, {6}), out));
}

TEST_P(errors, of_sort) {
  const any_view keys = fresh(u32, {2, 3});
  const any_view out = fresh(u32, {2, 3});
  const any_view floats = fresh(f32, {6});
  const auto call = [&](const any_view& to, const sort_options& options) {
    return [=, this] { sort(ctx(), keys, to, options); };
  };
  expect_refusal<type_error>({"sort: keys_out is i32", "u32"}, call(fresh(i32, {6}), {}));
  expect_refusal<value_error>({"keys_out has 7 items", "needs 6"}, call(fresh(u32, {7}), {}));
  expect_refusal<value_error>({"(3, 2)", "(2, 3)"}, call(fresh(u32, {3, 2}), {.axis = 0}));
  expect_refusal<value_error>({"axis is 2", "-2 to 1"}, call(out, {.axis = 2}));
  expect_refusal<value_error>({"dense"}, call(fresh(u32, {6}, {2}), {}));
  expect_refusal<value_error>({"overlap in part"}, call(moved(keys, 4), {}));
  expect_refusal<value_error>({"6 items", "null"}, call(any_view(nullptr, u32, 6), {}));
  expect_refusal<value_error>({"keys_out has 0 items"}, [&] { sort(ctx(), fresh(u8, {6}), {}); });
  expect_refusal<value_error>({"start_bit is -1"}, call(out, {.start_bit = -1}));
  expect_refusal<value_error>({"start_bit is 32"}, call(out, {.start_bit = 32}));
  expect_refusal<value_error>({"start_bit is 4 and end_bit is 4"}, call(out, {.start_bit = 4, .end_bit = 4}));
  expect_refusal<value_error>({"end_bit is 33", "<= 32"}, call(out, {.end_bit = 33}));
  expect_refusal<type_error>({"keys are f32", "as integers"}, [&] { sort(ctx(), floats, floats, {.start_bit = 1}); });
  expect_refusal<value_error>({"no variant 'fastest'", "tuned"}, call(out, {.variant = "fastest"}));

  const auto pairs = [&](const any_view& riders, const any_view& riders_out) {
    return [=, this] { sort_pairs(ctx(), keys, riders, out, riders_out); };
  };
  expect_refusal<value_error>({"sort_pairs: values has 5 items"}, pairs(fresh(u8, {5}), fresh(u8, {5})));
  expect_refusal<value_error>({"values has 0 items"}, pairs({}, {}));
  expect_refusal<type_error>({"values_out is u16"}, pairs(fresh(u8, {6}), fresh(u16, {6})));
  expect_refusal<value_error>({"overlap in part"}, pairs(floats, moved(floats, 4)));
  expect_refusal<value_error>({"keys and values_out overlap"}, pairs(fresh(u32, {6}), keys));
  expect_refusal<value_error>({"values and keys_out overlap"}, pairs(out, fresh(u32, {6})));
  expect_refusal<value_error>({"keys_out and values_out overlap"}, pairs(fresh(u32, {6}), out));
}

TEST_P(errors, of_argsort) {
  const any_view keys = fresh(u32, {6});
  const auto call = [&](const any_view& from, const any_view& indices) {
    return [=, this] { argsort(ctx(), from, indices); };
  };
  expect_refusal<type_error>({"argsort: indices is u16", "i64"}, call(keys, fresh(u16, {6})));
  expect_refusal<type_error>({"indices is f64"}, call(keys, fresh(f64, {6})));
  expect_refusal<value_error>({"indices has 5 items", "needs 6"}, call(keys, fresh(i64, {5})));
  expect_refusal<value_error>({"dense"}, call(keys, fresh(i64, {6}, {2})));
  expect_refusal<value_error>({"keys and indices overlap"}, call(keys, keys));
  for (const auto& [type, bits] : {std::pair{i32, 31}, {u32, 32}}) {
    const std::int64_t size = (std::int64_t{1} << bits) + 1;
    expect_refusal<type_error>({message("cannot number ", size, " keys")},
                               call(fresh(u8, {size}, {0}), fresh(type, {size})));
  }
}

TEST_P(errors, of_segments) {
  const any_view keys = fresh(u64, {6});
  const any_view out = fresh(u64, {6});
  const auto call = [&](const any_view& segments, std::optional<int> axis = {}) {
    return [=, this] { sort(ctx(), keys, out, {.axis = axis, .segments = segments}); };
  };
  expect_refusal<value_error>({"both axis and segments"}, call(fresh(i64, {3}), 0));
  expect_refusal<type_error>({"segments is i32", "i64 or u64"}, call(fresh(i32, {3})));
  expect_refusal<value_error>({"segments is empty"}, call(fresh(i64, {0})));
  expect_refusal<value_error>({"one offset", "6 keys"}, call(fresh(i64, {1})));
  expect_refusal<value_error>({"segments", "dense"}, call(fresh(i64, {3}, {2})));
  expect_refusal<value_error>({"segments and keys_out overlap"}, call(out));

  const auto validate = [&](const shape& offsets) {
    return [=, this] { validate_segments(ctx(), to_device(ctx(), offsets), 6); };
  };
  EXPECT_NO_THROW(validate({0, 0, 4, 4, 6, 6})());
  expect_refusal<value_error>({"validate_segments: offset 0 is 1"}, validate({1, 6}));
  expect_refusal<value_error>({"offset 2 is 3, after 9"}, validate({0, 9, 3, 6}));
  expect_refusal<value_error>({"last offset is 5", "6"}, validate({0, 2, 5}));
}

TEST_P(errors, of_overlapping_workspaces_and_copies) {
  const any_view in = fresh(u32, {6});
  const any_view out = fresh(u32, {6});
  const any_view counts = fresh(i64, {5});
  const auto over = [](const any_view& array) { return view(static_cast<std::byte*>(array.data()) + 3, 8); };
  expect_refusal<value_error>({"workspace and in overlap"},
                              [&] { reduce(ctx(), in, fresh(u32, {1}), {.workspace = over(in)}); });
  expect_refusal<value_error>({"workspace and out overlap"},
                              [&] { inclusive_scan(ctx(), in, out, {.workspace = over(out)}); });
  expect_refusal<value_error>({"workspace and counts overlap"},
                              [&] { histogram(ctx(), in, counts, {.range = {{0, 1}}, .workspace = over(counts)}); });
  expect_refusal<value_error>({"workspace and keys overlap"},
                              [&] { partition(ctx(), in, out, counts, {.partitions = 4, .workspace = over(in)}); });
  expect_refusal<value_error>({"workspace and indices overlap"},
                              [&] { argsort(ctx(), in, out, {.workspace = over(out)}); });
  const std::span items(static_cast<std::uint32_t*>(in.data()), 6);
  expect_refusal<value_error>({"from and to overlap"}, [&] { copy(ctx(), items.first(4), items.last(4)); });
}

TEST_P(errors, out_of_memory_leaves_the_context_usable) {
  constexpr std::int64_t too_many = std::int64_t{1} << 44;
  expect_refusal<memory_error>({"17592186044416 bytes are needed", "are free"},
                               [&] { const buffer<std::byte> unused(ctx(), too_many); });
  expect_refusal<memory_error>({"past any memory"}, [&] { const buffer<double> unused(ctx(), too_many << 18); });

  // One item seen many times: only the scratch is too large, if this variant takes a dense copy.
  const any_view repeated = fresh(u8, {too_many}, {0});
  const any_view counts = fresh(i64, {4});
  if (histogram_workspace_bytes(ctx(), repeated, counts, {bin_range{0, 4}}) >= too_many) {
    expect_refusal<memory_error>({"histogram: out of memory"},
                                 [&] { histogram(ctx(), repeated, counts, {bin_range{0, 4}}); });
  }
  EXPECT_EQ(reduce_to_host(ctx(), to_device(ctx(), std::vector(100'000, 3))), 300'000);
}

LANEWISE_RUN_ON(errors, device_targets());

class gpu_errors : public errors {};

TEST_P(gpu_errors, memory_on_the_wrong_side) {
  std::vector<float> host(6);
  const any_view device = fresh(f32, {6});
  const context& cpu = shared_context(device_kind::cpu);
  expect_refusal<value_error>({"in is in host memory", "to_device"}, [&] { inclusive_scan(ctx(), host, device); });
  expect_refusal<value_error>({"out is in host memory"}, [&] { inclusive_scan(ctx(), device, host); });
  expect_refusal<value_error>({"in is in GPU memory"}, [&] { inclusive_scan(cpu, device, host); });
  expect_refusal<value_error>({"GPU's context"},
                              [&] { copy(cpu, std::span(static_cast<float*>(device.data()), 6), host); });
}

TEST_P(gpu_errors, calls_that_wait_refuse_a_capture) {
  const any_view in = fresh(f32, {6});
  const any_view counts = fresh(i64, {4});
  const std::function<void()> calls[] = {[&] { reduce_to_host<float>(ctx(), in); },
                                         [&] { histogram(ctx(), in, counts); }, [&] { validate_edges(ctx(), in); },
                                         [&] { validate_segments(ctx(), counts, 6); },
                                         [&] { ctx().release_scratch(); }};
  for (const auto& call : calls) {
    expect_refusal<value_error>({"being captured"}, [&] { capture(ctx().stream(), call); });
  }
}

LANEWISE_RUN_ON(gpu_errors, only_on(device_kind::cuda, device_targets()));

}  // namespace
}  // namespace lanewise::tests
