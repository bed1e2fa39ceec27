find_package(fmt REQUIRED)
find_package(GIF 5.1 REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)

add_library(lanewise_io STATIC arrays.cpp input_file.cpp npy.cpp numbers.cpp output_file.cpp text.cpp text_layout.cpp
                               text_rows.cpp weights_text.cpp words.cpp
                               gif.cpp image.cpp image_output.cpp jpeg.cpp orientation.cpp png.cpp)
target_link_libraries(lanewise_io PUBLIC lanewise_internal fmt::fmt PRIVATE GIF::GIF JPEG::JPEG PNG::PNG ZLIB::ZLIB)
