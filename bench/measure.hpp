// Runs cases on one device: check, then time.
#pragma once

#include <functional>
#include <string>

#include "bench/cases.hpp"
#include "bench/results.hpp"
#include "bench/timing.hpp"

namespace lanewise::bench {

/// Gets each row as soon as it is finished, and remarks on whatever had to be left out.
struct listener {
  std::function<void(const result&)> finished;
  std::function<void(const std::string&)> remark;
};

class runner {
 public:
  runner(const context& ctx, listener audience);

  /// With `ladder`, every variant that the device has, and otherwise the one that a plain call picks. A case that does
  /// not fit in memory and a variant that declines are left out, with a remark.
  void run(const benchmark& chosen, bool ladder);

 private:
  void run_variants(const benchmark& chosen, bool ladder);
  result measure(const benchmark& chosen, const contest& match, std::string_view variant);
  double measure_copy();

  workbench bench_;
  stopwatch watch_;
  listener audience_;
  double copy_bytes_per_second_ = 0;
};

}  // namespace lanewise::bench
