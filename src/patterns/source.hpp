// The arrays of a pattern whose kernels read only dense ones.
#pragma once

#include <lanewise/detail/call.hpp>
#include <lanewise/dtype.hpp>

namespace lanewise::patterns {

/// Keys, and the values that move with them or null.
template <class Void>
struct columns {
  Void* keys;
  Void* values;
};

struct source {
  const void* data = nullptr;
  dtype type = dtype::u8;
  std::int64_t size = 0;
  detail::index_map map{};

  /// The items side by side: where they are, or else gathered into scratch.
  const void* dense(detail::call& run) const {
    if (map.dense()) return data;
    void* gathered = run.scratch<std::byte>(size * size_of(type));
    gather_to(run, gathered);
    return gathered;
  }

  void gather_to(const detail::call& run, void* to) const { run.gather(data, map, to, size, size_of(type)); }
};

}  // namespace lanewise::patterns
