#include <lanewise/context.hpp>
#include <lanewise/dtype.hpp>
#include <lanewise/error.hpp>
#include <lanewise/operation.hpp>
#include <lanewise/precision.hpp>
#include <lanewise/version.hpp>

#include "runtime/backend.hpp"
#include "runtime/message.hpp"
#include "runtime/types.hpp"

namespace lanewise {

int size_of(dtype type) noexcept {
  constexpr int sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 2, 2, 8, 16};  // In the order of the names below.
  return sizes[static_cast<int>(type)];
}

std::string_view name_of(dtype type) noexcept {
  constexpr std::string_view names[] = {"u8",  "i8",  "u16", "i16", "u32",  "i32", "u64",
                                        "i64", "f32", "f64", "f16", "bf16", "c64", "c128"};
  return names[static_cast<int>(type)];
}

void detail::throw_special_type(std::string_view subject, dtype type) {
  throw type_error(message(subject, " is ", name_of(type), ", which this operation does not take; ",
                           is_complex(type) ? "pass its real and imaginary parts apart" : "convert it to f32"));
}

std::string_view name_of(precision kept) noexcept {
  constexpr std::string_view names[] = {"full", "split", "tf32", "bf16", "f16"};
  return names[static_cast<int>(kept)];
}

std::string_view name_of(op operation) noexcept {
  constexpr std::string_view names[] = {"sum", "min", "max", "argmin", "argmax"};
  return names[static_cast<int>(operation)];
}

std::string_view name_of(device_kind kind) noexcept {
  constexpr std::string_view names[] = {"cpu", "cuda", "sim"};
  return names[static_cast<int>(kind)];
}

std::string_view version() noexcept { return LANEWISE_VERSION; }

std::string_view cuda_architectures() noexcept { return LANEWISE_CUDA_ARCHITECTURES; }
std::string_view detail::why_no_cuda() noexcept { return LANEWISE_NO_CUDA_REASON; }
std::string_view detail::why_no_sim() noexcept { return LANEWISE_NO_SIM_REASON; }

}  // namespace lanewise
