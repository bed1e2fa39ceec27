#include "shell.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <lanewise/variants.hpp>

#include <algorithm>
#include <csignal>

namespace lanewise::tests {
namespace {

namespace fs = std::filesystem;

fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

std::string read_and_close(std::FILE* file) {
  std::string text(lseek(fileno(file), 0, SEEK_END), '\0');
  EXPECT_EQ(pread(fileno(file), text.data(), text.size(), 0), std::ssize(text));
  std::fclose(file);
  return text;
}

}  // namespace

std::string test_device() {
  const char* device = std::getenv("LANEWISE_TEST_DEVICE");
  return device != nullptr ? device : "cpu";
}

bool can_simulate() { return std::ranges::count(variants("scan"), device_kind::sim, &variant_info::device) > 0; }

fs::path data_folder() {
  if (const char* given = std::getenv("LANEWISE_DATA")) return fs::exists(given) ? fs::absolute(given) : fs::path();
  for (fs::path above = program_folder(); above.has_relative_path(); above = above.parent_path()) {
    if (fs::exists(above / "shared/data")) return above / "shared/data";
  }
  return {};
}

pid_t in_shell::start(const std::string& line) {
  out_ = std::tmpfile();
  err_ = std::tmpfile();
  const std::string programs = program_folder();
  const std::string folder = path("");
  const std::string script = "PATH=$1:$PATH; cd \"$2\" || exit 99; exec < /dev/null; " + line;
  const pid_t child = fork();
  if (child != 0) return child;
  dup2(fileno(out_), STDOUT_FILENO);
  dup2(fileno(err_), STDERR_FILENO);
  std::signal(SIGINT, SIG_DFL);  // A test that runs in the background would hand it down ignored.
  execlp("bash", "bash", "-c", script.c_str(), "bash", programs.c_str(), folder.c_str(), nullptr);
  _exit(127);
}

outcome in_shell::wait_for(pid_t child) {
  int status = 0;
  rusage usage{};
  EXPECT_EQ(wait4(child, &status, 0, &usage), child);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_and_close(out_), read_and_close(err_),
          usage.ru_maxrss * 1024};
}

outcome in_shell::run(const std::string& arguments, std::string_view input) {
  put(".stdin", input);
  outcome result = shell(fmt::format("cat .stdin | lanewise {} --device {}", arguments, test_device()));
  fs::remove(path(".stdin"));
  return result;
}

std::string in_shell::output_of(const std::string& arguments, std::string_view input) {
  const outcome result = run(arguments, input);
  EXPECT_EQ(result.status, 0) << arguments << '\n' << result.err;
  return result.out;
}

}  // namespace lanewise::tests
