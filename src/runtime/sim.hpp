// Between the simulator's back end and the kernel files that are compiled for it.
#pragma once

#include <lanewise/detail/call.hpp>
#include <lanewise_sim/machine.hpp>

namespace lanewise::detail {

/// Returns when the kernel has ended. Throws device_error at a fault.
void simulate(const call& run, const sim::launch& request);

inline namespace on_sim {
void gather(const call& run, const void* from, const index_map& map, void* to, std::int64_t count, int item_bytes);
}

}  // namespace lanewise::detail
