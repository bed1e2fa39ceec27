# Configures only if nvcc can build Lanewise. It is a project of its own because enable_language() cannot fail softly.
cmake_minimum_required(VERSION 3.22)
project(lanewise_try_cuda LANGUAGES CXX CUDA)
find_package(CUDAToolkit REQUIRED)

# Some pairs of nvcc and g++ fail only in the standard library, and a toolkit may be installed in part.
file(WRITE ${PROJECT_BINARY_DIR}/sample.cu [[
#include <nvtx3/nvToolsExt.h>
#include <functional>
#include <span>
int main() { return cudaDeviceSynchronize(); }
]])
string(APPEND CMAKE_CUDA_FLAGS " -std=c++20")
try_compile(works ${PROJECT_BINARY_DIR}/sample ${PROJECT_BINARY_DIR}/sample.cu OUTPUT_VARIABLE output)
if(NOT works)
  message(FATAL_ERROR "${output}")
endif()
