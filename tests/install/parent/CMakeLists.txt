# Fetches Lanewise from REPOSITORY. ENABLE_CUDA is before or after that, or unset.
cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX)

if(ENABLE_CUDA STREQUAL "before")
  enable_language(CUDA)
endif()
add_subdirectory(dependencies)
if(ENABLE_CUDA STREQUAL "after")
  enable_language(CUDA)
endif()

add_subdirectory(../programs programs)
