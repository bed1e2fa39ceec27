// Stands in for sim/program in a build without the simulator.
#include <lanewise/context.hpp>
#include <lanewise/error.hpp>

#include "sim/program/run.hpp"

lanewise::sim::program_result lanewise::sim::run_user_program(const program_request& /*request*/) {
  context::sim();  // Throws, with what the build lacks.
  throw device_error("this build has no simulator");
}
