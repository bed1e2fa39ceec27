// Comes before each kernel file when it is compiled for the simulator: CUDA's language, and the back end that
// lanewise/detail/launch.cuh asks for.
#pragma once

#define LANEWISE_BACKEND on_sim

#include <lanewise/detail/call.hpp>
#include <lanewise_sim/device.hpp>

#include "runtime/sim.hpp"

namespace lanewise::detail::inline on_sim {

inline unsigned char* dynamic_shared_bytes() { return sim::dynamic_shared_memory; }

template <class Shape, class... Parameters>
void start_kernel(const call& run, void (*kernel)(Parameters...), const Shape& shape, Parameters&... arguments) {
  const auto body = [&]() LANEWISE_SIM_UNWATCHED { kernel(arguments...); };
  simulate(run, {{static_cast<unsigned>(shape.blocks), 1, 1},
                 {static_cast<unsigned>(shape.threads), 1, 1},
                 static_cast<std::size_t>(shape.shared_bytes),
                 [](const void* self) { (*static_cast<decltype(&body)>(self))(); },
                 &body});
}

}  // namespace lanewise::detail::inline on_sim
