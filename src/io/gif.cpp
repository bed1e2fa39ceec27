#include "io/gif.hpp"

#include <gif_lib.h>

#include <memory>
#include <string>

#include "io/words.hpp"

namespace lanewise::io {
namespace {

// In hundredths of a second.
constexpr int usual_delay = 8;
constexpr int resting_delay = 80;

/// giflib is C, so no exception may pass through it. Its bytes wait in a string, to be written between its calls.
int hold_bytes(GifFileType* gif, const GifByteType* bytes, int count) noexcept try {
  static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), count);
  return count;
} catch (const std::bad_alloc&) {
  return 0;
}

struct closer {
  void operator()(GifFileType* gif) const { EGifCloseFile(gif, nullptr); }
};

}  // namespace

void write_gif(output_file& file, const gif_palette& palette, int frames, const std::function<array(int)>& draw,
               progress* meter) {
  std::string held;
  std::unique_ptr<GifFileType, closer> gif(EGifOpen(&held, hold_bytes, nullptr));
  if (!gif) throw std::bad_alloc();
  const auto check = [&](int status) {
    if (status != GIF_OK) refuse(file.path(), "cannot be encoded: {}", GifErrorString(gif->Error));
  };
  std::array<GifColorType, 256> colours{};
  for (std::size_t index = 0; index < colours.size(); ++index)
    colours[index] = {palette[index][0], palette[index][1], palette[index][2]};
  const ColorMapObject colour_map{256, 8, false, colours.data()};
  EGifSetGifVersion(gif.get(), true);

  for (int frame = 0; frame < frames; ++frame) {
    array picture = draw(frame);
    const auto height = static_cast<int>(picture.extents()[0]);
    const auto width = static_cast<int>(picture.extents()[1]);
    if (frame == 0) {
      constexpr GifByteType loop_for_ever[] = {1, 0, 0};
      check(EGifPutScreenDesc(gif.get(), width, height, 8, 0, &colour_map));
      check(EGifPutExtensionLeader(gif.get(), APPLICATION_EXT_FUNC_CODE));
      check(EGifPutExtensionBlock(gif.get(), 11, "NETSCAPE2.0"));
      check(EGifPutExtensionBlock(gif.get(), sizeof loop_for_ever, loop_for_ever));
      check(EGifPutExtensionTrailer(gif.get()));
    }
    const int delay = frame == 0 || frame == frames - 1 ? resting_delay : usual_delay;
    const GraphicsControlBlock timing{DISPOSE_DO_NOT, false, delay, NO_TRANSPARENT_COLOR};
    GifByteType packed[4];
    EGifGCBToExtension(&timing, packed);
    check(EGifPutExtension(gif.get(), GRAPHICS_EXT_FUNC_CODE, sizeof packed, packed));
    check(EGifPutImageDesc(gif.get(), 0, 0, width, height, false, nullptr));
    check(EGifPutLine(gif.get(), picture.items<GifPixelType>().data(), width * height));
    file.write(std::exchange(held, {}));
    advance(meter, frame + 1, frames);
  }
  gif.reset();
  file.write(held);
}

}  // namespace lanewise::io
