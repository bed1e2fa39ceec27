// Files that are written whole or not at all: each goes to a temporary beside it, which `commit` renames.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct gzFile_s;

namespace lanewise::io {

class output_file {
 public:
  /// Throws at once if `path` cannot be written. A final ".gz" compresses, and "-" is stdout. What is not a regular
  /// file, such as a pipe, cannot be replaced and is written directly.
  explicit output_file(std::string path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file();

  const std::string& path() const noexcept { return path_; }

  /// The absolute path, with symbolic links followed: equal for two spellings of one file.
  const std::string& target() const noexcept { return target_; }

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

  /// Ends the writing. A full disk shows here at the latest.
  void close();

  /// Closes the files and puts them all in place. If it throws, every existing file is as it was.
  friend void commit(std::span<output_file* const> files);

 private:
  class temporary;

  [[noreturn]] void fail() const;
  void open();

  std::string path_;
  std::string target_;
  bool direct_ = false;
  gzFile_s* stream_ = nullptr;
  bool closed_ = false;
  std::unique_ptr<temporary> temporary_;
};

void commit(std::span<output_file* const> files);

/// Makes Ctrl-C and the other signals that end the process remove the temporaries first. For a program's `main`.
void remove_temporaries_on_signals();

}  // namespace lanewise::io
