// A dense array that owns its memory, with its type and shape known at run time: what files, the CLI, the tests and
// the benchmarks pass around.
#pragma once

#include <lanewise/buffer.hpp>
#include <lanewise/view.hpp>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace lanewise {

using shape = std::vector<std::int64_t>;

class array {
 public:
  /// Uninitialised. Throws memory_error if it does not fit.
  array(const context& ctx, dtype type, shape extents)
      : context_(ctx),
        type_(type),
        extents_(std::move(extents)),
        bytes_(ctx, any_view(nullptr, type, extents_).size() * size_of(type)) {}

  const context& owner() const noexcept { return context_; }
  dtype type() const noexcept { return type_; }
  const shape& extents() const noexcept { return extents_; }
  std::int64_t size() const noexcept { return bytes_.size() / size_of(type_); }

  std::span<std::byte> bytes() noexcept { return bytes_; }
  std::span<const std::byte> bytes() const noexcept { return bytes_; }

  /// `T` must have the array's width.
  template <class T>
  std::span<T> items() noexcept {
    return {reinterpret_cast<T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

  template <class T>
  std::span<const T> items() const noexcept {
    return {reinterpret_cast<const T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

  any_view view() { return {bytes_.data(), type_, extents_}; }
  any_const_view view() const { return {bytes_.data(), type_, extents_}; }

  /// A copy on another device, or on the same one. Waits.
  array copy_to(const context& destination) const {
    array result(destination, type_, extents_);
    const context& mover = destination.device().kind == device_kind::cpu ? context_ : destination;
    context_.synchronize();
    copy(mover, bytes_, result.bytes_);
    mover.synchronize();
    return result;
  }

 private:
  context context_;
  dtype type_;
  shape extents_;
  buffer<std::byte> bytes_;
};

}  // namespace lanewise
