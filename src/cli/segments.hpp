// The flags with which reduce, scan and sort take segments.
#pragma once

#include <optional>
#include <string>

#include "cli/job.hpp"
#include "cli/options.hpp"

namespace lanewise::cli {

/// A job's offsets. With no `--segments`, neither view is given.
struct segment_offsets {
  std::optional<array> offsets{};
  any_const_view on_device{};

  any_const_view on_host() const { return offsets ? offsets->view() : any_const_view(); }

  /// The number of segments, or null.
  json count() const { return offsets ? json(offsets->size() - 1) : json(); }
};

class segment_flags {
 public:
  /// `help` is for `--segments`.
  void declare(options& arguments, const char* help);

  /// Throws usage_error for flags that do not go together.
  void settle(std::optional<int> axis) const;

  /// Reads the offsets, checks them against an input of `size` items, and moves them to the device.
  segment_offsets read(job& work, std::int64_t size) const;

 private:
  std::string path_, column_;
};

/// A pattern's options with these segments.
template <class Options>
Options with_segments(Options options, const any_const_view& segments) {
  options.segments = segments;
  return options;
}

}  // namespace lanewise::cli
