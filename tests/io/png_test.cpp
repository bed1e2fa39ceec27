#include "io/png.hpp"

#include "folder.hpp"
#include "image_files.hpp"

namespace lanewise::tests {
namespace {

using namespace std::string_literals;

class png_files : public in_folder {
 protected:
  std::string read(const std::string& bytes, const std::string& name = "a.png") const {
    put(name, bytes);
    return loaded(name);
  }
};

std::vector<int> varied(int count, int bits) {
  std::vector<int> samples(count);
  for (int index = 0; index < count; ++index) samples[index] = (index * 40503U + 977) % 65521 % (1 << bits);
  return samples;
}

std::string spelled_as(int bits, const shape& extents, const std::vector<int>& samples, int scale = 1) {
  std::string text = fmt::format("{} {}:", bits == 16 ? "u16" : "u8", io::shape_text(extents));
  for (const int sample : samples) text += ' ' + std::to_string(sample * scale);
  return text;
}

TEST_F(png_files, every_depth_and_colour_type_is_read_exactly_and_written_back) {
  for (const auto& [colours, channels] : {std::pair{grey, 1}, {grey_alpha, 2}, {rgb, 3}, {rgba, 4}}) {
    for (const int bits : {1, 2, 4, 8, 16}) {
      if (bits < 8 && colours != grey) continue;
      for (const auto& [width, height] : {std::pair{1U, 1U}, {3U, 2U}, {13U, 11U}}) {
        const std::vector<int> samples = varied(width * height * channels, bits);
        const std::string expected =
            spelled_as(bits, io::image_shape(height, width, channels), samples, bits < 8 ? 255 / ((1 << bits) - 1) : 1);
        for (const bool interlaced : {false, true})
          EXPECT_EQ(read(png_file{width, height, colours, samples, bits, "", interlaced}.bytes()), expected);
        EXPECT_EQ(read(io::encode_png(io::read_array(path("a.png")).items)), expected);
      }
    }
  }
}

TEST_F(png_files, a_palette_becomes_colours_and_transparency_becomes_alpha) {
  const std::string colours = png_chunk("PLTE", "\1\2\3\4\5\6");
  for (const int bits : {1, 2, 4, 8}) {
    EXPECT_EQ(read(png_file{2, 1, palette, {1, 0}, bits, colours}.bytes()), "u8 (1, 2, 3): 4 5 6 1 2 3");
    EXPECT_EQ(read(png_file{2, 1, palette, {1, 0}, bits, colours + png_chunk("tRNS", "\7")}.bytes()),
              "u8 (1, 2, 4): 4 5 6 255 1 2 3 7");
  }
  EXPECT_EQ(read(png_file{2, 1, grey, {258, 3}, 16, png_chunk("tRNS", "\1\2")}.bytes()),
            "u16 (1, 2, 2): 258 0 3 65535");
  EXPECT_EQ(read(png_file{2, 1, rgb, {1, 2, 3, 1, 2, 4}, 8, png_chunk("tRNS", "\0\1\0\2\0\3"s)}.bytes()),
            "u8 (1, 2, 4): 1 2 3 0 1 2 4 255");
}

TEST_F(png_files, gamma_and_profiles_change_no_value_and_are_written_back) {
  const std::string tags = png_chunk("gAMA", big_endian(100000)) + profile_chunk("RGB ") + png_chunk("tEXt", "a\0b"s);
  io::image picture = io::decode_png("a", png_file{1, 1, rgb, {10, 100, 200}, 8, tags}.bytes());
  for (int trip = 0; trip < 2; ++trip) {
    EXPECT_EQ(spelled(picture.pixels), "u8 (1, 1, 3): 10 100 200");
    EXPECT_EQ(picture.colour.profile, profile_for("RGB "));
    ASSERT_EQ(picture.colour.png_chunks.size(), 1);
    EXPECT_EQ(picture.colour.png_chunks[0].name + picture.colour.png_chunks[0].data, "gAMA" + big_endian(100000));
    picture = io::decode_png("a", io::encode_png(picture.pixels, picture.colour));
  }
  EXPECT_EQ(io::decode_png("a", io::encode_png(picture.pixels, {.profile = "no profile"})).colour.profile, "");
}

TEST_F(png_files, every_exif_orientation_is_made_upright) {
  const char* const expected[] = {"(2, 3): 1 2 3 4 5 6", "(2, 3): 1 2 3 4 5 6", "(2, 3): 3 2 1 6 5 4",
                                  "(2, 3): 6 5 4 3 2 1", "(2, 3): 4 5 6 1 2 3", "(3, 2): 1 4 2 5 3 6",
                                  "(3, 2): 4 1 5 2 6 3", "(3, 2): 6 3 5 2 4 1", "(3, 2): 3 6 2 5 1 4",
                                  "(2, 3): 1 2 3 4 5 6"};
  const auto with_exif = [&](const std::string& exif) {
    return read(png_file{3, 2, grey, {1, 2, 3, 4, 5, 6}, 16, png_chunk("eXIf", exif)}.bytes());
  };
  for (int orientation = 0; orientation <= 9; ++orientation) {
    for (const bool big : {false, true})
      EXPECT_EQ(with_exif(exif_with(orientation, big)), "u16 "s + expected[orientation]) << orientation;
  }
  for (std::size_t length = 1; length < 32; ++length)
    EXPECT_EQ(with_exif(exif_with(6).substr(0, length)), "u16 "s + expected[1]) << length;
  EXPECT_EQ(read(png_file{2, 1, rgb, {1, 2, 3, 4, 5, 6}, 8, png_chunk("eXIf", exif_with(8))}.bytes()),
            "u8 (2, 1, 3): 4 5 6 1 2 3");
}

TEST_F(png_files, scaled_values_and_animations_get_notes) {
  const png_file file{1, 1, grey, {1}, 2, png_chunk("acTL", big_endian(2) + big_endian(0))};
  const std::vector<std::string> notes = io::read_array(put("a.png", file.bytes())).notes;
  ASSERT_EQ(notes.size(), 2);
  EXPECT_TRUE(has(notes[0], "a.png: it is an animation"));
  EXPECT_TRUE(has(notes[1], "2-bit values are scaled to 0..255"));
}

TEST_F(png_files, every_truncation_and_every_changed_byte_is_refused) {
  const std::string whole = png_file{5, 4, grey, varied(20, 8), 8, png_chunk("tRNS", "\0\1"s)}.bytes();
  for (std::size_t index = 4; index < whole.size(); ++index) {
    EXPECT_TRUE(has(read(whole.substr(0, index)), "a.png: is truncated")) << index;
    std::string changed = whole;
    changed[index] ^= 0x10;
    EXPECT_TRUE(has(read(changed), "a.png: is ")) << index;
  }
  EXPECT_TRUE(has(read(std::string(whole).erase(4, 1)), "ASCII conversion"));
  EXPECT_TRUE(has(read(png_file{5, 4, grey, {}}.bytes()), "is a damaged PNG: Not enough image data"));
  EXPECT_EQ(read(whole + "what follows the end"), read(whole));
}

TEST_F(png_files, sizes_past_the_limit_or_the_file_are_refused_before_any_allocation) {
  const auto refusal = [&](const png_file& file) -> std::string {
    try {
      io::decode_png("a.png", file.bytes(), [](dtype, const shape&) { ADD_FAILURE() << "it was admitted"; });
    } catch (const std::runtime_error& failure) {
      return failure.what();
    }
    return "";
  };
  EXPECT_TRUE(has(refusal({16385, 16384, grey, {}}),
                  "16385 wide and 16384 high, which is 268451840 pixels, and the limit is 268435456"));
  EXPECT_TRUE(has(refusal({INT32_MAX, INT32_MAX, rgba, {}, 16}), "is too large"));
  EXPECT_TRUE(has(refusal({16384, 16384, rgba, {}, 16}), "takes at least 2080895 bytes, but it has 65"));
}

TEST_F(png_files, a_blank_or_very_long_image_is_within_the_limits) {
  array blank(context::cpu(), dtype::u8, {2, 1'500'000});
  std::ranges::fill(blank.bytes(), std::byte{});
  EXPECT_EQ(io::decode_png("a", io::encode_png(blank)).pixels.extents(), blank.extents());
  EXPECT_EQ(io::decode_png("a", png_file{1000, 1000, grey, std::vector<int>(1'000'000), 1}.bytes()).pixels.size(), 1e6);
}

TEST_F(png_files, the_content_decides_the_format) {
  for (const char* name : {"a.jpg", "a.npy", "a.txt", "a"})
    EXPECT_EQ(read(png_file{1, 1, grey, {7}}.bytes(), name), "u8 (1, 1): 7");
  const std::pair<std::string, const char*> others[] = {
      {"GIF89a\1\0"s, "a GIF"},           {"II*\0\10\0\0\0"s, "a TIFF"},      {"MM\0*\0\0\0\10"s, "a TIFF"},
      {"RIFF\1\2\3\4WEBPVP8 ", "a WebP"}, {"BM\1\2\3\0\0\0\0\0"s, "a BMP"},   {"\0\0\0\30ftypheic"s, "a HEIC"},
      {"\0\0\0\30ftypavif"s, "an AVIF"},  {"\0\0\0\14JXL \r\n"s, "a JPEG XL"}};
  for (const auto& [start, format] : others)
    EXPECT_TRUE(has(read(start), fmt::format("is {} image, which cannot be read; convert it", format)));
  EXPECT_TRUE(has(read("P2\n2 1\n255\n3 4\n", "a.pgm"), "is a Netpbm image"));
  EXPECT_TRUE(has(read("<html>404</html>"), "is named as an image, but does not start as"));
  EXPECT_TRUE(has(read(""), "a.png: is empty"));
  EXPECT_EQ(read("BMI,P2\n1,2\n3,4\n", "a.csv"), "i64 (2, 2): 1 2 3 4");
}

}  // namespace
}  // namespace lanewise::tests
