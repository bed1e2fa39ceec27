// What the harness and a baseline module say to each other. A module exports one function for each request that it
// serves, under the request's `symbol`, and `lanewise_baseline_version`. It does not link the library.
#pragma once

#include <lanewise/dtype.hpp>
#include <lanewise/operation.hpp>

#include <cstddef>
#include <cstdint>

struct CUstream_st;

namespace lanewise::bench {

/// A baseline is called once with no `scratch`, and only sets `scratch_bytes`. Every later call does the work.
struct baseline_setting {
  CUstream_st* stream;
  int threads;
  void* scratch;
  std::size_t scratch_bytes;
};

/// Returns null, or what went wrong.
template <class Request>
using baseline_function = const char*(baseline_setting*, const Request*);

// Sizes are `int` because no case is larger, and the vendors' 32-bit paths are their fastest.

struct reduce_request {
  static constexpr const char* symbol = "lanewise_baseline_reduce";
  op operation;
  dtype in_type;
  dtype out_type;
  const void* in;
  void* out;
  int size;
  const int* offsets = nullptr;  ///< `segments + 1` of them, or null for the whole array.
  int segments = 0;
};

/// A sum.
struct scan_request {
  static constexpr const char* symbol = "lanewise_baseline_scan";
  bool exclusive;
  dtype in_type;
  dtype out_type;
  const void* in;
  void* out;
  int size;
};

struct histogram_request {
  static constexpr const char* symbol = "lanewise_baseline_histogram";
  dtype type;
  const void* values;
  std::uint32_t* counts;
  int size;
  int bins;
  int high;           ///< Even bins run from 0 to this.
  const void* edges;  ///< In the type of the values, or null for even bins.
};

/// Ascending, of unsigned keys. Pairs are sorted stably.
struct sort_request {
  static constexpr const char* symbol = "lanewise_baseline_sort";
  dtype key_type;
  const void* keys;
  void* keys_out;
  const std::uint32_t* values;  ///< Null for keys alone.
  std::uint32_t* values_out;
  int size;
  int bits;  ///< The lowest ones count. Only a radix sort of the whole array takes fewer than the keys have.
  const int* offsets = nullptr;  ///< `segments + 1` of them, or null for the whole array.
  int segments = 0;
};

/// The first `first_size` keys of `whole` are sorted, and so are the rest.
struct merge_request {
  static constexpr const char* symbol = "lanewise_baseline_merge";
  sort_request whole;
  int first_size;
};

/// With a comparator.
struct merge_sort_request {
  static constexpr const char* symbol = "lanewise_baseline_merge_sort";
  sort_request whole;
};

inline constexpr const char* types_not_built = "it is not built for these types";

extern "C" {
const char* lanewise_baseline_version();
baseline_function<reduce_request> lanewise_baseline_reduce;
baseline_function<scan_request> lanewise_baseline_scan;
baseline_function<histogram_request> lanewise_baseline_histogram;
baseline_function<sort_request> lanewise_baseline_sort;
baseline_function<merge_request> lanewise_baseline_merge;
baseline_function<merge_sort_request> lanewise_baseline_merge_sort;
}

}  // namespace lanewise::bench
