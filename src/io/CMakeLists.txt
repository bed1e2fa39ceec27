find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)

add_library(lanewise_io STATIC arrays.cpp input_file.cpp npy.cpp numbers.cpp output_file.cpp text.cpp text_layout.cpp
                               text_rows.cpp words.cpp)
target_link_libraries(lanewise_io PUBLIC lanewise_internal fmt::fmt PRIVATE ZLIB::ZLIB)
