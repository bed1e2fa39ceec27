#include "sim/program/process.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace lanewise::sim {
namespace {

std::atomic<int> waiting_signal;

[[noreturn]] void fail(int cause, const std::string& what) {
  throw std::system_error(cause, std::generic_category(), what);
}

}  // namespace

memory_file::memory_file() : descriptor_(memfd_create("lanewise", MFD_CLOEXEC)) {
  if (descriptor_ < 0) fail(errno, "a file in memory cannot be made");
}

memory_file::~memory_file() { close(descriptor_); }

std::size_t memory_file::size() const { return lseek(descriptor_, 0, SEEK_END); }

std::string memory_file::text() const {
  std::string bytes(size(), '\0');
  if (pread(descriptor_, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) fail(errno, "a file in memory was lost");
  return bytes;
}

temporary_folder::temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  const std::filesystem::path parent =
      std::filesystem::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp");
  std::string name = parent / "lanewise-XXXXXX";

  struct sigaction defer{};
  defer.sa_handler = [](int signal) { waiting_signal = signal; };
  defer.sa_flags = SA_RESTART;
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], nullptr, &earlier_[index]);
    if (earlier_[index].sa_handler != SIG_IGN) sigaction(signals[index], &defer, nullptr);
  }
  if (mkdtemp(name.data()) == nullptr) {
    const int cause = errno;
    restore_signals();
    fail(cause, "set TMPDIR to a folder that can be written; no temporary folder can be made in " + parent.string());
  }
  path_ = name;
}

temporary_folder::~temporary_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  restore_signals();
}

void temporary_folder::restore_signals() {
  for (std::size_t index = 0; index < signals.size(); ++index) sigaction(signals[index], &earlier_[index], nullptr);
  if (const int signal = waiting_signal.exchange(0)) std::raise(signal);
}

void temporary_folder::check_signals() {
  if (waiting_signal != 0) throw std::runtime_error("interrupted");
}

pid_t start_process(const std::string& program, const std::vector<std::string>& words,
                    const std::map<int, int>& descriptors) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int cause = 0;
  for (const auto& [theirs, ours] : descriptors) {
    if (cause == 0) cause = posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  }
  pid_t child = 0;
  if (cause == 0) cause = posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) fail(cause, program + " cannot be started");
  return child;
}

int wait_for(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) fail(errno, "a child process was lost");
  }
  return status;
}

}  // namespace lanewise::sim
