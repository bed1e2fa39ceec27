// A file in memory that `inspect` and the user's program share. The settings go in, and the report comes out.
#pragma once

#include "sim/report.hpp"
#include "sim/simulator.hpp"

namespace lanewise::sim {

/// The program's descriptor for it.
inline constexpr int mailbox_descriptor = 99;

/// All of these throw std::runtime_error if the file fails them.
class mailbox {
 public:
  explicit mailbox(int descriptor) : descriptor_(descriptor) {}

  void write(const settings& options) const;
  settings read_settings() const;

  /// Replaces the report. The program does so after every change, so it does not matter how it ends.
  void write(const report& results);
  report read_report() const;

 private:
  int descriptor_;
  std::size_t files_written_ = 0;
  std::size_t files_end_ = 0;  ///< Sources are long and seldom change, so they come first and are left alone.
};

}  // namespace lanewise::sim
