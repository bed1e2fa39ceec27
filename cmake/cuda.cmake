# Decides whether the CUDA back end is built. Sets LANEWISE_HAS_CUDA, and LANEWISE_CUDA_ARCHITECTURES or else
# LANEWISE_NO_CUDA_REASON: a clause with no quotes or semicolons, which goes into error messages.
include(${CMAKE_CURRENT_LIST_DIR}/nvcc.cmake)
set(LANEWISE_HAS_CUDA OFF)
set(LANEWISE_CUDA_ARCHITECTURES "")
set(LANEWISE_NO_CUDA_REASON "")
if(NOT LANEWISE_CUDA)
  set(LANEWISE_NO_CUDA_REASON "LANEWISE_CUDA was OFF")
  return()
endif()

# nvcc's own default is its oldest GPU, and "native" fails where there is none.
set(default_architectures 75-real 80-real 90)
if(DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(architectures "${CMAKE_CUDA_ARCHITECTURES}")
elseif(NOT "$ENV{CUDAARCHS}" STREQUAL "")
  set(architectures "$ENV{CUDAARCHS}")
else()
  set(architectures ${default_architectures})
endif()

lanewise_find_nvcc(nvcc)
if(NOT nvcc)
  set(LANEWISE_NO_CUDA_REASON "nvcc was not found")
else()
  lanewise_check_nvcc_release(LANEWISE_NO_CUDA_REASON "${nvcc}")
endif()
# Once CMake has accepted a compiler, in an earlier run or in a parent project, it has left this file.
if(NOT LANEWISE_NO_CUDA_REASON AND LANEWISE_CUDA STREQUAL "AUTO"
   AND NOT EXISTS ${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake)
  lanewise_try_nvcc(LANEWISE_NO_CUDA_REASON "${nvcc}" "${architectures}")
endif()
if(LANEWISE_NO_CUDA_REASON AND LANEWISE_CUDA STREQUAL "AUTO")
  message(STATUS "Lanewise: building without CUDA, since ${LANEWISE_NO_CUDA_REASON}")
  return()
elseif(LANEWISE_NO_CUDA_REASON)
  message(FATAL_ERROR "LANEWISE_CUDA is ${LANEWISE_CUDA}, but ${LANEWISE_NO_CUDA_REASON}. Name an nvcc in CUDACXX, "
                      "or configure with -DLANEWISE_CUDA=OFF.")
endif()

# enable_language() would cache both anyway, and a parent project that enables CUDA later needs them.
if(NOT CMAKE_CUDA_COMPILER AND "$ENV{CUDACXX}" STREQUAL "")
  set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "CUDA compiler" FORCE)
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures")
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# A parent project may build for GPUs that the kernels do not support: CUDA 12's default is sm_52.
if(NOT PROJECT_IS_TOP_LEVEL)
  list(FILTER architectures EXCLUDE REGEX "^([1-6][0-9]|7[0-4])(-|$)")
  if(architectures STREQUAL "")
    set(architectures ${default_architectures})
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures})
endif()

set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static) # So that programs start on a machine with no driver.

set(LANEWISE_HAS_CUDA ON)
list(JOIN CMAKE_CUDA_ARCHITECTURES "," LANEWISE_CUDA_ARCHITECTURES)
