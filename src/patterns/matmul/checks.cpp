#include "patterns/matmul/checks.hpp"

#include <lanewise/detail/arrays.hpp>
#include <lanewise/error.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/message.hpp"
#include "runtime/types.hpp"

namespace lanewise::patterns::matmul {
namespace {

/// Axes count from the last, which is 0. Those that an array lacks have one item, as in NumPy.
std::int64_t extent_of(const any_const_view& array, int axis) {
  return axis < array.rank() ? array.extents()[array.rank() - 1 - axis] : 1;
}

std::int64_t stride_of(const any_const_view& array, int axis) {
  return extent_of(array, axis) == 1 ? 0 : array.strides()[array.rank() - 1 - axis];
}

template <class T>
matrices<T> matrices_of(T* data, const any_const_view& array, bool transposed) {
  const matrices<T> stored{data, 0, stride_of(array, 1), stride_of(array, 0)};
  return transposed ? stored.transposed() : stored;
}

void check_types(const char* operation, const named_array& a, const named_array& b, const named_array& c) {
  const dtype type = a.array.type();
  if (!is_float(type) && !is_narrow_float(type)) {
    throw type_error(message(operation, ": ", a.name, " is ", type, "; convert it to f32, f64, f16 or bf16"));
  }
  if (b.array.type() != type) {
    throw type_error(message(operation, ": ", a.name, " is ", type, " and ", b.name, " is ", b.array.type(),
                             "; give both one type"));
  }
  if (c.array.type() == type || (is_narrow_float(type) && c.array.type() == dtype::f32)) return;
  throw type_error(message(operation, ": ", c.name, " is ", c.array.type(), "; for operands of ", type, " it must be ",
                           type, is_narrow_float(type) ? " or f32" : ""));
}

/// Returns k.
std::int64_t check_shapes(const char* operation, const named_array& a, const named_array& b, const named_array& c,
                          const matmul_options& options) {
  const auto both = [&] {
    return message(operation, ": ", a.name, " has shape ", a.array.extents(),
                   options.transpose_a ? ", to be transposed," : "", " and ", b.name, " has shape ", b.array.extents(),
                   options.transpose_b ? ", to be transposed" : "");
  };
  if (a.array.rank() < 2 || b.array.rank() < 2) {
    throw value_error(both() + "; each needs two axes or more, so give a vector as one row or one column");
  }
  const std::int64_t k = extent_of(a.array, options.transpose_a ? 1 : 0);
  if (const std::int64_t rows = extent_of(b.array, options.transpose_b ? 0 : 1); rows != k) {
    throw value_error(message(both(), "; the columns of ", a.name, " (", k, ") must be as many as the rows of ", b.name,
                              " (", rows, ")"));
  }
  const int rank = std::max(a.array.rank(), b.array.rank());
  std::array<std::int64_t, max_rank> storage{};
  storage[rank - 2] = extent_of(a.array, options.transpose_a ? 0 : 1);
  storage[rank - 1] = extent_of(b.array, options.transpose_b ? 1 : 0);
  for (int axis = 2; axis < rank; ++axis) {
    const std::int64_t of_a = extent_of(a.array, axis);
    const std::int64_t of_b = extent_of(b.array, axis);
    if (of_a != of_b && of_a != 1 && of_b != 1) {
      throw value_error(
          message(both(), "; batches of ", of_a, " and ", of_b, " do not broadcast: make them equal, or one 1"));
    }
    storage[rank - 1 - axis] = of_a == 1 ? of_b : of_a;
  }
  const std::span<const std::int64_t> wanted(storage.data(), rank);
  if (!std::ranges::equal(c.array.extents(), wanted)) {
    throw value_error(message(both(), ", so ", c.name, " needs shape ", wanted, "; it has ", c.array.extents()));
  }
  return k;
}

void check_memory(const context& ctx, const char* operation, const named_array& a, const named_array& b,
                  const named_array& c, const view<std::byte>& workspace) {
  const argument left = argument(a.name, a.array).of_any_type();
  const argument right = argument(b.name, b.array).of_any_type();
  const argument result = argument(c.name, c.array).of_any_type();
  check_input(ctx, operation, left);
  check_input(ctx, operation, right);
  check_output(ctx, operation, result);
  check_disjoint(operation, left, result);
  check_disjoint(operation, right, result);
  check_workspace(operation, workspace, {left, right, result});
}

/// Batches that share `b`, and whose rows follow on from each other, are one taller product.
void stack_batches(problem& job) {
  if (job.batches == 1 || job.b.batch_stride != 0) return;
  const auto follow_on = [&](const auto& each) { return job.m == 1 || each.batch_stride == job.m * each.row_stride; };
  if (!follow_on(job.a) || !follow_on(job.c)) return;
  if (job.m == 1) {
    job.a.row_stride = job.a.batch_stride;
    job.c.row_stride = job.c.batch_stride;
  }
  job.m *= std::exchange(job.batches, 1);
  job.a.batch_stride = job.c.batch_stride = 0;
}

}  // namespace

products::products(const context& ctx, const char* operation, const named_array& a, const named_array& b,
                   const named_array& c, const matmul_options& options) {
  check_types(operation, a, b, c);
  const std::int64_t k = check_shapes(operation, a, b, c, options);
  check_memory(ctx, operation, a, b, c, options.workspace);
  if (options.precision > precision::f16) {
    throw value_error(message(operation, ": precision is ", static_cast<int>(options.precision),
                              "; give full, split, tf32, bf16 or f16"));
  }
  first_ = {.in_type = a.array.type(),
            .out_type = c.array.type(),
            .batches = 1,
            .m = std::max<std::int64_t>(extent_of(c.array, 1), 1),
            .n = std::max<std::int64_t>(extent_of(c.array, 0), 1),
            .k = options.alpha == 0 ? 0 : k,
            .a = matrices_of(a.array.data(), a.array, options.transpose_a),
            .b = matrices_of(b.array.data(), b.array, options.transpose_b),
            .c = matrices_of(const_cast<void*>(c.array.data()), c.array, false),
            .alpha = k == 0 ? 0 : options.alpha,  // An empty sum adds nothing, even if alpha is infinite.
            .beta = options.beta,
            .kept = a.array.type() == dtype::f32 ? options.precision : precision::full,
            .rung = {options.block_size, options.tile}};
  if (c.array.size() == 0) {
    count_ = 0;
    return;
  }
  split_batches(a.array, b.array, c.array);
  stack_batches(first_);
}

void products::split_batches(const any_const_view& a, const any_const_view& b, const any_const_view& c) {
  struct batch_axis {
    std::int64_t extent = 1;
    std::array<std::int64_t, 3> strides{};
  };
  std::array<batch_axis, max_rank> axes{};
  int rank = 0;
  for (int axis = 2; axis < c.rank(); ++axis) {
    // Empty operands may have no address to count from.
    const auto step = [&](const any_const_view& operand) { return first_.k == 0 ? 0 : stride_of(operand, axis); };
    const batch_axis next{extent_of(c, axis), {step(a), step(b), stride_of(c, axis)}};
    if (next.extent == 1) continue;
    batch_axis& inner = axes[std::max(rank - 1, 0)];
    const auto steps_over = [&](std::int64_t outer, std::int64_t stride) { return outer == inner.extent * stride; };
    if (rank > 0 && std::ranges::equal(next.strides, inner.strides, steps_over)) {
      inner.extent *= next.extent;
    } else {
      axes[rank++] = next;
    }
  }
  // The longest axis goes to the variant, which makes the fewest calls.
  const batch_axis longest = std::exchange(*std::ranges::max_element(axes, {}, &batch_axis::extent), {});
  first_.batches = longest.extent;
  first_.a.batch_stride = longest.strides[0];
  first_.b.batch_stride = longest.strides[1];
  first_.c.batch_stride = longest.strides[2];
  for (int axis = 0; axis < rank; ++axis) {
    count_ *= axes[axis].extent;
    for (int array = 0; array < 3; ++array) {
      starts_[array].rank = rank;
      starts_[array].extents[axis] = axes[axis].extent;
      starts_[array].strides[axis] = axes[axis].strides[array];
    }
  }
}

problem products::at(std::int64_t index) const {
  problem job = first_;
  job.a.data = static_cast<const std::byte*>(job.a.data) + starts_[0](index) * size_of(job.in_type);
  job.b.data = static_cast<const std::byte*>(job.b.data) + starts_[1](index) * size_of(job.in_type);
  job.c.data = static_cast<std::byte*>(job.c.data) + starts_[2](index) * size_of(job.out_type);
  return job;
}

}  // namespace lanewise::patterns::matmul
