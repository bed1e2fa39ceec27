# Looks for nvcc and tries it, with no error if it is missing or unfit.

# Sets `result` to nvcc's path, or to a false value. One that is named but missing is not replaced by another.
function(lanewise_find_nvcc result)
  if(CMAKE_CUDA_COMPILER)
    list(GET CMAKE_CUDA_COMPILER 0 named)
  elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
    set(named "$ENV{CUDACXX}")
  else()
    find_program(lanewise_nvcc nvcc NO_CACHE NO_CMAKE_SYSTEM_PATH
                 PATHS ENV CUDA_PATH ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
    set(${result} "${lanewise_nvcc}" PARENT_SCOPE)
    return()
  endif()
  get_filename_component(path "${named}" PROGRAM PROGRAM_ARGS ignored)
  if(NOT EXISTS "${path}")
    set(path "")
  endif()
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

# Sets `result` to why this nvcc is too old or does not start, or to nothing.
function(lanewise_check_nvcc_release result nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  set(${result} "" PARENT_SCOPE)
  if(NOT banner MATCHES "release ([0-9]+\\.[0-9]+)")
    set(${result} "nvcc did not give its version" PARENT_SCOPE)
  elseif(CMAKE_MATCH_1 VERSION_LESS 12)
    set(${result} "nvcc is ${CMAKE_MATCH_1}, and Lanewise needs 12 or later" PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to why this nvcc cannot build a small program with this build's settings, or to nothing.
function(lanewise_try_nvcc result nvcc architectures)
  set(folder ${PROJECT_BINARY_DIR}/CMakeFiles/try_cuda)
  set(settings "set(CMAKE_CUDA_ARCHITECTURES [[${architectures}]] CACHE STRING \"\")\n")
  if(NOT CMAKE_CUDA_COMPILER AND "$ENV{CUDACXX}" STREQUAL "")
    set(CMAKE_CUDA_COMPILER ${nvcc})
  endif()
  foreach(name CMAKE_CUDA_COMPILER CMAKE_CUDA_FLAGS CMAKE_CUDA_HOST_COMPILER CMAKE_CXX_COMPILER CMAKE_MAKE_PROGRAM
               CMAKE_TOOLCHAIN_FILE CUDAToolkit_ROOT)
    if(${name})
      string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
    endif()
  endforeach()
  file(REMOVE_RECURSE ${folder})
  file(WRITE ${folder}/settings.cmake "${settings}")
  execute_process(COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/try_cuda -B ${folder}
                          -G ${CMAKE_GENERATOR} -C ${folder}/settings.cmake
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE errors)
  set(${result} "" PARENT_SCOPE)
  if(failed)
    # In the output, and not in a file: pip deletes the build folder.
    message(STATUS "Lanewise: ${nvcc} failed on a small program:\n${errors}")
    set(${result} "nvcc could not build a small test program" PARENT_SCOPE)
  endif()
endfunction()
