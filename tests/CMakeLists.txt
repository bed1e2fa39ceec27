if(NOT LANEWISE_TESTS)
  return()
endif()
find_package(GTest REQUIRED)

add_executable(workloads_tests workloads/check_test.cpp workloads/generate_test.cpp)
target_link_libraries(workloads_tests PRIVATE lanewise_workloads GTest::gtest_main OpenMP::OpenMP_CXX)
add_test(NAME workloads COMMAND workloads_tests)

foreach(part io cli bench)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
