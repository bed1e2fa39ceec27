#pragma once

#include <string>
#include <vector>

namespace lanewise::io {

/// What an image file says of how its values are to be shown. It is never applied, only passed on to the output.
struct colour_tags {
  struct chunk {
    std::string name, data;
  };

  std::string profile{};            ///< ICC.
  std::vector<chunk> png_chunks{};  ///< gAMA, cHRM, sRGB and cICP.
};

}  // namespace lanewise::io
