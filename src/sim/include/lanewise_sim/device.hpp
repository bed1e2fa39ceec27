// The language of kernels, for a C++ compiler: qualifiers, built-in variables, barriers and fences. With the headers
// at the end, it is all that the library's own kernels use.
#pragma once

#include <lanewise_sim/machine.hpp>
#include <lanewise_sim/vector_types.hpp>

// Alignments that nobody would ask for are the one mark that reaches the assembly for templates too. The compiler's
// last step (compiler/assembly.cpp) reads them and takes them out.
#define LANEWISE_SIM_SHARED __attribute__((aligned(1 << 17)))
#define LANEWISE_SIM_GLOBAL __attribute__((aligned(1 << 17)))
#define LANEWISE_SIM_CONSTANT __attribute__((aligned(1 << 18)))
#define __global__ LANEWISE_SIM_GLOBAL
#define __constant__ LANEWISE_SIM_CONSTANT
#ifndef __shared__
#define __shared__ static LANEWISE_SIM_SHARED
#endif

#define __host__
#define __device__
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))

// The simulator sets them before it runs a thread. Being const here keeps reads of them from being watched.
extern const uint3 threadIdx asm("lanewise_sim_thread_index");
extern const uint3 blockIdx asm("lanewise_sim_block_index");
extern const dim3 blockDim asm("lanewise_sim_block_size");
extern const dim3 gridDim asm("lanewise_sim_grid_size");
inline constexpr int warpSize = 32;

namespace lanewise::sim {
extern const module_table this_module asm("lanewise_sim_module");
static const bool module_is_registered = register_module(this_module);
}  // namespace lanewise::sim

inline void __syncthreads() { lanewise::sim::block_barrier(false); }
inline int __syncthreads_count(int predicate) { return lanewise::sim::block_barrier(predicate != 0).in_favour; }
inline int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
inline int __syncthreads_and(int predicate) { return __syncthreads_count(predicate == 0) == 0; }

inline void __threadfence() { lanewise::sim::fence(); }
inline void __threadfence_block() { lanewise::sim::fence(); }
inline void __threadfence_system() { lanewise::sim::fence(); }
inline void __nanosleep(unsigned /*nanoseconds*/) { lanewise::sim::pause(); }
[[noreturn]] inline void __trap() { lanewise::sim::trap("It called __trap()."); }

#include <lanewise_sim/atomics.hpp>
#include <lanewise_sim/integers.hpp>
#include <lanewise_sim/warp.hpp>
