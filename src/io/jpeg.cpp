#include "io/jpeg.hpp"

#include <lanewise/error.hpp>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>

// It needs <cstdio> first.
#include <jpeglib.h>
// And this needs that.
#include <jerror.h>

#include "io/orientation.hpp"
#include "io/words.hpp"

namespace lanewise::io {
namespace {

static_assert(max_jpeg_side == JPEG_MAX_DIMENSION);

/// Encoders write about ten. Each is a pass over the whole image, and may take only a few bytes of the file.
constexpr int max_scans = 500;

/// libjpeg's state for reading or writing one file.
template <class State>
class codec {
 public:
  codec() {
    state.err = jpeg_std_error(&errors);
    state.client_data = this;
    errors.error_exit = fail;
    errors.emit_message = hear;
  }
  codec(const codec&) = delete;
  codec& operator=(const codec&) = delete;
  ~codec() {
    jpeg_destroy(common());
    std::free(allocated);
  }

  /// False if libjpeg failed. It then jumps out of `steps`, so they must hold nothing with a destructor.
  template <class Steps>
  bool attempt(const Steps& steps) {
    if (setjmp(jump_) != 0) return false;
    steps();
    return true;
  }

  std::string problem() {
    char text[JMSG_LENGTH_MAX];
    errors.format_message(common(), text);
    return text;
  }

  State state{};
  jpeg_error_mgr errors{};
  unsigned char* allocated = nullptr;  ///< What libjpeg got from malloc for its caller.
  bool in_pixels = false;

 private:
  j_common_ptr common() { return reinterpret_cast<j_common_ptr>(&state); }

  static void fail(j_common_ptr failed) { std::longjmp(static_cast<codec*>(failed->client_data)->jump_, 1); }

  /// A level below 0 is a warning. All but a few mean that pixels are lost.
  static void hear(j_common_ptr source, int level) {
    const int code = source->err->msg_code;
    const bool padded_header = code == JWRN_EXTRANEOUS_DATA && !static_cast<codec*>(source->client_data)->in_pixels;
    const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL || code == JWRN_BOGUS_ICC;
    if (level < 0 && !harmless && !padded_header && !has_padded_end(source)) fail(source);
  }

  /// Some cameras put zeros before the end marker. Other bytes that are left over mean that the decoder lost its place.
  static bool has_padded_end(j_common_ptr source) {
    const jpeg_error_mgr& warning = *source->err;
    if (warning.msg_code != JWRN_EXTRANEOUS_DATA || warning.msg_parm.i[1] != JPEG_EOI) return false;
    const JOCTET* const marker = reinterpret_cast<j_decompress_ptr>(source)->src->next_input_byte;
    return std::all_of(marker - warning.msg_parm.i[0], marker, [](JOCTET byte) { return byte == 0; });
  }

  std::jmp_buf jump_{};
};

using reading = codec<jpeg_decompress_struct>;

void limit_scans(j_common_ptr source) {
  if (reinterpret_cast<j_decompress_ptr>(source)->input_scan_number > max_scans) source->err->error_exit(source);
}

[[noreturn]] void refuse_jpeg(std::string_view name, std::size_t bytes, reading& reader) {
  if (reader.state.input_scan_number > max_scans)
    refuse(name, "has more than {} scans, which is the limit; save it again as a baseline JPEG", max_scans);
  switch (reader.errors.msg_code) {
    case JWRN_JPEG_EOF: refuse(name, "is truncated: the JPEG breaks off after {} bytes; copy or save it again", bytes);
    case JERR_IMAGE_TOO_BIG:
      refuse(name, "is too large: it is {} wide and {} high, and the limit for a JPEG is {} each way",
             reader.state.image_width, reader.state.image_height, max_jpeg_side);
    case JERR_BAD_PRECISION:
      refuse(name, "is a JPEG of {} bits, and only 8 are read; convert it to PNG", reader.state.data_precision);
    case JERR_SOF_UNSUPPORTED:
      refuse(name, "is a lossless or hierarchical JPEG, which cannot be read; convert it to PNG");
    case JERR_OUT_OF_MEMORY: throw std::bad_alloc();
    default: refuse(name, "is a damaged JPEG: {}; copy or save it again", reader.problem());
  }
}

/// A Huffman code takes at least a bit, and each block of 8 x 8 values has one. Arithmetic coding has no such bound.
std::size_t least_bytes(const jpeg_decompress_struct& state) {
  std::size_t blocks = 0;
  for (const jpeg_component_info& component : std::span(state.comp_info, state.num_components))
    blocks += std::size_t{component.width_in_blocks} * component.height_in_blocks;
  return state.arith_code ? 0 : blocks / 8;
}

int orientation_of(const jpeg_decompress_struct& state) {
  constexpr std::string_view title("Exif\0\0", 6);
  for (jpeg_saved_marker_ptr marker = state.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(title)) return exif_orientation(data.substr(title.size()));
  }
  return 1;
}

}  // namespace

image decode_jpeg(std::string_view name, std::string_view bytes, const admission& admit) {
  reading reader;
  jpeg_decompress_struct& state = reader.state;
  jpeg_progress_mgr monitor{};
  monitor.progress_monitor = limit_scans;
  unsigned profile_bytes = 0;
  const auto run = [&](const auto& steps) {
    if (!reader.attempt(steps)) refuse_jpeg(name, bytes.size(), reader);
  };
  run([&] {
    jpeg_create_decompress(&state);
    state.progress = &monitor;
    jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    for (const int exif_or_profile : {JPEG_APP0 + 1, JPEG_APP0 + 2}) jpeg_save_markers(&state, exif_or_profile, 0xFFFF);
    jpeg_read_header(&state, TRUE);
    jpeg_read_icc_profile(&state, &reader.allocated, &profile_bytes);
  });

  const int channels = state.num_components;
  if (channels == 4)
    refuse(name, "is a CMYK JPEG, whose colours depend on a printer's profile; convert it to RGB in an image editor");
  if (channels != 1 && channels != 3) refuse(name, "is a JPEG of {} channels; save it as grey or RGB", channels);
  const shape extents = image_shape(state.image_height, state.image_width, channels);
  check_claim(name, extents, bytes.size(), least_bytes(state));
  if (admit) admit(dtype::u8, extents);

  image picture{array(context::cpu(), dtype::u8, extents), "jpeg",
                fmt::format("8-bit {}{}", state.jpeg_color_space == JCS_YCbCr ? "YCbCr" : name_of_channels(channels),
                            state.progressive_mode ? ", progressive" : "")};
  picture.colour.profile.assign(reader.allocated, reader.allocated + profile_bytes);
  picture.orientation = orientation_of(state);
  reader.in_pixels = true;
  run([&] {
    jpeg_start_decompress(&state);
    while (state.output_scanline < state.output_height) {
      JSAMPROW row = &picture.pixels.items<JSAMPLE>()[state.output_scanline * extents[1] * channels];
      jpeg_read_scanlines(&state, &row, 1);
    }
    jpeg_finish_decompress(&state);
  });
  return picture;
}

std::string encode_jpeg(const array& pixels, int quality, std::string_view profile) {
  const shape& extents = pixels.extents();
  const int channels = channels_of(extents);
  codec<jpeg_compress_struct> writer;
  jpeg_compress_struct& state = writer.state;
  // Until it has finished, libjpeg may free this and not say so.
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const bool written = writer.attempt([&] {
    jpeg_create_compress(&state);
    jpeg_mem_dest(&state, &bytes, &size);
    state.image_height = extents[0];
    state.image_width = extents[1];
    state.input_components = channels;
    state.in_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&state);
    jpeg_set_quality(&state, quality, TRUE);
    // At a high quality, halving the colours' resolution would be most of the loss.
    if (quality >= 90) state.comp_info[0].h_samp_factor = state.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&state, TRUE);
    if (!profile.empty())
      jpeg_write_icc_profile(&state, reinterpret_cast<const JOCTET*>(profile.data()), profile.size());
    while (state.next_scanline < state.image_height) {
      auto* row = const_cast<JSAMPROW>(&pixels.items<JSAMPLE>()[state.next_scanline * extents[1] * channels]);
      jpeg_write_scanlines(&state, &row, 1);
    }
    jpeg_finish_compress(&state);
  });
  if (!written) throw error("the JPEG cannot be made: " + writer.problem());
  writer.allocated = bytes;
  return {bytes, bytes + size};
}

}  // namespace lanewise::io
