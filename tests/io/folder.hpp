// A fixture for tests that make files.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

#include "io/arrays.hpp"
#include "io/numbers.hpp"
#include "io/words.hpp"

namespace lanewise::tests {

/// The start of a .npy file, up to its data.
inline std::string npy_start(std::string_view type, std::string_view extents, bool fortran = false, char version = 1) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", type, fortran ? "True" : "False", extents);
  std::string start = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(header.size());
  return start.append(version == 1 ? 1 : 3, '\0') + header;
}

/// "i64 (2,): 1 2"
inline std::string spelled(const array& items) {
  std::string text = fmt::format("{} {}:", name_of(items.type()), io::shape_text(items.extents()));
  for (std::int64_t index = 0; index < items.size(); ++index) io::append_item(text += ' ', items, index);
  return text;
}

inline testing::AssertionResult has(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

/// Each test gets an empty folder.
class in_folder : public testing::Test {
 protected:
  using names = std::set<std::string>;

  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + '/' + name; }

  std::string put(const std::string& name, std::string_view bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  std::string contents(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
    return bytes.str();
  }

  names listing() const {
    names found;
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) found.insert(entry.path().filename());
    return found;
  }

  /// The file's array, spelled out, or else the message that refuses it.
  std::string loaded(const std::string& name, const io::read_options& options = {}) const {
    try {
      return spelled(io::read_array(path(name), options).items);
    } catch (const std::runtime_error& failure) {
      return failure.what();
    }
  }

 private:
  std::string folder_ = testing::TempDir() + "lanewise-XXXXXX";
};

}  // namespace lanewise::tests
