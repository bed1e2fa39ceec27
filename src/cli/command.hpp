// A new command is a file with a class like this, a line in main.cpp and a line in CMakeLists.txt.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "cli/flags.hpp"
#include "cli/options.hpp"

namespace lanewise::cli {

class command {
 public:
  command(std::string_view word, std::string_view one_line, std::string_view arguments_that_work)
      : name(word), summary(one_line), example(arguments_that_work) {}
  virtual ~command() = default;

  /// Sees the words after its name before anything is declared, and may take some away.
  virtual void preview(options::words& /*given*/) {}

  virtual void declare(options& arguments) = 0;

  /// Throws on failure; see usage_error for the exit status.
  virtual void run() = 0;

  bool answers_to(std::string_view word) const { return word == name || (!alias.empty() && word == alias); }

  std::string_view name;
  std::string_view alias{};  ///< The name of its pattern, where that is another.
  std::string_view summary;
  std::string_view example;  ///< What follows the name in the example that ends `--help`. It must need no file.
};

/// One that runs a pattern through a `job`. `lanewise inspect` can run every such command.
class computing_command : public command {
 public:
  using command::command;

  /// Before `declare`.
  void run_for(inspection& record) noexcept { flags_.inspected = &record; }

 protected:
  common_flags flags_;
};

/// Fills in the arguments of the command that was named and returns it. Null if it printed help or the version instead.
command* parse_command_line(std::span<const std::unique_ptr<command>> commands, int count, const char* const* words);

}  // namespace lanewise::cli
