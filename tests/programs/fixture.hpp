// A fixture for tests that run whole CUDA programs. Each one takes a second or two to compile.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "sim/program/run.hpp"

namespace lanewise::sim::tests {

namespace fs = std::filesystem;

inline fs::path in_repository(const std::string& name) { return fs::path(LANEWISE_SOURCE_DIR) / name; }

inline std::string text_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

inline testing::AssertionResult has(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

/// The number of the last line that has this part.
inline int line_with(std::string_view text, std::string_view part) {
  EXPECT_TRUE(has(text, part));
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.rfind(part)), '\n'));
}

struct program_run : program_result {
  std::string out{};
  std::string err{};
  std::string refusal{};  ///< What was thrown.

  /// All that went wrong: empty after a clean run.
  std::string trouble() const {
    std::string text = refusal + err;
    for (const finding& found : results.findings) text += results.describe(found) + '\n';
    if (exit_status != 0 || signal != 0) text += "it ended badly, after printing: " + out;
    return text;
  }

  /// Such as "race 14 15; trap 20".
  std::string findings() const {
    std::string text;
    for (const finding& found : results.findings) {
      text.append(text.empty() ? "" : "; ").append(name_of(found.kind));
      for (const source_line& at : found.lines) text += ' ' + std::to_string(at.line);
    }
    return text;
  }
};

/// Each test works in an empty folder, whose `tmp` must be empty again at its end.
class programs : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
    fs::current_path(folder_);
    fs::create_directory("tmp");
    setenv("TMPDIR", fs::absolute("tmp").c_str(), 1);
  }

  void TearDown() override {
    EXPECT_TRUE(fs::is_empty("tmp"));
    setenv("TMPDIR", fs::path(folder_).parent_path().c_str(), 1);
    fs::current_path(earlier_folder_);
    fs::remove_all(folder_);
  }

  static fs::path put(const fs::path& name, std::string_view text) {
    fs::create_directories(fs::absolute(name).parent_path());
    std::ofstream(name, std::ios::binary) << text;
    return name;
  }

  static program_run run(const program_request& request) {
    program_run result;
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    try {
      static_cast<program_result&>(result) = run_user_program(request);
    } catch (const std::runtime_error& failure) {
      result.refusal = failure.what();
    }
    result.out = testing::internal::GetCapturedStdout();
    result.err = testing::internal::GetCapturedStderr();
    return result;
  }

  static program_run run_text(std::string_view text) { return run({put("program.cu", text)}); }

 private:
  fs::path earlier_folder_ = fs::current_path();
  std::string folder_ = testing::TempDir() + "lanewise-XXXXXX";
};

}  // namespace lanewise::sim::tests
