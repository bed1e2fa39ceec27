// Bytes from a file, a pipe or stdin, with gzip undone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/progress.hpp"

struct gzFile_s;

namespace lanewise::io {

/// The most bytes that one byte of deflate's output can stand for.
inline constexpr std::int64_t best_deflate_ratio = 1032;

/// In lower case, with its dot and without a final ".gz": ".npy" for "Keys.NPY.gz". Empty if there is none.
std::string extension_of(std::string_view path);

class input_file {
 public:
  /// "-" is stdin.
  explicit input_file(const std::string& path, progress* meter = nullptr);

  /// What messages call it.
  const std::string& name() const noexcept { return name_; }
  bool compressed() const noexcept { return compressed_; }

  /// The first few hundred bytes, which `read` still returns.
  std::string_view start() const noexcept { return start_; }

  /// The most that can be left to read: exact for a plain file, a bound for gzip, and unknown for a pipe.
  std::optional<std::int64_t> most_bytes_left() const noexcept;

  /// Fills `bytes`, unless the file ends first, and returns how many it read.
  std::size_t read(std::span<std::byte> bytes);

  /// Both read to the end. Only there does gzip verify its checksum.
  std::string read_rest();
  std::int64_t skip_rest();

 private:
  std::size_t read_stream(std::span<std::byte> bytes);

  std::string name_;
  progress* meter_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
  std::optional<std::int64_t> stored_bytes_;
  bool compressed_ = false;
  std::string start_;
  std::size_t position_ = 0;
};

}  // namespace lanewise::io
