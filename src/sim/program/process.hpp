// Child processes with chosen streams, and a folder for their files.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace lanewise::sim {

/// A file that has no name, and so leaves nothing behind.
class memory_file {
 public:
  memory_file();
  memory_file(const memory_file&) = delete;
  memory_file& operator=(const memory_file&) = delete;
  ~memory_file();

  int descriptor() const { return descriptor_; }
  std::size_t size() const;
  std::string text() const;

 private:
  int descriptor_;
};

/// A new folder for temporary files. While it exists, a signal that would end the process waits for it to be removed.
class temporary_folder {
 public:
  temporary_folder();
  temporary_folder(const temporary_folder&) = delete;
  temporary_folder& operator=(const temporary_folder&) = delete;
  ~temporary_folder();

  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  /// Throws if such a signal is waiting.
  static void check_signals();

 private:
  void restore_signals();

  static constexpr std::array<int, 5> signals{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
  std::array<struct sigaction, signals.size()> earlier_{};
  std::filesystem::path path_;
};

/// With no shell. `descriptors` maps each of the child's that is not to be ours to the one that it is to be.
/// `words` start with the name that the program is to see. Throws std::system_error if it cannot be started.
pid_t start_process(const std::string& program, const std::vector<std::string>& words,
                    const std::map<int, int>& descriptors);

/// Returns the status that `waitpid` gives.
int wait_for(pid_t child);

}  // namespace lanewise::sim
