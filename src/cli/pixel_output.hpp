// The `-o` of a command whose result may be written as an image, and the count of the values that did not fit.
#pragma once

#include <optional>

#include "cli/job.hpp"

namespace lanewise::cli {

/// The array itself if it is u8, u16, f32 or f64, and else a copy in the narrowest float type that holds its type.
array as_pixels(array items);

/// Call its members in the order in which they stand.
class pixel_output {
 public:
  /// `--quality`.
  void declare(options& arguments);

  /// Takes .png, .jpg and .jpeg besides the array formats.
  void claim(job& work, const common_flags& flags);

  /// For a pattern that can write any pixel type. It is `--out-dtype` if that is given. Otherwise an image is u16 for
  /// u16 input and else u8, and an array is f64 for f64 input and else f32. From an image to one of another depth it is
  /// f32, which `save` scales.
  dtype result_type(dtype input) const;

  /// Refuses a result that the file cannot hold, before it is computed.
  void admit(const shape& extents) const;

  /// For a pattern's `.clipped` option: a counter on the device, which `compute` brings back.
  any_view clip_counter(job& work);

  /// What the pattern counted there.
  std::int64_t clipped() const;

  /// Rounds and saturates whatever an image cannot hold, and notes all the clipping, with or without a file.
  /// `input` is the type that was read, which sets an image's depth.
  void save(job& work, const array& result, dtype input);

  /// Sets "clipped".
  void describe(json& report) const;

 private:
  dtype depth_for(dtype input) const;
  bool changes_depth(dtype input) const;

  const job* work_ = nullptr;
  std::optional<int> quality_;
  std::optional<dtype> wanted_type_;
  io::output_file* file_ = nullptr;
  bool is_image_ = false;
  std::optional<array> counter_;
  std::int64_t clipped_on_saving_ = 0;
};

}  // namespace lanewise::cli
