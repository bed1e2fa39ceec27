// Views describe memory that someone else owns. Extents and strides count items, and strides may be negative.
#pragma once

#include <lanewise/dtype.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace lanewise {

inline constexpr int max_rank = 8;

namespace detail {

/// The item type of anything with `data()` and `size()` that std::span accepts: a vector, an array, a buffer.
template <class Container>
using item_of = typename decltype(std::span(std::declval<Container&>()))::element_type;

/// Throws value_error unless the shape is one that a view can have.
void check_shape(std::span<const std::int64_t> extents, std::size_t stride_count);

}  // namespace detail

/// An array of `Rank` dimensions whose item type is known at compile time.
template <class T, int Rank = 1>
class view {
  static_assert(Rank >= 0 && Rank <= max_rank);

 public:
  using shape_type = std::array<std::int64_t, Rank>;

  constexpr view() = default;

  constexpr view(T* data, std::int64_t size)
    requires(Rank == 1)
      : data_(data), extents_{size}, strides_{1} {}

  /// Dense, with the last index varying fastest.
  constexpr view(T* data, const shape_type& extents) : data_(data), extents_(extents) {
    std::int64_t stride = 1;
    for (int axis = Rank - 1; axis >= 0; --axis) {
      strides_[axis] = stride;
      stride *= extents[axis];
    }
  }

  constexpr view(T* data, const shape_type& extents, const shape_type& strides)
      : data_(data), extents_(extents), strides_(strides) {}

  template <class Container>
    requires(Rank == 1 && std::is_convertible_v<detail::item_of<Container> (*)[], T (*)[]>)
  constexpr view(Container&& items) : view(std::span(items).data(), std::ssize(items)) {}

  template <class Mutable>
    requires(std::is_same_v<const Mutable, T> && !std::is_const_v<Mutable>)
  constexpr view(const view<Mutable, Rank>& other) : view(other.data(), other.extents(), other.strides()) {}

  /// The address of the item whose indices are all zero.
  constexpr T* data() const noexcept { return data_; }
  constexpr const shape_type& extents() const noexcept { return extents_; }
  constexpr const shape_type& strides() const noexcept { return strides_; }

  constexpr std::int64_t size() const noexcept {
    std::int64_t product = 1;
    for (const std::int64_t extent : extents_) product *= extent;
    return product;
  }

 private:
  T* data_ = nullptr;
  shape_type extents_{};
  shape_type strides_{};
};

template <class Container>
view(Container&&) -> view<detail::item_of<Container>>;

namespace detail {

/// See any_view and any_const_view.
template <class Void>
class erased_view {
 public:
  /// An empty vector with a null address. As an option it means "not given".
  erased_view() = default;

  /// With no strides, the array is dense and its last index varies fastest.
  erased_view(Void* data, dtype type, std::span<const std::int64_t> extents, std::span<const std::int64_t> strides = {})
      : data_(data), type_(type), rank_(static_cast<int>(extents.size())) {
    check_shape(extents, strides.size());
    for (int axis = rank_ - 1; axis >= 0; --axis) {
      extents_[axis] = extents[axis];
      strides_[axis] = strides.empty() ? size_ : strides[axis];
      size_ *= extents[axis];
    }
    given_ = true;
  }

  erased_view(Void* data, dtype type, std::int64_t size) : erased_view(data, type, std::array{size}) {}

  template <number T, int Rank>
    requires std::is_convertible_v<T*, Void*>
  erased_view(const view<T, Rank>& typed) : erased_view(typed.data(), dtype_of<T>, typed.extents(), typed.strides()) {}

  template <class Container>
    requires(number<item_of<Container>> && std::is_convertible_v<item_of<Container>*, Void*>)
  erased_view(Container&& items) : erased_view(view<item_of<Container>>(items)) {}

  template <class Mutable>
    requires(std::is_same_v<const Mutable, Void> && !std::is_const_v<Mutable>)
  erased_view(const erased_view<Mutable>& other) {
    if (other.given()) *this = erased_view(other.data(), other.type(), other.extents(), other.strides());
  }

  Void* data() const noexcept { return data_; }
  dtype type() const noexcept { return type_; }
  int rank() const noexcept { return rank_; }
  std::span<const std::int64_t> extents() const noexcept { return {extents_.data(), std::size_t(rank_)}; }
  std::span<const std::int64_t> strides() const noexcept { return {strides_.data(), std::size_t(rank_)}; }
  std::int64_t size() const noexcept { return given_ ? size_ : 0; }

  /// False only for a default-constructed view: an empty array that the caller passed is still given.
  bool given() const noexcept { return given_; }

 private:
  Void* data_ = nullptr;
  dtype type_ = dtype::u8;
  bool given_ = false;
  int rank_ = 1;
  std::int64_t size_ = 1;
  std::array<std::int64_t, max_rank> extents_{};
  std::array<std::int64_t, max_rank> strides_{};
};

}  // namespace detail

/// Arrays whose item type and rank are known at run time. The patterns take these, and a view, a buffer, a vector or
/// a span converts to them unasked.
using any_view = detail::erased_view<void>;
using any_const_view = detail::erased_view<const void>;

}  // namespace lanewise
