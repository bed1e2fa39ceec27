#pragma once

#include <string_view>

namespace lanewise {

/// The release of the linked library, such as "0.1.0".
std::string_view version() noexcept;

/// The GPU architectures that it was compiled for, such as "75,90"; empty in a build without CUDA.
std::string_view cuda_architectures() noexcept;

}  // namespace lanewise
