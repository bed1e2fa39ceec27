// Memory that a context's device can use, and copies to and from it.
#pragma once

#include <lanewise/context.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace lanewise {

namespace detail {

void* allocate(const context& ctx, std::int64_t count, std::size_t item_bytes);
void release(const context& ctx, void* memory) noexcept;
void copy_items(const context& ctx, const void* from, std::int64_t from_count, void* to, std::int64_t to_count,
                std::size_t item_bytes);

}  // namespace detail

/// Owns `size` uninitialised items on a device. On a GPU, only kernels and `copy` may touch them.
template <class T>
class buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  buffer(const context& ctx, std::int64_t size)
      : context_(ctx), data_(static_cast<T*>(detail::allocate(ctx, size, sizeof(T)))), size_(size) {}

  // The context is copied so that the moved-from buffer stays valid.
  buffer(buffer&& other) noexcept
      : context_(other.context_),  // NOLINT(performance-move-constructor-init)

        data_(std::exchange(other.data_, nullptr)),
        size_(std::exchange(other.size_, 0)) {}

  buffer& operator=(buffer&& other) noexcept {
    std::swap(context_, other.context_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }

  /// Waits for work in flight on a GPU.
  ~buffer() { detail::release(context_, data_); }

  std::int64_t size() const noexcept { return size_; }
  T* data() noexcept { return data_; }
  const T* data() const noexcept { return data_; }
  T* begin() noexcept { return data_; }
  const T* begin() const noexcept { return data_; }
  T* end() noexcept { return data_ + size_; }
  const T* end() const noexcept { return data_ + size_; }

 private:
  context context_;
  T* data_;
  std::int64_t size_;
};

/// Enqueues a copy between two buffers, vectors or spans of one size. Either may be on the host or on the device.
template <class From, class To>
  requires std::is_same_v<std::remove_const_t<detail::item_of<From>>, detail::item_of<To>>
void copy(const context& ctx, From&& from, To&& to) {
  detail::copy_items(ctx, std::span(from).data(), std::ssize(from), std::span(to).data(), std::ssize(to),
                     sizeof(detail::item_of<To>));
}

/// A new buffer that holds a copy of `items`. Waits, so `items` may change as soon as it returns.
template <class Container, class T = std::remove_const_t<detail::item_of<const Container>>>
buffer<T> to_device(const context& ctx, const Container& items) {
  buffer<T> result(ctx, std::ssize(items));
  lanewise::copy(ctx, items, result);
  ctx.synchronize();
  return result;
}

/// A new vector that holds a copy of `items`. Waits.
template <class Container, class T = std::remove_const_t<detail::item_of<const Container>>>
std::vector<T> to_host(const context& ctx, const Container& items) {
  std::vector<T> result(std::size(items));
  lanewise::copy(ctx, items, result);
  ctx.synchronize();
  return result;
}

}  // namespace lanewise
