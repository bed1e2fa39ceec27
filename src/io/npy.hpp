// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string>
#include <string_view>

#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "runtime/array.hpp"

namespace lanewise::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct npy_header {
  int version = 1;
  std::string stored_type{};  ///< As the file spells it, such as ">i4".
  int stored_item_bytes = 1;
  bool big_endian = false;
  bool boolean = false;
  bool fortran_order = false;
  dtype type = dtype::u8;  ///< What it is read as: bool becomes u8, and for 16-bit floats see `narrow_reading`.
  shape extents{};
  std::int64_t data_bytes = 0;
};

enum class narrow_reading : std::uint8_t {
  widen,  ///< f16 becomes f32.
  keep,
  bf16,  ///< The format has no bf16. f32 is rounded to it, and items of two raw bytes are taken as its bits.
};

/// Also refuses a header that claims more data than the file can hold.
npy_header read_npy_header(input_file& file, narrow_reading narrow = narrow_reading::widen,
                           bool complex_numbers = false);

/// What follows the header, in C order. Needs a few megabytes besides the result.
array read_npy_data(input_file& file, const npy_header& header);

/// Verifies that the data is all there, without keeping it.
void skip_npy_data(input_file& file, const npy_header& header);

/// bf16 is written as f32, which holds it exactly.
void write_npy(output_file& file, const array& items, progress* meter = nullptr);

}  // namespace lanewise::io
