#pragma once

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {

enum class filter_method : std::uint8_t {
  convolution,     ///< `weights` is a matrix.
  row,             ///< `weights` is one row.
  row_and_column,  ///< `weights` is one row, which is then used as a column.
  gaussian,        ///< The same in one call.
  box,
  large_box,  ///< NPP's BoxBorderAdvanced, whose time does not grow with the box.
};

/// One dense image of u8, u16 or f32, with 1, 3 or 4 channels and the nearest border.
struct filter_request {
  static constexpr const char* symbol = "lanewise_baseline_filter";
  filter_method method;
  dtype type;
  const void* in;
  void* out;
  int height;
  int width;
  int channels;
  const float* weights;  ///< On the device.
  int weights_height;
  int weights_width;
};

extern "C" baseline_function<filter_request> lanewise_baseline_filter;

}  // namespace lanewise::bench
