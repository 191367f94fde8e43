#pragma once

#include <initializer_list>
#include <string_view>

#include <gtest/gtest.h>

#include <sundog/core/error.hpp>

namespace sundog::test {

/// Succeeds if `call` throws a Kind whose message holds every one of `words`.
template <class Kind = Error, class Call>
testing::AssertionResult fails_with(const Call& call,
                                    std::initializer_list<std::string_view> words) {
  try {
    call();
  } catch (const Kind& error) {
    for (const std::string_view word : words) {
      if (std::string_view(error.what()).find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << '"' << word << "\" is not in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace sundog::test
