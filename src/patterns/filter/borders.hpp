#pragma once

#include <lanewise/border.hpp>
#include <lanewise/detail/host_device.hpp>

#include <cstdint>

namespace lanewise::patterns::filter {

/// Which of `size` items stands at `index`, however far outside that is. -1 stands for the constant border's fill.
LANEWISE_HOST_DEVICE inline std::int64_t source_index(std::int64_t index, std::int64_t size, border mode) {
  if (index >= 0 && index < size) return index;
  if (mode == border::constant) return -1;
  if (mode == border::nearest || size == 1) return index < 0 ? 0 : size - 1;

  const std::int64_t period = mode == border::wrap ? size : mode == border::reflect ? 2 * size : 2 * size - 2;
  std::int64_t phase = index;
  if (phase < -period || phase >= 2 * period) phase %= period;  // Rare, and slow on a GPU.
  if (phase < 0) phase += period;
  if (phase >= period) phase -= period;
  return phase < size ? phase : period - phase - (mode == border::reflect);
}

}  // namespace lanewise::patterns::filter
