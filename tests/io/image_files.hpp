// Image files made byte by byte, so that the readers are not judged by their own writers.
#pragma once

#include <zlib.h>

#include <string>
#include <string_view>
#include <vector>

namespace lanewise::tests {

inline std::string big_endian(std::uint32_t value, int bytes = 4) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
  return text;
}

inline std::string png_chunk(const std::string& name, const std::string& data) {
  const std::string body = name + data;
  return big_endian(data.size()) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

inline std::string deflated(std::string_view data) {
  uLongf size = compressBound(data.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(data.data()), data.size());
  return packed.substr(0, size);
}

enum png_colours : char { grey = 0, rgb = 2, palette = 3, grey_alpha = 4, rgba = 6 };

struct png_file {
  std::uint32_t width, height;
  png_colours colours;
  std::vector<int> samples;  ///< Row by row. With none, the file has a header and no pixels.
  int bits = 8;
  std::string chunks{};  ///< They go before the pixels.
  bool interlaced = false;

  std::string bytes() const {
    struct pass {
      std::uint32_t top, left, down, across;
    };
    const std::vector<pass> adam7{{0, 0, 8, 8}, {0, 4, 8, 8}, {4, 0, 8, 4}, {0, 2, 4, 4},
                                  {2, 0, 4, 2}, {0, 1, 2, 2}, {1, 0, 2, 1}};
    std::string rows;
    for (const pass& each : interlaced ? adam7 : std::vector<pass>{{0, 0, 1, 1}}) {
      if (samples.empty() || each.left >= width) continue;
      for (std::uint32_t row = each.top; row < height; row += each.down)
        rows += '\0' + packed_row(row, each.left, each.across);
    }
    const std::string header =
        big_endian(width) + big_endian(height) + std::string{char(bits), colours, 0, 0, char(interlaced)};
    return "\x89PNG\r\n\x1A\n" + png_chunk("IHDR", header) + chunks + png_chunk("IDAT", deflated(rows)) +
           png_chunk("IEND", "");
  }

  std::string packed_row(std::size_t row, std::size_t first, std::size_t step) const {
    const std::size_t channels = samples.size() / width / height;
    std::string packed;
    int used = 0;
    for (std::size_t column = first; column < width; column += step) {
      for (std::size_t channel = 0; channel < channels; ++channel) {
        for (int bit = bits - 1; bit >= 0; --bit, ++used) {
          if (used % 8 == 0) packed += '\0';
          packed.back() |= (samples[(row * width + column) * channels + channel] >> bit & 1) << (7 - used % 8);
        }
      }
    }
    return packed;
  }
};

/// EXIF data in which another tag comes before the orientation.
inline std::string exif_with(int orientation, bool big = true) {
  const auto number = [&](std::uint32_t value, int bytes) {
    const std::string text = big_endian(value, bytes);
    return big ? text : std::string(text.rbegin(), text.rend());
  };
  const auto entry = [&](int tag, int value) {
    return number(tag, 2) + number(3, 2) + number(1, 4) + number(value, 2) + number(0, 2);
  };
  return (big ? "MM" : "II") + number(42, 2) + number(8, 4) + number(2, 2) + entry(0x0100, 3) +
         entry(0x0112, orientation) + number(0, 4);
}

/// The JPEG with one more segment at its start.
inline std::string with_segment(std::string jpeg, char marker, const std::string& data) {
  return jpeg.insert(2, std::string{'\xFF', marker} + big_endian(data.size() + 2, 2) + data);
}

/// The least ICC profile that libpng accepts, for "RGB " or "GRAY". Its noise keeps the chunk from being too short.
inline std::string profile_for(const std::string& space) {
  std::string profile(400, '\0');
  for (std::size_t index = 132; index < profile.size(); ++index) profile[index] = static_cast<char>(index * index / 7);
  profile.replace(0, 24, big_endian(400) + "none" + big_endian(0x02100000) + "mntr" + space + "XYZ ");
  profile.replace(36, 4, "acsp");
  return profile.replace(68, 12, big_endian(0xF6D6) + big_endian(0x10000) + big_endian(0xD32D));
}

inline std::string profile_chunk(const std::string& space) {
  return png_chunk("iCCP", std::string("test\0\0", 6) + deflated(profile_for(space)));
}

}  // namespace lanewise::tests
