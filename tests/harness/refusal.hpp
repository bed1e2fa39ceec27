#pragma once

#include <gtest/gtest.h>

#include <lanewise/error.hpp>

#include <functional>
#include <initializer_list>
#include <string_view>

namespace lanewise::tests {

/// `call` throws an `Error` whose message has each of the phrases.
template <class Error>
void expect_refusal(std::initializer_list<std::string_view> phrases, const std::function<void()>& call) {
  try {
    call();
    ADD_FAILURE() << "nothing was thrown; expected a message with \"" << *phrases.begin() << '"';
  } catch (const error& refusal) {
    const std::string_view text = refusal.what();
    EXPECT_NE(dynamic_cast<const Error*>(&refusal), nullptr) << "the wrong kind of error: " << text;
    for (const std::string_view phrase : phrases) {
      EXPECT_NE(text.find(phrase), std::string_view::npos) << '"' << phrase << "\" is not in: " << text;
    }
  }
}

}  // namespace lanewise::tests
