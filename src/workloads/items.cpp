#include "workloads/items.hpp"

#include <lanewise/detail/arrays.hpp>

#include <cstring>
#include <exception>

#include "runtime/types.hpp"

namespace lanewise::workloads {
namespace {

any_const_view with_axis_last(const any_const_view& source, int axis) {
  shape extents(source.extents().begin(), source.extents().end());
  shape strides(source.strides().begin(), source.strides().end());
  if (axis < 0) axis += source.rank();
  std::rotate(extents.begin() + axis, extents.begin() + axis + 1, extents.end());
  std::rotate(strides.begin() + axis, strides.begin() + axis + 1, strides.end());
  return {source.data(), source.type(), extents, strides};
}

}  // namespace

const context& serial_context() {
  thread_local const context own = context::cpu(1);
  return own;
}

void for_pieces(std::int64_t size, std::int64_t step, const std::function<void(std::int64_t, std::int64_t)>& task) {
  if (size <= step) {
    if (size > 0) task(0, size);
    return;
  }
  std::exception_ptr failure;
#pragma omp parallel for schedule(guided)
  for (std::int64_t first = 0; first < size; first += step) {
    try {
      task(first, std::min(step, size - first));
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

std::vector<double> items::reals() const {
  return detail::with_any_type(type, [&]<class T>(T) {
    const auto* first = reinterpret_cast<const T*>(data);
    return std::vector<double>(first, first + size);
  });
}

std::vector<std::uint64_t> items::bits() const {
  return detail::with_width(size_of(type), [&]<class T>(T) {
    const auto* first = reinterpret_cast<const T*>(data);
    return std::vector<std::uint64_t>(first, first + size);
  });
}

long double items::at(std::int64_t index) const {
  return detail::with_any_type(type,
                               [&]<class T>(T) -> long double { return reinterpret_cast<const T*>(data)[index]; });
}

items items_of(const array& whole) { return {whole.bytes().data(), whole.type(), whole.size()}; }

dense_items::dense_items(const any_const_view& source, std::optional<int> axis)
    : items{static_cast<const std::byte*>(source.data()), source.type(), source.size()}, length(source.size()) {
  if (!source.given()) return;
  const any_const_view ordered = axis ? with_axis_last(source, *axis) : source;
  if (axis) length = ordered.extents().back();
  const detail::index_map map = detail::flat_map({"array", ordered});
  if (map.dense()) return;
  copy_.emplace(serial_context(), type, shape{size});
  detail::with_width(size_of(type), [&]<class T>(T) {
    const auto* from = static_cast<const T*>(source.data());
    T* to = copy_->items<T>().data();
    for_pieces(size, chunk, [&](std::int64_t first, std::int64_t count) {
      for (std::int64_t index = first; index < first + count; ++index) to[index] = from[map(index)];
    });
  });
  data = copy_->bytes().data();
}

}  // namespace lanewise::workloads
