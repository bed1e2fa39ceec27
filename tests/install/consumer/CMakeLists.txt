# Uses an installed copy. ENABLE_CUDA is before or after find_package, or unset. REQUEST is added to its arguments.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(ENABLE_CUDA STREQUAL "before")
  enable_language(CUDA)
endif()
find_package(lanewise ${REQUEST} REQUIRED)
find_package(lanewise REQUIRED) # As another dependency might.
if(ENABLE_CUDA STREQUAL "after")
  enable_language(CUDA)
endif()

add_subdirectory(../programs programs)
