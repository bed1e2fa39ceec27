#include "io/image.hpp"

#include <algorithm>

#include "io/jpeg.hpp"
#include "io/npy.hpp"
#include "io/orientation.hpp"
#include "io/png.hpp"
#include "io/words.hpp"

namespace lanewise::io {
namespace {

using namespace std::string_view_literals;

/// In a pattern, '?' is any byte. Each is long enough that no table of numbers starts so.
constexpr struct {
  std::string_view pattern, name;
} other_formats[] = {{"GIF87a", "a GIF"},
                     {"GIF89a", "a GIF"},
                     {"II*\0"sv, "a TIFF"},
                     {"MM\0*"sv, "a TIFF"},
                     {"II+\0"sv, "a TIFF"},
                     {"MM\0+"sv, "a TIFF"},
                     {"RIFF????WEBP", "a WebP"},
                     {"BM????\0\0\0\0"sv, "a BMP"},
                     {"????ftyphei", "a HEIC"},
                     {"????ftypmif1", "a HEIF"},
                     {"????ftypavi", "an AVIF"},
                     {"\xFF\x0A", "a JPEG XL"},
                     {"\0\0\0\x0CJXL "sv, "a JPEG XL"},
                     {"\0\0\0\x0CjP  "sv, "a JPEG 2000"},
                     {"8BPS\0"sv, "a Photoshop"},
                     {"v/1\x01", "an OpenEXR"}};

bool starts_as(std::string_view start, std::string_view pattern) {
  return std::ranges::equal(pattern, start.substr(0, pattern.size()),
                            [](char wanted, char found) { return wanted == '?' || wanted == found; });
}

[[noreturn]] void refuse_format(const input_file& file, std::string_view format) {
  refuse(file.name(), "is {} image, which cannot be read; convert it to PNG or JPEG", format);
}

}  // namespace

bool is_image(const input_file& file) {
  const std::string_view start = file.start();
  if (start.starts_with(png_magic) || start.starts_with(jpeg_magic)) return true;
  for (const auto& [pattern, name] : other_formats) {
    if (starts_as(start, pattern)) refuse_format(file, name);
  }
  const std::string extension = extension_of(file.name());
  // These start with "P1" to "P6", as the header of a table may.
  if (extension == ".pbm" || extension == ".pgm" || extension == ".ppm") refuse_format(file, "a Netpbm");
  if ((extension == ".png" || extension == ".jpg" || extension == ".jpeg") && !start.starts_with(npy_magic)) {
    refuse(file.name(), "{}; copy or save the image again",
           start.empty() ? "is empty" : "is named as an image, but does not start as a PNG or a JPEG does");
  }
  return false;
}

image read_image(input_file& file, const admission& admit) {
  const auto decode = file.start().starts_with(png_magic) ? decode_png : decode_jpeg;
  image picture = decode(file.name(), file.read_rest(), admit);
  if (picture.orientation != 1) {
    picture.pixels = upright(picture.pixels, picture.orientation);
    picture.notes.push_back(
        fmt::format("it is {}, as its EXIF orientation asks", name_of_orientation(picture.orientation)));
  }
  return picture;
}

shape image_shape(std::int64_t rows, std::int64_t columns, int channels) {
  return channels == 1 ? shape{rows, columns} : shape{rows, columns, channels};
}

std::string_view name_of_channels(int channels) {
  constexpr std::string_view names[] = {"grey", "grey and alpha", "RGB", "RGBA"};
  return names[channels - 1];
}

void check_claim(std::string_view name, const shape& extents, std::size_t file_bytes, std::size_t least_bytes) {
  const std::string size = fmt::format("{} wide and {} high", extents[1], extents[0]);
  if (extents[0] * extents[1] > max_pixels) {
    refuse(name,
           "is too large: it is {}, which is {} pixels, and the limit is {} (16384 x 16384); cut it into parts, or "
           "save it as .npy",
           size, extents[0] * extents[1], max_pixels);
  }
  if (file_bytes < least_bytes) {
    refuse(name,
           "is truncated or damaged: its header says {}, which takes at least {} bytes, but it has {}; copy or save "
           "it again",
           size, least_bytes, file_bytes);
  }
}

}  // namespace lanewise::io
