// The program as a process: its files, streams and ways to end.
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "fixture.hpp"

namespace lanewise::sim::tests {

TEST_F(programs, awkward_files_flags_arguments_and_streams) {
  put("my headers/factor.h", "#define FACTOR 3\r\n");
  put("data.txt", "5");
  const fs::path source = put("-a \"b\" c\\ $(d).cu",
                              "\xef\xbb\xbf#include <factor.h>\r\n"
                              "__global__ void kernel(int* out) {\r\n"
                              "  out[threadIdx.x] = 1;\r\n"
                              "}\r\n"
                              "int main(int count, char** words) {\r\n"
                              "  int typed = 0, stored = 0, *out;\r\n"
                              "  scanf(\"%d\", &typed);\r\n"
                              "  fscanf(fopen(\"data.txt\", \"r\"), \"%d\", &stored);\r\n"
                              "  printf(\"%d %s\", typed * stored * FACTOR * SIZE, words[2]);\r\n"
                              "  cudaMalloc(&out, 4);\r\n"
                              "  kernel<<<1, \\\r\n 2>>>(out);\r\n"
                              "}");
  const int keyboard = dup(STDIN_FILENO);
  const int typed = open(put("typed.txt", "7\n").c_str(), O_RDONLY);
  dup2(typed, STDIN_FILENO);
  const program_run result = run({.source = source,
                                  .compiler_flags = {"-Imy headers", "-DSIZE=2"},
                                  .arguments = {"", "two; words"},
                                  .output_to_stderr = true});
  dup2(keyboard, STDIN_FILENO);
  close(keyboard);
  close(typed);
  EXPECT_EQ(result.out, "");
  EXPECT_EQ(result.err, "210 two; words");
  ASSERT_EQ(result.findings(), "out_of_bounds 3") << result.trouble();
  EXPECT_EQ(result.results.files.at(result.results.findings[0].lines[0].file).path, source);
}

TEST_F(programs, the_report_outlives_an_exit_and_a_crash) {
  put("ends.cu", R"(#include <unistd.h>
    __global__ void kernel() {}
    int main(int count, char**) {
      kernel<<<2, 32>>>();
      cudaSetDevice(1);
      assert(count == 1);
      _exit(3);
    })");
  const program_run exited = run({"ends.cu"});
  const program_run aborted = run({.source = "ends.cu", .arguments = {"abort"}});
  EXPECT_EQ(std::pair(exited.exit_status, exited.signal), std::pair(3, 0));
  EXPECT_EQ(std::pair(aborted.exit_status, aborted.signal), std::pair(0, SIGABRT));
  EXPECT_TRUE(has(aborted.err, "ends.cu:6"));
  for (const program_run& result : {exited, aborted}) {
    EXPECT_EQ(result.findings(), "failed_call 5");
    ASSERT_EQ(result.results.kernels.size(), 1);
    EXPECT_EQ(result.results.kernels[0].threads, 64);
  }
}

TEST_F(programs, a_crash_has_its_line) {
  put("crashes.cu", R"(__global__ void divide(int* item, int by) { *item = (*item - 2147483647 - 1) / by; }
    int main(int, char** words) {
      int** rows;
      cudaMalloc(&rows, 64);
      if (*words[1] == 'k') divide<<<1, 1>>>((int*)rows, -1);
      if (*words[1] == 'c') cudaMemcpy((void*)4096, rows, 64, cudaMemcpyDeviceToHost);
      if (*words[1] == 'r') cudaMalloc(&rows[1], 64);
    })");
  const program_run in_kernel = run({.source = "crashes.cu", .arguments = {"kernel"}});
  EXPECT_TRUE(in_kernel.findings().ends_with("division_by_zero 1")) << in_kernel.trouble();
  EXPECT_EQ(in_kernel.results.kernels.size(), 1);
  EXPECT_EQ(in_kernel.signal, SIGFPE);
  EXPECT_EQ(run({.source = "crashes.cu", .arguments = {"copy"}}).findings(), "out_of_bounds 6");
  EXPECT_EQ(run({.source = "crashes.cu", .arguments = {"rows"}}).findings(), "device_pointer 7");
}

TEST_F(programs, the_step_limit_reaches_the_program) {
  const fs::path source = put("long.cu", R"(__global__ void kernel() { for (int i = 0; i < 1000000; ++i) {} }
                                            int main() { kernel<<<1, 1>>>(); })");
  EXPECT_EQ(run({.source = source, .options = {.step_limit = 10'000}}).findings(), "limit 1");
}

TEST_F(programs, what_is_no_program_is_refused) {
  EXPECT_EQ(run({"absent.cu"}).refusal, "absent.cu: cannot be read: No such file or directory");
  EXPECT_TRUE(has(run({"tmp"}).refusal, "tmp: is not a plain file"));
  EXPECT_TRUE(has(run_text({"\xff\xfei\0n\0t\0", 8}).refusal, "UTF-16"));
  fs::resize_file(put("huge.cu", ""), (32 << 20) + 1);
  EXPECT_TRUE(has(run({"huge.cu"}).refusal, "larger than 32 MiB"));

  const program_run no_header = run_text("\n#include \"absent.h\"\n");
  EXPECT_TRUE(has(no_header.err, "program.cu:2"));
  EXPECT_TRUE(has(no_header.refusal, "-I"));
  EXPECT_TRUE(has(run_text("__global__ void kernel() {}").refusal, "a whole program, with main()"));
}

TEST_F(programs, an_interrupted_build_leaves_nothing) {
  // The compiler waits at a pipe, so the signal comes in the middle of the build.
  ASSERT_EQ(mkfifo("pipe.h", 0600), 0);
  put("waits.cu", "#include \"pipe.h\"\n");
  const pid_t child = fork();
  if (child == 0) {
    setpgid(0, 0);
    std::signal(SIGINT, SIG_DFL);
    try {
      run_user_program({"waits.cu"});
    } catch (const std::runtime_error&) {
      _exit(1);
    }
    _exit(0);
  }
  int status = 0;
  int writer = -1;
  while ((writer = open("pipe.h", O_WRONLY | O_NONBLOCK)) < 0) {
    ASSERT_EQ(waitpid(child, &status, WNOHANG), 0);
    usleep(10'000);
  }
  EXPECT_FALSE(fs::is_empty("tmp"));
  kill(-child, SIGINT);
  waitpid(child, &status, 0);
  close(writer);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
}

}  // namespace lanewise::sim::tests
