// What the files of the NPP module share. Every npp*.cpp here is built into it.
#pragma once

#include <npp.h>

#include <functional>

#include "bench/baselines/interface.hpp"

namespace lanewise::bench {

/// The body of a baseline: does nothing on the first call, and later calls `work` with the stream's description.
const char* with_npp(const baseline_setting& run, const std::function<NppStatus(const NppStreamContext&)>& work);

}  // namespace lanewise::bench
