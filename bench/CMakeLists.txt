find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_custom_target(lanewise_commit
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/commit.cmake
  BYPRODUCTS commit.cpp COMMENT "Noting the commit" VERBATIM)

file(GLOB cases CONFIGURE_DEPENDS cases/*.cpp)
add_library(lanewise_bench STATIC cases.cpp measure.cpp report.cpp results.cpp rivals.cpp timing.cpp workbench.cpp
                                  ${cases} ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
add_dependencies(lanewise_bench lanewise_commit)
target_include_directories(lanewise_bench PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(lanewise_bench PUBLIC lanewise_workloads
                      PRIVATE lanewise_io lanewise_plot fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# Nothing here is in a timed loop, and it compiles in half the time this way.
target_compile_options(lanewise_bench PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
if(LANEWISE_HAS_CUDA)
  target_sources(lanewise_bench PRIVATE cuda_events.cpp)
  target_link_libraries(lanewise_bench PRIVATE CUDA::cudart_static)
else()
  target_sources(lanewise_bench PRIVATE no_cuda_events.cpp)
endif()

add_custom_target(lanewise_baselines)
if(LANEWISE_BASELINES)
  add_subdirectory(baselines)
endif()
