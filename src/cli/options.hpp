// How a command declares its arguments. Plain data, so that only parser.cpp pays for including CLI11.
#pragma once

#include <fmt/core.h>
#include <lanewise/dtype.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/array.hpp"

namespace lanewise::cli {

/// The command line is wrong, whatever the files hold: exit status 2. Every other exception gives 1.
class usage_error : public std::runtime_error {
 public:
  template <class... Parts>
  explicit usage_error(fmt::format_string<Parts...> problem, Parts&&... parts)
      : std::runtime_error(fmt::format(problem, std::forward<Parts>(parts)...)) {}
};

/// A name is "--flag", "-f,--flag", or a bare word for an argument by position. Variables keep their values unless the
/// argument is given, and must outlive the parsing.
class options {
 public:
  using words = std::vector<std::string>;
  static constexpr int any_count = -1;
  static constexpr int one_each_time = -2;  ///< The flag may be repeated, and its words are gathered.

  struct entry {
    std::string name, placeholder, help, group;
    int count;  ///< Of words after the name.
    std::function<void(const words&)> take;
  };

  /// The heading in `--help` of what is declared from here on.
  void group(std::string heading) { group_ = std::move(heading); }

  void add(std::string name, std::string placeholder, std::string help, int count,
           std::function<void(const words&)> take);

  void flag(std::string name, std::string help, bool& value);
  void text(std::string name, std::string placeholder, std::string help, std::string& value);
  void texts(std::string name, std::string placeholder, std::string help, words& values);
  void type(const std::string& name, std::string help, std::optional<dtype>& value, bool or_complex = false);

  /// `value` is an integer or an optional one. Takes 1000, 1e3 and 2^10.
  template <class Integer>
  void integer(const std::string& name, std::string placeholder, std::string help, Integer& value, std::int64_t least,
               std::int64_t most) {
    add(name, std::move(placeholder), std::move(help), 1,
        [=, &value](const words& given) { value = parse_integer(name, given[0], least, most); });
  }

  /// One of `choices`, by what `name_of` calls it.
  template <class Value, class Choices>
  void choice(const std::string& name, std::string help, Value& value, const Choices& choices) {
    std::vector<std::string_view> names;
    names.reserve(std::size(choices));
    for (const auto& item : choices) names.push_back(name_of(item));
    named_choice(name, std::move(help), names, [&value, &choices](std::size_t index) { value = choices[index]; });
  }

  void named_choice(const std::string& name, std::string help, const std::vector<std::string_view>& names,
                    const std::function<void(std::size_t)>& take);

  const std::vector<entry>& entries() const noexcept { return entries_; }

  static std::int64_t parse_integer(std::string_view name, std::string_view word, std::int64_t least,
                                    std::int64_t most);
  static double parse_real(std::string_view name, std::string_view word);
  /// A finite number, which may be written as in 1/6.
  static double parse_fraction(std::string_view name, std::string_view word);

  /// "1e8", "2^28" or "4096x4096".
  static shape parse_shape(std::string_view name, std::string_view word);

 private:
  std::string group_ = "Options";
  std::vector<entry> entries_;
};

}  // namespace lanewise::cli
