// Compiles a user's whole CUDA program for the simulator, and runs it as a child process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/report.hpp"
#include "sim/simulator.hpp"

namespace lanewise::sim {

struct program_request {
  std::filesystem::path source;
  std::vector<std::string> compiler_flags{};  ///< Such as "-Iinclude" and "-DSIZE=64".
  std::vector<std::string> arguments{};
  settings options{};
  bool output_to_stderr = false;  ///< Sends the program's stdout there, to keep ours for a report.
};

struct program_result {
  report results;
  int exit_status = 0;  ///< Also 0 if the program was stopped at a fault, or by a signal.
  int signal = 0;       ///< That ended it, or 0.
};

/// The program has the caller's directory and streams, and is stopped at the first launch with a fault.
/// Throws std::runtime_error if it cannot be compiled; the compiler's own messages are then on stderr.
program_result run_user_program(const program_request& request);

}  // namespace lanewise::sim
