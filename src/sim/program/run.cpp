#include "sim/program/run.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "sim/compiler/compile.hpp"
#include "sim/program/mailbox.hpp"
#include "sim/program/process.hpp"
#include "sim/program/translate.hpp"

namespace lanewise::sim {
namespace {

namespace fs = std::filesystem;
using words = std::vector<std::string>;

constexpr std::size_t most_text_bytes = 32 << 20;

/// nvcc's default.
constexpr const char* language = "-std=gnu++17";

words operator+(words first, const words& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

class program_builder {
 public:
  explicit program_builder(const program_request& request) : request_(request) {
    check_source();
    if (!exists(runtime_) || !exists(headers_)) {
      throw std::runtime_error("the simulator's files are not in " + files_.string() + "; keep lib/ beside the bin/ " +
                               "that holds this command, as the build and 'cmake --install' do");
    }
  }

  /// Returns the program, which is in the folder.
  fs::path build(const temporary_folder& folder) const {
    const std::string for_device = preprocess({"-D__CUDA_ARCH__=" + std::to_string(10 * model::compute_capability)});
    const compilation job{.compiler = compiler_,
                          .headers = headers_,
                          .source = folder / "program.ii",
                          .object = folder / "program.o",
                          .root = fs::current_path(),
                          .flags = {language, "-Wuninitialized", "-Wno-narrowing", "-Wno-register", "-Wno-attributes",
                                    "-fmax-errors=10"}};
    std::ofstream translated(job.source, std::ios::binary);
    if (!(translated << translate(for_device, preprocess({"-w"}))).flush()) {
      throw std::runtime_error(job.source.string() + ": cannot be written; free some space, or set TMPDIR");
    }
    temporary_folder::check_signals();
    if (!compile(job)) refuse_to_compile();
    temporary_folder::check_signals();
    link(job.object, folder / "program");
    temporary_folder::check_signals();
    return folder / "program";
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw std::runtime_error(request_.source.string() + ": " + reason);
  }

  [[noreturn]] void refuse_to_compile() const {
    refuse(
        "does not compile; see the messages above. A name of CUDA's that they call undeclared is one that the "
        "simulator does not support");
  }

  void check_source() const {
    std::error_code failure;
    const fs::file_status status = fs::status(request_.source, failure);
    if (exists(status) && !is_regular_file(status)) refuse("is not a plain file; name a CUDA source file");
    std::ifstream file(request_.source, std::ios::binary);
    if (!file) refuse(std::string("cannot be read: ") + std::strerror(errno));
    if (file_size(request_.source) > most_text_bytes) refuse("is larger than 32 MiB, the most that can be inspected");
    char start[4096];
    file.read(start, sizeof start);
    if (std::memchr(start, 0, file.gcount()) != nullptr) {
      refuse("is binary or UTF-16; name the program's source, saved as UTF-8");
    }
  }

  bool run_compiler(const words& arguments, const std::map<int, int>& descriptors) const {
    try {
      return wait_for(start_process(compiler_, words{compiler_} + arguments, descriptors)) == 0;
    } catch (const std::system_error& failure) {
      throw std::runtime_error(failure.what() + std::string("; inspecting a program needs g++ 12 or later"));
    }
  }

  std::string preprocess(const words& flags) const {
    // g++ would take other first letters for an option, or for a file of options.
    const std::string source = request_.source;
    const std::string safe_source = source.starts_with('-') || source.starts_with('@') ? "./" + source : source;
    // -dI keeps the #include lines. With no tracking, a system header's macro does not split the line that uses it.
    const words ours{"-E",
                     "-dI",
                     "-ftrack-macro-expansion=0",
                     "-xc++",
                     language,
                     "-D__CUDACC__",
                     "-D__NVCC__",
                     "-I",
                     headers_ / "toolkit",
                     "-I",
                     headers_,
                     "-include",
                     headers_ / "toolkit" / "cuda_runtime.h"};
    const memory_file output;
    const memory_file messages;
    const bool succeeded = run_compiler(ours + flags + request_.compiler_flags + words{safe_source},
                                        {{STDOUT_FILENO, output.descriptor()}, {STDERR_FILENO, messages.descriptor()}});
    temporary_folder::check_signals();
    if (output.size() > most_text_bytes)
      refuse("is larger than 32 MiB with its headers, the most that can be inspected");
    std::string text = output.text();
    // "No such file" would send the user looking for a library that could not be used anyway.
    if (!succeeded) refuse_libraries(token_list(text));
    std::fputs(messages.text().c_str(), stderr);
    if (!succeeded) refuse("cannot be preprocessed; see the messages above, and name folders of headers with -I");
    return text;
  }

  void link(const fs::path& object, const fs::path& program) const {
    words arguments{object, runtime_, "-pthread", "-Xlinker", "-rpath", "-Xlinker", files_, "-o", program};
    // runtime/allocations.cpp has these.
    for (const char* name : {"malloc", "free", "_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "clock"}) {
      arguments.push_back(std::string("-Wl,--wrap=") + name);
    }
#ifdef __SANITIZE_ADDRESS__
    arguments.emplace_back("-fsanitize=address,undefined");
#endif
    // Programs time their host code with omp_get_wtime.
    arguments = arguments + words{"-Wl,--as-needed", "-lgomp"};
    if (!run_compiler(arguments, {})) {
      refuse(
          "does not link; see the messages above. It must be a whole program, with main(): if it has several "
          "source files, inspect one that #includes them all");
    }
  }

  const program_request& request_;
  const std::string compiler_ = access(LANEWISE_SIM_COMPILER, X_OK) == 0 ? LANEWISE_SIM_COMPILER : "g++";
  const fs::path files_ = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / "lanewise";
  const fs::path headers_ = files_ / "include";
  const fs::path runtime_ = files_ / "liblanewise_program_runtime.so";
};

}  // namespace

program_result run_user_program(const program_request& request) {
  const program_builder builder(request);
  const memory_file shared;
  const mailbox box(shared.descriptor());
  box.write(request.options);
  std::map<int, int> descriptors{{mailbox_descriptor, shared.descriptor()}};
  if (request.output_to_stderr) descriptors[STDOUT_FILENO] = STDERR_FILENO;

  pid_t child = 0;
  {
    // The folder goes as soon as the program has started, so that nothing is left however the run ends.
    const temporary_folder folder;
    const fs::path program = builder.build(folder);
    std::fflush(nullptr);
    child = start_process(program, words{request.source.stem()} + request.arguments, descriptors);
  }
  const int status = wait_for(child);
  return {box.read_report(), WIFEXITED(status) ? WEXITSTATUS(status) : 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

}  // namespace lanewise::sim
