# Each vendor's library is a module, lib/lanewise/lanewise_<vendor>.so, that 'lanewise bench' loads if it is there.
function(lanewise_baseline vendor)
  add_library(lanewise_${vendor} MODULE ${ARGN})
  set_target_properties(lanewise_${vendor} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanewise)
  target_include_directories(lanewise_${vendor} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  add_dependencies(lanewise_baselines lanewise_${vendor})
endfunction()

if(LANEWISE_HAS_CUDA)
  lanewise_baseline(cub cub.cu cub_select.cu cub_sort.cu cub_merge.cu)
endif()

find_package(TBB CONFIG QUIET)
if(TBB_FOUND)
  lanewise_baseline(tbb tbb.cpp)
  target_link_libraries(lanewise_tbb PRIVATE TBB::tbb)
  target_compile_options(lanewise_tbb PRIVATE -fopenmp-simd)
endif()
