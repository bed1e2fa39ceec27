// The built-in operators of reduce and scan, for the CPU and the GPU alike.
//
// lanewise/detail/fold.cuh says what a fold is. To keep builds short, these differ by values where they can: one
// instantiation serves min and max, signed and unsigned.
#pragma once

#include <lanewise/detail/host_device.hpp>
#include <lanewise/dtype.hpp>
#include <lanewise/operation.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

#include "runtime/types.hpp"

namespace lanewise::patterns {

template <class In, class Sum>
struct sum_fold {
  using input = In;
  using state = Sum;
  using output = Sum;

  /// 0, or -0.0 where a lone -0.0 must keep its sign.
  state identity{};

  LANEWISE_HOST_DEVICE state lift(input item, std::int64_t /*index*/) const { return static_cast<state>(item); }
  LANEWISE_HOST_DEVICE state operator()(state a, state b) const { return static_cast<state>(a + b); }
  LANEWISE_HOST_DEVICE output finish(state sum) const { return sum; }
  LANEWISE_HOST_DEVICE state moved(state sum, std::int64_t /*distance*/) const { return sum; }
  LANEWISE_HOST_DEVICE input padding() const { return input{}; }
};

/// The minimum, in an order that is reversed for max. `T` is unsigned or a float.
template <class T>
struct extreme_fold {
  using input = T;
  using state = T;
  using output = T;
  static constexpr bool is_float = std::is_floating_point_v<T>;

  T flip;  ///< Floats are multiplied by it. Integers are XORed: with the top bit if signed, and all bits for max.
  T identity;
  T nan_becomes;  ///< NaN, or `identity` to skip NaN.

  static extreme_fold make(dtype type, bool greatest, bool skip_nan) {
    using limits = std::numeric_limits<T>;
    if constexpr (is_float) {
      return {T(greatest ? -1 : 1), limits::infinity(), skip_nan ? limits::infinity() : limits::quiet_NaN()};
    } else {
      const T sign = detail::is_signed_integer(type) ? limits::max() / 2 + 1 : 0;
      return {static_cast<T>(greatest ? ~sign : sign), limits::max(), 0};
    }
  }

  // NOLINTNEXTLINE(misc-redundant-expression)
  LANEWISE_HOST_DEVICE static bool is_nan(T value) { return is_float && !(value <= value); }

  /// Whether `later` replaces `earlier`: the first NaN wins, and so does the first of equals.
  LANEWISE_HOST_DEVICE static bool beats(T later, T earlier) { return !(earlier <= later) && !is_nan(earlier); }

  LANEWISE_HOST_DEVICE state lift(input item, std::int64_t /*index*/) const {
    return is_nan(item) ? nan_becomes : finish(item);
  }

  LANEWISE_HOST_DEVICE state operator()(state a, state b) const { return beats(b, a) ? b : a; }

  LANEWISE_HOST_DEVICE output finish(state value) const {
    if constexpr (is_float) {
      return value * flip;
    } else {
      return value ^ flip;
    }
  }

  LANEWISE_HOST_DEVICE state moved(state value, std::int64_t /*distance*/) const { return value; }
  LANEWISE_HOST_DEVICE input padding() const { return finish(identity); }
};

template <class T>
struct position_fold {
  using input = T;
  using output = std::int64_t;

  struct state {
    T value;
    std::int64_t index;
  };

  extreme_fold<T> order;
  state identity;  ///< Only ever combined on the right, where it loses a tie.

  static position_fold make(dtype type, bool greatest) {
    const auto order = extreme_fold<T>::make(type, greatest, false);
    return {order, {order.identity, 0}};
  }

  LANEWISE_HOST_DEVICE state lift(input item, std::int64_t index) const { return {order.finish(item), index}; }
  LANEWISE_HOST_DEVICE state operator()(state a, state b) const { return order.beats(b.value, a.value) ? b : a; }
  LANEWISE_HOST_DEVICE output finish(state best) const { return best.index; }
  LANEWISE_HOST_DEVICE state moved(state best, std::int64_t distance) const {
    return {best.value, best.index + distance};
  }
  LANEWISE_HOST_DEVICE input padding() const { return order.padding(); }
};

/// For segments, where no items is a state like any other, on either side, and its position is -1.
template <class T>
struct optional_position_fold : position_fold<T> {
  using typename position_fold<T>::state;

  explicit optional_position_fold(const position_fold<T>& fold) : position_fold<T>(fold) { this->identity.index = -1; }

  LANEWISE_HOST_DEVICE state operator()(state a, state b) const {
    return a.index < 0 || this->order.beats(b.value, a.value) ? b : a;
  }
};

/// Calls `function(fold)` for a sum whose types have been checked.
template <class Function>
void with_sum_fold(dtype in, dtype out, bool keep_negative_zero, Function&& function) {
  const auto zero = keep_negative_zero ? -0.0F : 0.0F;
  if (in == dtype::f32 && out == dtype::f64) {
    function(sum_fold<float, double>{zero});
  } else if (size_of(in) == size_of(out)) {
    detail::with_unsigned_or_float(in, [&]<class T>(T) { function(sum_fold<T, T>{static_cast<T>(zero)}); });
  } else {
    detail::with_type(in, [&]<class T>(T) {
      if constexpr (std::is_integral_v<T> && sizeof(T) < 8) function(sum_fold<T, std::uint64_t>{});
    });
  }
}

template <class Function>
void with_extreme_fold(dtype type, op operation, bool skip_nan, Function&& function) {
  detail::with_unsigned_or_float(
      type, [&]<class T>(T) { function(extreme_fold<T>::make(type, operation == op::max, skip_nan)); });
}

template <class Function>
void with_position_fold(dtype type, op operation, Function&& function) {
  detail::with_unsigned_or_float(type,
                                 [&]<class T>(T) { function(position_fold<T>::make(type, operation == op::argmax)); });
}

/// Throws type_error unless `operation` can turn `in` into `out`.
void check_fold_types(const char* name, op operation, dtype in, dtype out);

}  // namespace lanewise::patterns
