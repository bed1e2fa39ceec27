# A folder of its own, so that no plain variable of Lanewise's can reach the programs.
include(FetchContent)
FetchContent_Declare(lanewise GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(lanewise)

foreach(name CMAKE_BUILD_TYPE CMAKE_CXX_STANDARD CMAKE_CUDA_STANDARD CMAKE_CXX_FLAGS CMAKE_POSITION_INDEPENDENT_CODE
             CMAKE_RUNTIME_OUTPUT_DIRECTORY CMAKE_LIBRARY_OUTPUT_DIRECTORY CMAKE_INSTALL_LIBDIR CPACK_GENERATOR
             CMAKE_PROJECT_VERSION Boost_USE_STATIC_LIBS)
  if(NOT "${${name}}" STREQUAL "")
    message(FATAL_ERROR "Lanewise set ${name} in its parent, to ${${name}}")
  endif()
endforeach()
