#include "cli/pixel_output.hpp"

#include <lanewise/error.hpp>

#include <algorithm>

#include "io/image_output.hpp"
#include "io/words.hpp"
#include "patterns/pixels.hpp"
#include "runtime/types.hpp"

namespace lanewise::cli {
namespace {

bool fits_an_image(dtype type) { return type == dtype::u8 || type == dtype::u16; }

std::string clipping_note(std::int64_t count, dtype type) {
  return fmt::format("warning: {} {} clipped to 0..{}; a .npy file of f32 would keep {}", io::counted(count, "value"),
                     count == 1 ? "was" : "were", type == dtype::u8 ? 255 : 65535, count == 1 ? "it" : "them");
}

}  // namespace

array as_pixels(array items) {
  if (patterns::is_pixel_type(items.type())) return items;
  array result(context::cpu(), size_of(items.type()) <= 2 ? dtype::f32 : dtype::f64, items.extents());
  detail::with_type(items.type(), [&]<class T>(T) {
    using wide = std::conditional_t<sizeof(T) <= 2, float, double>;
    std::ranges::copy(items.items<T>(), result.items<wide>().begin());
  });
  return result;
}

void pixel_output::declare(options& arguments) {
  arguments.integer("--quality", "N", fmt::format("Of a JPEG output, from 1 to 100 (default {})", io::usual_quality),
                    quality_, 1, 100);
}

void pixel_output::claim(job& work, const common_flags& flags) {
  work_ = &work;
  wanted_type_ = flags.out_type;
  is_image_ = io::names_image(flags.output);
  if (quality_ && !io::names_jpeg(flags.output))
    throw usage_error("--quality is for a JPEG; give -o FILE.jpg, or leave it out");
  if (is_image_ && wanted_type_ && !fits_an_image(*wanted_type_)) {
    throw usage_error("--out-dtype is {}, but an image holds u8 or u16; give one of them, or write a .npy file",
                      name_of(*wanted_type_));
  }
  file_ = work.claim_output("-o", flags.output, io::image_extensions);
}

dtype pixel_output::depth_for(dtype input) const {
  return wanted_type_.value_or(input == dtype::u16 ? dtype::u16 : dtype::u8);
}

bool pixel_output::changes_depth(dtype input) const {
  return is_image_ && work_->input_is_image() && depth_for(input) != input;
}

dtype pixel_output::result_type(dtype input) const {
  if (wanted_type_ && !patterns::is_pixel_type(*wanted_type_))
    throw usage_error("--out-dtype is {}; choose from u8, u16, f32, f64", name_of(*wanted_type_));
  if (is_image_) return changes_depth(input) ? dtype::f32 : depth_for(input);
  if (wanted_type_) return *wanted_type_;
  return input == dtype::f64 ? dtype::f64 : dtype::f32;
}

void pixel_output::admit(const shape& extents) const {
  if (is_image_) io::check_image_shape(file_->path(), extents);
}

any_view pixel_output::clip_counter(job& work) {
  return work.output_view(counter_.emplace(context::cpu(), dtype::i64, shape{1}));
}

std::int64_t pixel_output::clipped() const { return counter_ ? counter_->items<std::int64_t>()[0] : 0; }

void pixel_output::save(job& work, const array& result, dtype input) {
  std::optional<array> rounded;
  if (changes_depth(input)) {
    const bool deeper = input == dtype::u8;
    rounded = io::to_pixels(result, depth_for(input), clipped_on_saving_, deeper ? 257 : 1.0 / 257);
    work.note(deeper ? "0..255 is scaled to 0..65535" : "0..65535 is scaled to 0..255");
  } else if (is_image_ && !fits_an_image(result.type())) {
    rounded = io::to_pixels(result, depth_for(input), clipped_on_saving_);
    work.note(fmt::format("an image cannot hold {}, so the values are rounded to {}", name_of(result.type()),
                          name_of(rounded->type())));
  }
  const array& saved = rounded ? *rounded : result;
  if (const std::int64_t count = clipped() + clipped_on_saving_; count > 0)
    work.note(clipping_note(count, saved.type()));
  if (!is_image_) return work.save(file_, saved);

  admit(saved.extents());
  if (!work.input_is_image() && saved.type() == dtype::u8 && std::ranges::max(saved.items<std::uint8_t>()) == 1)
    work.note("warning: no value is above 1, so the image looks black; values are not scaled, and white is 255");
  work.save(file_, [&](io::progress* meter) {
    const int quality = quality_.value_or(io::usual_quality);
    for (std::string& line : io::write_image(*file_, saved, work.input_colour(), quality, meter))
      work.note(std::move(line));
  });
}

void pixel_output::describe(json& report) const { report.set("clipped", clipped() + clipped_on_saving_); }

}  // namespace lanewise::cli
