// What the commands with two inputs share.
#pragma once

#include <optional>
#include <string>

#include "cli/job.hpp"

namespace lanewise::cli {

struct two_arrays {
  array a;
  array b;
};

/// Gives the array that type if it holds every item exactly, and returns whether it did.
bool convert_exactly(array& from, dtype type);

/// Gives both the type of one, if that changes no item, and otherwise throws. Text has no type of its own, so one file
/// may happen to hold only whole numbers.
void share_type(job& work, two_arrays& both, const std::string& a_path, const std::string& b_path);

struct second_input {
  std::string path, column;
  std::optional<std::int64_t> skip_rows;

  /// The file, `--second-column` and `--second-skip-rows`. Call it after the first input is declared.
  void declare(options& arguments, std::string help);

  /// Throws unless there are two files or none. `wanted` completes "only FILE is given; name ".
  void settle(const common_flags& flags, std::string_view wanted) const;

  /// Both files, with the types that they have.
  two_arrays read_as_stored(job& work, const common_flags& flags) const;

  /// Both files, with one type: a float before an integer, and then the wider.
  two_arrays read(job& work, const common_flags& flags) const;
};

}  // namespace lanewise::cli
