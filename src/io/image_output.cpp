#include "io/image_output.hpp"

#include <algorithm>
#include <limits>

#include "io/jpeg.hpp"
#include "io/png.hpp"
#include "io/words.hpp"
#include "patterns/pixels.hpp"
#include "runtime/narrow.hpp"
#include "runtime/types.hpp"

namespace lanewise::io {
namespace {

/// Eight bits and no alpha, as the picture looks on white. Counts the pixels that let the white through.
template <class T>
array flattened(const array& pixels, std::int64_t& transparent) {
  constexpr std::uint64_t most = std::numeric_limits<T>::max();
  const int channels = channels_of(pixels.extents());
  const int colours = channels < 3 ? 1 : 3;
  array result(context::cpu(), dtype::u8, image_shape(pixels.extents()[0], pixels.extents()[1], colours));
  std::uint8_t* to = result.items<std::uint8_t>().data();
  for (std::int64_t first = 0; first < pixels.size(); first += channels) {
    const T* pixel = &pixels.items<T>()[first];
    const std::uint64_t alpha = channels > colours ? pixel[colours] : most;
    transparent += alpha < most;
    for (int colour = 0; colour < colours; ++colour)
      *to++ = ((pixel[colour] * alpha + most * (most - alpha)) * 255 + most * most / 2) / (most * most);
  }
  return result;
}

std::string jpeg_bytes(const array& pixels, const colour_tags& colour, int quality, std::vector<std::string>& notes) {
  const auto tagged = [&](std::string_view name) {
    return std::ranges::count(colour.png_chunks, name, &colour_tags::chunk::name) > 0;
  };
  // An image with no tags is shown as sRGB, and a profile overrides the others.
  if (!colour.png_chunks.empty() && !tagged("sRGB") && colour.profile.empty())
    notes.emplace_back("JPEG has no place for the input's gamma or primaries, so they are left out; .png keeps them");

  const bool deep = pixels.type() == dtype::u16;
  const bool has_alpha = channels_of(pixels.extents()) % 2 == 0;
  if (!deep && !has_alpha) return encode_jpeg(pixels, quality, colour.profile);
  std::int64_t transparent = 0;
  const array plain = (deep ? flattened<std::uint16_t> : flattened<std::uint8_t>)(pixels, transparent);
  if (deep) notes.emplace_back("JPEG has 8 bits, so 0..65535 is scaled to 0..255; .png keeps all 16");
  if (has_alpha) {
    notes.push_back(transparent == 0 ? "JPEG has no alpha, so it is left out; every pixel was opaque"
                                     : fmt::format("JPEG has no alpha, so white shows through {}; .png keeps it",
                                                   counted(transparent, "pixel")));
  }
  return encode_jpeg(plain, quality, colour.profile);
}

/// A profile's header names the colour space that it is for.
bool profile_suits(std::string_view profile, int channels) {
  return profile.size() >= 20 && profile.substr(16, 4) == (channels < 3 ? "GRAY" : "RGB ");
}

}  // namespace

bool names_jpeg(std::string_view path) { return extension_of(path) == ".jpg" || extension_of(path) == ".jpeg"; }

bool names_image(std::string_view path) { return names_jpeg(path) || extension_of(path) == ".png"; }

void check_image_shape(std::string_view path, const shape& extents) {
  const bool shaped = extents.size() == 2 || (extents.size() == 3 && extents[2] <= 4);
  if (!shaped || std::ranges::min(extents) == 0) {
    refuse(path, "cannot hold shape {}: an image has rows, columns and 1 to 4 channels; write a .npy file",
           shape_text(extents));
  }
  if (names_jpeg(path) && std::max(extents[0], extents[1]) > max_jpeg_side) {
    refuse(path, "cannot hold shape {}: the limit for a JPEG is {} each way; write a .png or .npy file",
           shape_text(extents), max_jpeg_side);
  }
  if (extents[0] * extents[1] > max_pixels) {
    refuse(path, "cannot hold shape {}: the limit for an image is {} pixels (16384 x 16384); write a .npy file",
           shape_text(extents), max_pixels);
  }
}

array to_pixels(const array& items, dtype type, std::int64_t& clipped, double scale) {
  array result(context::cpu(), type, items.extents());
  detail::with_any_type(items.type(), [&]<class T>(T) {
    const auto convert = [&]<class Out>(std::span<Out> out) {
      std::ranges::transform(items.items<T>(), out.begin(), [&](T item) {
        return patterns::to_pixel<Out>(scale * static_cast<double>(item), clipped);
      });
    };
    type == dtype::u8 ? convert(result.items<std::uint8_t>()) : convert(result.items<std::uint16_t>());
  });
  return result;
}

std::vector<std::string> write_image(output_file& file, const array& pixels, colour_tags colour, int quality,
                                     progress* meter) {
  check_image_shape(file.path(), pixels.extents());
  const int channels = channels_of(pixels.extents());
  std::vector<std::string> notes;
  if (!colour.profile.empty() && !profile_suits(colour.profile, channels)) {
    colour.profile.clear();
    notes.push_back(
        fmt::format("the input's colour profile is not for {} pixels, so it is left out", name_of_channels(channels)));
  }
  file.write(names_jpeg(file.path()) ? jpeg_bytes(pixels, colour, quality, notes) : encode_png(pixels, colour, meter));
  return notes;
}

}  // namespace lanewise::io
