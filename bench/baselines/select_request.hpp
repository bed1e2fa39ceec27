// The request of the select family: see interface.hpp.
#pragma once

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {

/// Of unsigned items.
struct select_request {
  static constexpr const char* symbol = "lanewise_baseline_select";
  enum class form : std::uint8_t { below, flagged, unique, runs };

  form keeps;
  dtype type;
  const void* in;
  void* out;
  std::int64_t* count;
  int size;
  std::uint64_t limit;        ///< For `below`.
  const std::uint8_t* flags;  ///< For `flagged`.
  std::uint32_t* lengths;     ///< For `runs`.
};

extern "C" baseline_function<select_request> lanewise_baseline_select;

}  // namespace lanewise::bench
