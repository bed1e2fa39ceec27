#pragma once

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {

/// Dense RGB or RGBA to grey of the same type, with BT.601's weights.
struct grayscale_request {
  static constexpr const char* symbol = "lanewise_baseline_grayscale";
  dtype type;
  const void* in;
  void* out;
  int rows;
  int columns;
  int channels;
};

extern "C" baseline_function<grayscale_request> lanewise_baseline_grayscale;

}  // namespace lanewise::bench
