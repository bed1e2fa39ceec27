// Linked in place of sim.cpp when the library is built without the simulator.
#include <lanewise/error.hpp>

#include "runtime/backend.hpp"
#include "runtime/message.hpp"

namespace lanewise::detail {
namespace {

[[noreturn]] void refuse() {
  throw device_error(message("Lanewise was built without the simulator, since ", why_no_sim(),
                             "; build it on x86-64 with g++ 12 or later and Boost.Context"));
}

}  // namespace

std::vector<device_info> sim_devices() { return {}; }
std::shared_ptr<backend> make_sim_backend(std::uint64_t /*seed*/) { refuse(); }
sim::simulator& simulator_of(const context& /*ctx*/) { refuse(); }

}  // namespace lanewise::detail
