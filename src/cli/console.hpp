// Results go to stdout; everything else goes to stderr.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/progress.hpp"

namespace lanewise::cli {

/// To stdout. Throws if the write fails.
void print(std::string_view text);

/// One line to stderr.
void remark(std::string_view line) noexcept;

/// The same for the error that ends the program.
void complain(std::string_view problem) noexcept;

/// With '?' for control characters, so that a file's name or contents cannot steer the terminal.
std::string printable(std::string_view text);

/// Drawn on stderr while it exists, if that is a terminal, from the time that the work has taken half a second.
class progress_bar {
 public:
  explicit progress_bar(std::string_view label);
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar();

  io::progress* meter() noexcept { return &fraction_; }

 private:
  struct painter;

  io::progress fraction_{-1};
  std::unique_ptr<painter> painter_;
};

}  // namespace lanewise::cli
