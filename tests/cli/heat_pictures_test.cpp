// What `lanewise heat` draws, decoded from its files.
#include <gif_lib.h>

#include <algorithm>
#include <cmath>

#include "plot/canvas.hpp"
#include "plot/colour_scale.hpp"
#include "shell.hpp"

namespace lanewise::tests {
namespace {

// Where field_picture.cpp puts things.
constexpr int left = 16;
constexpr int caption_top = 16;
constexpr int top = 46;

class animation {
 public:
  explicit animation(const std::string& path) : gif_(DGifOpenFileName(path.c_str(), nullptr)) {
    if (gif_ == nullptr || DGifSlurp(gif_) != GIF_OK) throw std::runtime_error(path + " is no GIF");
  }
  animation(const animation&) = delete;
  animation& operator=(const animation&) = delete;
  ~animation() { DGifCloseFile(gif_, nullptr); }

  const GifFileType* operator->() const { return gif_; }
  int at(int frame, int x, int y) const { return gif_->SavedImages[frame].RasterBits[y * gif_->SWidth + x]; }

  /// Whether just that text stands there, with a space after it.
  bool reads(int frame, int x, int y, const std::string& text) const {
    const int width = static_cast<int>(text.size() + 1) * plot::letter_width;
    plot::canvas wanted(width, plot::letter_height + 2);
    wanted.write(0, 0, text);
    const array pixels = std::move(wanted).take();
    for (int index = 0; index < pixels.size(); ++index) {
      if (at(frame, x + index % width, y + index / width) != pixels.items<std::uint8_t>()[index]) return false;
    }
    return std::ranges::count(pixels.items<std::uint8_t>(), plot::ink) > 0;
  }

 private:
  GifFileType* gif_;
};

using heat_pictures = in_shell;

TEST_F(heat_pictures, frames_show_their_time_and_the_decay_on_one_labelled_scale) {
  output_of("heat --initial sine --size 33x33 --duration 100 --frames 5 -o heat.gif");
  const animation gif(path("heat.gif"));
  ASSERT_EQ(gif->ImageCount, 5);
  EXPECT_TRUE(has(contents("heat.gif"), "NETSCAPE2.0"));
  constexpr int bar = left + 512 + 16;
  for (int frame = 0; frame < 5; ++frame) {
    EXPECT_TRUE(gif.reads(frame, left, caption_top, fmt::format("t = {}", 25 * frame))) << frame;
    EXPECT_NEAR(gif.at(frame, left + 256, top + 256), 253 * std::exp(-2 * 9.8696 * 25 * frame / 1024), 1);
    EXPECT_EQ(gif.at(frame, left, top), 0);
    for (const auto& [row, label] : {std::pair{0, "1"}, {307, "0.4"}, {511, "0"}}) {
      EXPECT_TRUE(gif.reads(frame, bar + 32, top + row - 7, label)) << label;
      EXPECT_NEAR(gif.at(frame, bar, top + row), 253 * std::stod(label), 0.5);
    }
  }

  output_of("heat --initial sine --size 33x33 --duration 100 -o last.png");
  const array last = io::read_array(path("last.png")).items;
  ASSERT_EQ(last.extents(), shape({gif->SHeight, gif->SWidth, 3}));
  for (std::int64_t pixel = 0; pixel < last.size() / 3; pixel += 7) {
    const GifColorType wanted = gif->SColorMap->Colors[gif->SavedImages[4].RasterBits[pixel]];
    ASSERT_EQ(last.items<plot::colour>()[pixel], plot::colour({wanted.Red, wanted.Green, wanted.Blue})) << pixel;
  }
}

TEST_F(heat_pictures, a_solid_shows_its_three_middle_planes) {
  array cube(context::cpu(), dtype::f32, {4, 4, 4});
  for (int index = 0; index < 64; ++index) cube.items<float>()[index] = static_cast<float>(index);
  put("cube.npy", npy_start("<f4", "(4, 4, 4)").append(reinterpret_cast<const char*>(cube.bytes().data()), 256));
  output_of("heat cube.npy --steps 0 --range 0 253 -o heat.gif");
  const animation gif(path("heat.gif"));
  ASSERT_EQ(gif->ImageCount, 1);
  // Row 1 and column 3 of each.
  const std::pair<const char*, int> planes[] = {{"z = 2", 32 + 4 + 3}, {"y = 2", 16 + 8 + 3}, {"x = 2", 16 + 12 + 2}};
  int corner = left;
  for (const auto& [label, cell] : planes) {
    EXPECT_TRUE(gif.reads(0, corner, top + 256 + 8, label)) << label;
    EXPECT_EQ(gif.at(0, corner + 3 * 64, top + 64), cell) << label;
    corner += 256 + 16;
  }
}

TEST_F(heat_pictures, long_thin_and_level_fields_are_drawn) {
  put("level.txt", "-7 -7 -7\n-7 -7 -7\n-7 -7 -7\n");
  put("vast.txt", "-1.7e308 0 0\n0 0 0\n0 0 1.7e308\n");
  for (const char* input : {"--size 3x70001", "--size 70001x3", "--size 3x2000x3", "level.txt", "vast.txt"}) {
    output_of(fmt::format("heat {} --steps 2 -o heat.gif", input));
    const animation gif(path("heat.gif"));
    EXPECT_EQ(gif->ImageCount, 3) << input;
    EXPECT_LT(std::max(gif->SWidth, gif->SHeight), 1000) << input;
  }
}

TEST(colour_scale, lightness_rises_evenly) {
  // CIE L*, which the palette was not made from.
  const auto lightness = [](const plot::colour& colour) {
    const auto linear = [](double level) {
      return level <= 10 ? level / 3294.6 : std::pow((level + 14.025) / 269.025, 2.4);
    };
    return 116 * std::cbrt(0.2126 * linear(colour[0]) + 0.7152 * linear(colour[1]) + 0.0722 * linear(colour[2])) - 16;
  };
  const auto colours = plot::palette();
  for (int shade = 11; shade < plot::shades; shade += 11)
    EXPECT_NEAR(lightness(colours[shade]) - lightness(colours[shade - 11]), 3.9, 0.6) << shade;
}

TEST(colour_scale, ticks_are_round_and_differ) {
  const auto labels = [](double low, double high) {
    std::string text;
    for (const plot::colour_scale::tick& tick : plot::colour_scale{low, high}.ticks()) text += tick.label + ' ';
    return text;
  };
  EXPECT_EQ(labels(0, 255), "0 50 100 150 200 255 ");
  EXPECT_EQ(labels(-0.3, 0.25), "-0.3 -0.2 -0.1 0 0.1 0.2 0.25 ");
  EXPECT_EQ(labels(293.15, 293.17), "293.15 293.155 293.16 293.165 293.17 ");
}

}  // namespace
}  // namespace lanewise::tests
