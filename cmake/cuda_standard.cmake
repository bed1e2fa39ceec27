# Gets C++20 to the .cu files of whatever links the library, whether CUDA is enabled before this or after. It is
# installed too. Sets lanewise_cuda_standard to the compile feature that the library passes on.
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25.2)
  # CMake refuses the feature in a folder where CUDA is not enabled, if it is in another.
  set(lanewise_cuda_standard $<$<VERSION_GREATER_EQUAL:$<CUDA_COMPILER_VERSION>,12>:cuda_std_20>)
  return()
endif()

# An older CMake does not know that nvcc has C++20, but a target with no CUDA standard takes that of its C++. The
# flag is cached since the target may be in any folder.
set(lanewise_cuda_standard "")
if(NOT CMAKE_CUDA_COMPILER_VERSION OR CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
endif()
