#pragma once

#include <atomic>

namespace lanewise::io {

/// How far some work has come, from 0 to 1, for another thread to draw. Negative while that is not known.
using progress = std::atomic<double>;

inline void advance(progress* meter, double done, double total) {
  if (meter != nullptr && total > 0) meter->store(done / total, std::memory_order_relaxed);
}

}  // namespace lanewise::io
