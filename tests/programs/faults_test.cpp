// Programs with mistakes: what is found, and on which lines.
#include "fixture.hpp"

namespace lanewise::sim::tests {

class faulty_examples : public programs {
 protected:
  /// The first finding must be on the lines that have these parts. There must be none once `mistake` is `fix`.
  static void check(const std::string& name, std::string kind, const std::vector<std::string>& parts,
                    const std::string& in_message, const std::string& mistake, const std::string& fix) {
    std::string text = text_of(in_repository("examples/faulty") / name);
    for (const std::string& part : parts) kind += ' ' + std::to_string(line_with(text, part));
    const program_run faulty = run({in_repository("examples/faulty") / name});
    EXPECT_EQ(faulty.findings().substr(0, faulty.findings().find(';')), kind) << faulty.trouble();
    EXPECT_TRUE(faulty.results.has_fault());
    EXPECT_TRUE(has(faulty.trouble(), in_message));
    EXPECT_EQ(faulty.out, "") << "it should have been stopped at the launch";

    text.replace(text.rfind(mistake), mistake.size(), fix);
    EXPECT_EQ(run_text(text).trouble(), "");
  }
};

TEST_F(faulty_examples, scan_without_barrier) {
  check("scan_without_barrier.cu", "race", {"partial[i - stride]", "partial[i] += left"}, "'partial'",
        "partial[i] += left", "__syncthreads(); partial[i] += left");
}

TEST_F(faulty_examples, histogram_past_bins) {
  check("histogram_past_bins.cu", "out_of_bounds", {"atomicAdd"}, "'device_counts'", "& ((1U << bits) - 1)", "% bins");
}

TEST_F(faulty_examples, barrier_in_branch) {
  check("barrier_in_branch.cu", "barrier_divergence", {"This step's sums", "The total is"}, "subtract_mean",
        "  __syncthreads();  // This step's sums are written.\n    }", "}\n    __syncthreads();");
}

TEST_F(faulty_examples, private_array) {
  check("private_array.cu", "uninitialized_read", {"= staged["}, "__shared__", "int staged", "__shared__ int staged");
}

TEST_F(programs, refused_calls_return_their_errors_and_are_findings) {
  const fs::path source = in_repository("tests/programs/cuda/failed_calls.cu");
  std::string expected;
  std::istringstream lines(text_of(source));
  int number = 0;
  for (std::string line; ++number, std::getline(lines, line);) {
    if (!line.starts_with("  FAILS(") && !line.starts_with("  IS_REFUSED(")) continue;
    expected.append(expected.empty() ? "" : "; ").append(has(line, "d_huge") ? "limit " : "failed_call ");
    expected += std::to_string(number);
  }
  const program_run result = run({source});
  EXPECT_EQ(result.findings(), expected);
  EXPECT_EQ(result.out, "76 checks, 0 failed\n");
  EXPECT_TRUE(has(result.trouble(), "8000 bytes from byte 0 of 'd_items', which has 400"));
  EXPECT_TRUE(has(result.trouble(), "'d_freed', which has been freed already"));
  EXPECT_TRUE(has(result.trouble(), "4 bytes into 'd_items'"));
}

TEST_F(programs, host_code_may_not_touch_device_memory) {
  const program_run result = run_text(R"(#include <algorithm>
    struct arrays { float* data[2]; } all;
    int main() {
      cudaMalloc((void**)&(all.data[1]), 64);
      printf("before");
      std::fill_n(all.data[1], 4, 1.0f);
      printf("after");
    })");
  EXPECT_EQ(result.findings(), "device_pointer 6");
  EXPECT_TRUE(has(result.trouble(), "wrote to 'all.data[1]'"));
  EXPECT_EQ(result.out, "before");
}

TEST_F(programs, a_wrong_direction_that_gpus_forgive_is_a_warning_and_a_wrong_free_is_not) {
  const program_run result = run_text(R"(int main() {
      int *one, *other;
      cudaMalloc(&one, 4), cudaMalloc(&other, 4);
      printf("%d", cudaMemcpy(one, other, 4, cudaMemcpyHostToDevice));
      free(one);
    })");
  ASSERT_EQ(result.findings(), "failed_call 4; device_pointer 5");
  EXPECT_EQ(result.results.findings[0].level, severity::warning);
  EXPECT_TRUE(has(result.trouble(), "It needs cudaFree"));
  EXPECT_EQ(result.out, "0");
}

TEST_F(programs, a_failed_assertion_in_a_kernel_stops_the_program) {
  const program_run result = run_text(R"(#include <assert.h>
    __global__ void check(int most) {
      assert(threadIdx.x < most);
    }
    int main() {
      for (int most = 32; most > 0; --most) check<<<1, 32>>>(most);
    })");
  EXPECT_EQ(result.findings(), "trap 3");
  EXPECT_TRUE(has(result.trouble(), "Thread 31"));
  EXPECT_TRUE(has(result.trouble(), "assert(threadIdx.x < most)"));
  ASSERT_EQ(result.results.kernels.size(), 1);
  EXPECT_EQ(result.results.kernels[0].launches, 2);
}

TEST_F(programs, compiler_errors_are_at_the_users_lines) {
  const program_run result = run_text(R"(#include <cooperative_groups.h>
    __global__ void kernel(int* items, int count) {
      asm("add.u32 %0,"
          "%0, 1;"
          : "+r"(count));
      int scratch[count];
    }
    int main(int count, char**) {
      float on_host[count];
      kernel<<<1,
               32>>>(nullptr,
                     count);
      kernel<<<1, 32>>>(on_host, count);
      cudaNoSuchCall();
    })");
  EXPECT_TRUE(has(result.refusal, "program.cu: does not compile"));
  std::string lines_with_errors;
  std::istringstream messages(result.err);
  for (std::string line; std::getline(messages, line);) {
    if (has(line, " error: ")) lines_with_errors += line.substr(0, line.find(':', line.find(':') + 1)) + ' ';
  }
  EXPECT_EQ(lines_with_errors, "program.cu:6 program.cu:14 program.cu:13 ") << result.err;
}

TEST_F(programs, a_barrier_for_the_grid_is_refused) {
  const program_run result = run_text(R"(#include <cooperative_groups.h>
    __global__ void kernel() { cooperative_groups::this_grid().sync(); }
    int main() {})");
  EXPECT_TRUE(has(result.err, "program.cu:2:"));
  EXPECT_TRUE(has(result.err, "does not support a barrier for the whole grid"));
}

TEST_F(programs, libraries_are_refused_whether_or_not_they_are_installed) {
  const std::string text = "#include <stdio.h>\n\n#include <cublas_v2.h>\nint main() {}\n";
  const program_run missing = run_text(text);
  EXPECT_TRUE(has(missing.refusal, "program.cu:3: the simulator does not support cuBLAS (cublas_v2.h)"));
  EXPECT_EQ(missing.err, "");

  put("toolkit/cublas_v2.h", "#include <cuda_runtime.h>\n#include <cuda.h>\n");
  put("toolkit/cuda_runtime.h", "#error the real one\n");
  EXPECT_EQ(run({.source = "program.cu", .compiler_flags = {"-Itoolkit"}}).refusal, missing.refusal);

  put("toolkit/other.h", "/* Copyright NVIDIA Corporation\n * NOTICE TO LICENSEE: */\n");
  EXPECT_TRUE(has(run_text("\n#include \"toolkit/other.h\"").refusal,
                  "program.cu:2: the simulator does not support this header of the CUDA toolkit (toolkit/other.h)"));
}

}  // namespace lanewise::sim::tests
