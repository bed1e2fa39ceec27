add_executable(io_tests narrow_floats_test.cpp npy_test.cpp output_test.cpp text_test.cpp)
target_link_libraries(io_tests PRIVATE lanewise_io GTest::gtest_main)
target_compile_options(io_tests PRIVATE -O0)
add_test(NAME io COMMAND io_tests)
