#include "aggregator/access/tokens.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace allot::access {

TEST(Tokens, SpacesCommentsAndLineEndsChangeNothing) {
  EXPECT_TRUE(rc::check([] {
    const auto gap = [] { return *rc::gen::element<std::string>(" ", "\t", "  \t "); };
    const int count = *rc::gen::inRange(0, 8);
    std::string text = *rc::gen::element<std::string>("", "\xEF\xBB\xBF", "# node a 0123456789abcdef\n");
    for (int i = 0; i < count; ++i) {
      text += fmt::format("node{}n{}{}{:016}#", gap(), i, gap(), i);
      text += *rc::gen::element<std::string>("\n", "\r\n", "\r", " # why\r", " # why\r\n\r\n", "\t\n ");
    }
    const auto callers = parseTokens(text);
    RC_ASSERT(std::ssize(callers) == count);
    for (int i = 0; i < count; ++i)
      RC_ASSERT(callers.at(digestOf(fmt::format("{:016}#", i))).node == fmt::format("n{}", i));
  }));
}

}  // namespace allot::access
