// Runs the lanewise command that lies beside this program, as a user's shell would.
#pragma once

#include <sys/types.h>

#include "../io/folder.hpp"

namespace lanewise::tests {

struct outcome {
  int status;  ///< As a shell gives it: 128 and the signal's number if one ended the command.
  std::string out;
  std::string err;
  std::int64_t peak_bytes;
};

/// LANEWISE_TEST_DEVICE, or "cpu".
std::string test_device();

/// Whether this build has the simulator.
bool can_simulate();

/// LANEWISE_DATA, or shared/data beside a folder above this program. Empty if there is none.
std::filesystem::path data_folder();

class in_shell : public in_folder {
 protected:
  /// A line of bash, run in the test's folder.
  pid_t start(const std::string& line);
  outcome wait_for(pid_t child);
  outcome shell(const std::string& line) { return wait_for(start(line)); }

  /// A computing command on the test's device, with `input` on stdin.
  outcome run(const std::string& arguments, std::string_view input = "");

  /// The same, which must succeed. Returns stdout.
  std::string output_of(const std::string& arguments, std::string_view input = "");

 private:
  std::FILE* out_ = nullptr;
  std::FILE* err_ = nullptr;
};

}  // namespace lanewise::tests
