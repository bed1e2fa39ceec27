// What nvcc puts before every program. The toolkit's other basic headers are then empty; the build writes them.
#pragma once

// The C library's name for a failed assertion, so that one in a kernel can become a finding.
#define __assert_fail lanewise_sim_assertion_failed

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>

// The translator looks for the qualifiers, so they stay in the text until it has seen them.
#define __shared__ __shared__ LANEWISE_SIM_SHARED
#include <lanewise_sim/device.hpp>
#undef __global__
#undef __device__
#undef __host__
#define __global__ __global__ LANEWISE_SIM_GLOBAL
#define __device__ __device__
#define __host__ __host__
#define __managed__ __managed__

#include <lanewise_sim/intrinsics.hpp>
#include <lanewise_sim/launcher.hpp>
#include <lanewise_sim/math.hpp>
#include <lanewise_sim/ptx.hpp>
#include <lanewise_sim/runtime_templates.hpp>

#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define CUDA_VERSION CUDART_VERSION
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define CUDART_CB
#define CUDARTAPI
#define __inline_hint__
#define __maxnreg__(registers)
#define __builtin_assume(condition) ((void)0)
#define __builtin_align__(bytes) __align__(bytes)

namespace lanewise::sim {
static const bool program_has_started = start_program();
[[noreturn]] void fail_on_host(const char* condition, const char* file, unsigned line, const char* function) noexcept
    asm("__assert_fail");
}  // namespace lanewise::sim

extern "C" [[noreturn]] LANEWISE_SIM_UNWATCHED inline void lanewise_sim_assertion_failed(
    const char* condition, const char* file, unsigned line, const char* function) noexcept {
  if (!lanewise::sim::in_kernel()) lanewise::sim::fail_on_host(condition, file, line, function);
  char message[512];
  snprintf(message, sizeof message, "It failed assert(%.400s).", condition);
  lanewise::sim::trap(message);
}
