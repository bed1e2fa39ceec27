// Stops a compiler that does not suit the library, with a plainer message than the rest would give.
#pragma once

#if __cplusplus <= 201703L
#error "Lanewise needs C++20: compile with -std=c++20"
#endif

// An installed copy defines this. The library runs on the program's CUDA runtime, whose structures change between
// major releases.
#if defined(LANEWISE_CUDA_MAJOR) && defined(__CUDACC_VER_MAJOR__) && LANEWISE_CUDA_MAJOR != __CUDACC_VER_MAJOR__
#error "This copy of Lanewise was built with another major release of CUDA: build it with this nvcc"
#endif
