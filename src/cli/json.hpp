// What `--json` prints. A thin cover, so that only json.cpp pays for including nlohmann-json.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/array.hpp"

namespace lanewise::cli {

class json {
 public:
  /// Null.
  json();
  json(bool value);
  json(std::int64_t value);
  json(std::uint64_t value);
  json(int value) : json(std::int64_t{value}) {}

  /// JSON has no NaN or infinity, so they become the strings "nan", "inf" and "-inf".
  json(double value);

  /// Bytes that are not UTF-8 become U+FFFD.
  json(std::string_view text);
  json(const std::string& text) : json(std::string_view(text)) {}
  json(const char* text) : json(std::string_view(text)) {}

  template <class T>
  json(const std::vector<T>& items) : json(list()) {
    for (const T& item : items) push(item);
  }

  json(const json& other);
  json& operator=(json other) noexcept;
  json(json&& other) noexcept;
  ~json();

  static json object(std::initializer_list<std::pair<std::string_view, json>> members = {});
  static json list();
  static json item(const array& items, std::int64_t index);

  /// A flat list of at most `count` items.
  static json first_items(const array& items, std::int64_t count);

  void set(std::string_view key, json value);
  void push(json value);

  /// One line, with its newline.
  std::string text() const;

 private:
  struct node;

  std::unique_ptr<node> node_;
};

}  // namespace lanewise::cli
