# Finds nvcc if it is wanted, and sets LANEWISE_HAS_CUDA and LANEWISE_CUDA_ARCHITECTURES.
set(LANEWISE_HAS_CUDA OFF)
set(LANEWISE_CUDA_ARCHITECTURES "")

if(LANEWISE_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    message(STATUS "Lanewise: nvcc was not found, so only the CPU back end is built")
    return()
  endif()
elseif(NOT LANEWISE_CUDA)
  return()
endif()

# nvcc's own default is its oldest GPU, and "native" fails where there is none.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.0)
  message(FATAL_ERROR "Lanewise needs CUDA 12 or later, and nvcc is ${CMAKE_CUDA_COMPILER_VERSION}. "
                      "Install a newer toolkit, or configure with -DLANEWISE_CUDA=OFF.")
endif()
find_package(CUDAToolkit REQUIRED)

# Before 3.25.2, CMake does not know that nvcc has C++20.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
endif()
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static) # So that programs start on a machine with no driver.

set(LANEWISE_HAS_CUDA ON)
list(JOIN CMAKE_CUDA_ARCHITECTURES "," LANEWISE_CUDA_ARCHITECTURES)
