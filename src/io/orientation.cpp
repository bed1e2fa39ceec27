#include "io/orientation.hpp"

#include <lanewise/transpose.hpp>

#include "io/image.hpp"

namespace lanewise::io {
namespace {

/// The stored rows and columns are reversed first, and then swapped.
constexpr struct {
  bool reverses_rows, reverses_columns, swaps;
  std::string_view name;
} orientations[] = {{false, false, false, "upright"},
                    {false, true, false, "mirrored left to right"},
                    {true, true, false, "turned 180 degrees"},
                    {true, false, false, "mirrored top to bottom"},
                    {false, false, true, "mirrored and turned 90 degrees anticlockwise"},
                    {true, false, true, "turned 90 degrees clockwise"},
                    {true, true, true, "mirrored and turned 90 degrees clockwise"},
                    {false, true, true, "turned 90 degrees anticlockwise"}};

}  // namespace

int exif_orientation(std::string_view exif) {
  const bool big_endian = exif.starts_with("MM");
  const auto number = [&](std::size_t first, std::size_t bytes) {
    std::size_t value = 0;
    if (first + bytes > exif.size()) return value;
    for (std::size_t index = 0; index < bytes; ++index)
      value = value << 8 | static_cast<unsigned char>(exif[first + (big_endian ? index : bytes - 1 - index)]);
    return value;
  };
  // The first directory is a count, and then entries of a tag, a type, a length and a value.
  constexpr std::size_t orientation_tag = 0x0112, entry_bytes = 12, long_type = 4;
  const std::size_t directory = number(4, 4);
  for (std::size_t index = 0; index < number(directory, 2); ++index) {
    const std::size_t entry = directory + 2 + index * entry_bytes;
    if (number(entry, 2) != orientation_tag) continue;
    const std::size_t value = number(entry + 8, number(entry + 2, 2) == long_type ? 4 : 2);
    return value >= 1 && value <= 8 ? static_cast<int>(value) : 1;
  }
  return 1;
}

std::string_view name_of_orientation(int orientation) { return orientations[orientation - 1].name; }

array upright(const array& pixels, int orientation) {
  const auto& turn = orientations[orientation - 1];
  const int channels = channels_of(pixels.extents());
  shape extents{pixels.extents()[0], pixels.extents()[1], channels};
  shape strides{extents[1] * channels, channels, 1};
  const std::byte* first = pixels.bytes().data();
  for (const int axis : {0, 1}) {
    if (!(axis == 0 ? turn.reverses_rows : turn.reverses_columns)) continue;
    first += (extents[axis] - 1) * strides[axis] * size_of(pixels.type());
    strides[axis] = -strides[axis];
  }
  // A transpose does the copying, so where no swap is wanted it gets a view that is swapped already.
  if (!turn.swaps) {
    std::swap(extents[0], extents[1]);
    std::swap(strides[0], strides[1]);
  }
  array result(pixels.owner(), pixels.type(), image_shape(extents[1], extents[0], channels));
  transpose(pixels.owner(), {first, pixels.type(), extents, strides},
            {result.bytes().data(), result.type(), shape{extents[1], extents[0], channels}}, {.channels = true});
  return result;
}

}  // namespace lanewise::io
