// What the CPU's merge sort takes from its merge.
#pragma once

#include <type_traits>

#include "patterns/merge/problem.hpp"

namespace lanewise::patterns::merge {

/// In place of a value type.
struct keys_alone {};

/// `Key` and `Value` are const for an input.
template <class Key, class Value>
struct typed_columns {
  static constexpr bool has_values = !std::is_same_v<const Value, const keys_alone>;

  Key* keys;
  Value* values;

  template <class Void>
  explicit typed_columns(const columns<Void>& untyped)
      : keys(static_cast<Key*>(untyped.keys)), values(static_cast<Value*>(untyped.values)) {}
};

/// `second` if `takes_second`. By a mask, since the compiler would make a branch of it, which random keys mispredict.
template <class Word>
Word choose(bool takes_second, Word first, Word second) {
  return first ^ ((first ^ second) & -static_cast<Word>(takes_second));
}

/// Calls `function(less, Value{})`.
template <class Function>
void with_less_and_value(const key_order& order, int value_bytes, Function&& function) {
  with_less(order, [&](const auto& less) {
    if (value_bytes == 0) return function(less, keys_alone{});
    with_width(value_bytes, [&](auto value) { function(less, value); });
  });
}

/// Writes `count` items of the result from `first` on, on the calling thread.
void merge_part(const problem& job, std::int64_t first, std::int64_t count);

}  // namespace lanewise::patterns::merge
