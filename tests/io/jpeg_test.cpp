#include "io/jpeg.hpp"

#include "folder.hpp"
#include "image_files.hpp"

// It needs <cstdio> first.
#include <jpeglib.h>

namespace lanewise::tests {
namespace {

using namespace std::string_literals;

constexpr int rows = 21, columns = 35;

/// Smooth, so that JPEG keeps it well, and different in each channel.
array gradient(int channels) {
  array pixels(context::cpu(), dtype::u8, io::image_shape(rows, columns, channels));
  for (int index = 0; index < pixels.size(); ++index) {
    const int pixel = index / channels;
    pixels.items<std::uint8_t>()[index] = 3 * (pixel / columns) + 2 * (pixel % columns) + 40 * (index % channels);
  }
  return pixels;
}

int worst_difference(const array& first, const array& second) {
  if (first.extents() != second.extents()) return 256;
  int worst = 0;
  for (int index = 0; index < first.size(); ++index)
    worst = std::max(worst, std::abs(first.items<std::uint8_t>()[index] - second.items<std::uint8_t>()[index]));
  return worst;
}

/// A gradient as other programs save it.
std::string saved(int channels, void (*adjust)(j_compress_ptr) = nullptr) {
  jpeg_compress_struct state{};
  jpeg_error_mgr errors{};
  state.err = jpeg_std_error(&errors);
  jpeg_create_compress(&state);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&state, &bytes, &size);
  state.image_height = rows;
  state.image_width = columns;
  state.input_components = channels;
  state.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
  jpeg_set_defaults(&state);
  jpeg_set_quality(&state, 95, TRUE);
  if (adjust != nullptr) adjust(&state);
  jpeg_start_compress(&state, TRUE);
  array pixels = gradient(channels);
  for (int row = 0; row < rows; ++row) {
    JSAMPROW first = &pixels.items<JSAMPLE>()[row * columns * channels];
    jpeg_write_scanlines(&state, &first, 1);
  }
  jpeg_finish_compress(&state);
  jpeg_destroy_compress(&state);
  std::string file(bytes, bytes + size);
  std::free(bytes);
  return file;
}

/// With bytes of the frame's header changed: 0 is the kind, 3 the bits, 4 the height and 6 the width.
std::string with_frame(std::string jpeg, int offset, const std::string& bytes) {
  return jpeg.replace(jpeg.find("\xFF\xC0") + 1 + offset, bytes.size(), bytes);
}

class jpeg_files : public in_folder {
 protected:
  std::string read(const std::string& bytes) const {
    put("a.jpg", bytes);
    return loaded("a.jpg");
  }
};

TEST_F(jpeg_files, grey_and_colour_are_read_however_they_are_coded) {
  for (const int channels : {1, 3}) {
    const io::image plain = io::decode_jpeg("a", saved(channels));
    EXPECT_LE(worst_difference(plain.pixels, gradient(channels)), 3);
    EXPECT_EQ(read(saved(channels, jpeg_simple_progression)), spelled(plain.pixels));
    EXPECT_EQ(read(saved(channels, [](j_compress_ptr state) { state->restart_interval = 1; })), spelled(plain.pixels));
  }
  EXPECT_EQ(io::decode_jpeg("a", saved(3, jpeg_simple_progression)).stored_as, "8-bit YCbCr, progressive");
  const io::image as_rgb = io::decode_jpeg("a", saved(3, [](j_compress_ptr to) { jpeg_set_colorspace(to, JCS_RGB); }));
  EXPECT_EQ(as_rgb.stored_as, "8-bit RGB");
  EXPECT_LE(worst_difference(as_rgb.pixels, gradient(3)), 3);
}

TEST_F(jpeg_files, quality_trades_size_for_error_and_the_profile_is_kept) {
  for (const int channels : {1, 3}) {
    const std::string fine = io::encode_jpeg(gradient(channels), 100), coarse = io::encode_jpeg(gradient(channels), 5);
    EXPECT_LT(coarse.size(), fine.size());
    EXPECT_LE(worst_difference(io::decode_jpeg("a", fine).pixels, gradient(channels)), 2);
    EXPECT_GT(worst_difference(io::decode_jpeg("a", coarse).pixels, gradient(channels)), 8);
  }
  const std::string profile = profile_for("RGB ") + std::string(70'000, 'x');  // More than one segment holds.
  EXPECT_EQ(io::decode_jpeg("a", io::encode_jpeg(gradient(3), 90, profile)).colour.profile, profile);
}

TEST_F(jpeg_files, a_phones_photograph_is_turned_upright) {
  // Phones add XMP data, and a video or a depth map after the end.
  const std::string with_exif = with_segment(saved(3), '\xE1', "Exif\0\0"s + exif_with(6));
  const io::loaded_array photo = io::read_array(put("a.jpg", with_segment(with_exif, '\xE1', "xmp") + "a video"));
  ASSERT_EQ(photo.items.extents(), (shape{columns, rows, 3}));
  const array stored = io::decode_jpeg("a", saved(3)).pixels;
  EXPECT_EQ(photo.items.bytes()[2], stored.bytes()[(rows - 1) * columns * 3 + 2]);
  EXPECT_TRUE(has(photo.notes.at(0), "turned 90 degrees clockwise, as its EXIF orientation asks"));
}

TEST_F(jpeg_files, zeros_before_the_end_are_padding_and_other_bytes_are_damage) {
  const std::string whole = saved(3);
  const auto padded = [&](char byte) { return std::string(whole).insert(whole.size() - 2, 40, byte); };
  EXPECT_EQ(read(padded('\0')), read(whole));
  EXPECT_NE(read(padded('x')).find("damaged"), std::string::npos);
}

TEST_F(jpeg_files, every_truncation_is_refused) {
  for (const std::string& whole : {saved(3), saved(3, jpeg_simple_progression)}) {
    for (std::size_t length = 3; length < whole.size(); ++length)
      ASSERT_TRUE(has(read(whole.substr(0, length)), "a.jpg: is truncated")) << length;
  }
}

TEST_F(jpeg_files, lost_pixels_are_refused_and_padding_in_the_header_is_not) {
  const std::string whole = saved(3);
  EXPECT_TRUE(has(read(std::string(whole).erase(whole.size() - 60, 58)), "is a damaged JPEG"));
  EXPECT_TRUE(has(read(with_frame(whole, 4, big_endian(8, 2))), "is a damaged JPEG"));
  EXPECT_EQ(read(std::string(whole).insert(whole.find("\xFF\xDB"), "\0\0\0"s)), read(whole));
}

TEST_F(jpeg_files, what_cannot_be_read_is_refused_with_the_cause) {
  EXPECT_TRUE(has(read(saved(4)), "is a CMYK JPEG"));
  EXPECT_TRUE(has(read(with_frame(saved(1), 0, "\xC5")), "lossless or hierarchical"));
  EXPECT_TRUE(has(read(with_frame(saved(1), 3, "\x0C")), "is a JPEG of 12 bits"));
  const auto sized = [&](int side) { return read(with_frame(saved(1), 4, big_endian(side * 0x10001U))); };
  EXPECT_TRUE(has(sized(65535), "65535 wide and 65535 high, and the limit for a JPEG is 65500"));
  EXPECT_TRUE(has(sized(65500), "4290250000 pixels, and the limit is 268435456"));
  EXPECT_TRUE(has(sized(16000), "16000 wide and 16000 high, which takes at least 500000 bytes"));

  std::string endless = saved(1, [](j_compress_ptr state) {
    static constexpr jpeg_scan_info scans[] = {{1, {0}, 0, 0, 0, 0}, {1, {0}, 1, 63, 0, 0}};
    state->scan_info = scans;
    state->num_scans = 2;
  });
  const std::size_t last = endless.rfind("\xFF\xDA");
  const std::string scan = endless.substr(last, endless.size() - 2 - last);
  for (int copy = 0; copy < 500; ++copy) endless.insert(last, scan);
  EXPECT_TRUE(has(read(endless), "has more than 500 scans"));
}

}  // namespace
}  // namespace lanewise::tests
