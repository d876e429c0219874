#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "aggregator/access/confine.h"
#include "aggregator/access/memory.h"
#include "aggregator/access/tokens.h"
#include "aggregator/api/service.h"

namespace allot::access {

TEST(Rules, EveryRouteButTheProbesHasOne) {
  api::Service service(Origin::Hosts, std::nullopt, nullptr);
  const std::string index = api::handle(service, {.target = "/api"}).body;
  size_t routes = 0;
  for (const std::string_view line : split(index, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() != 2 || words[1] == "/healthz" || words[1] == "/readyz") continue;
    EXPECT_NE(ruleFor(fmt::format("{} {}", words[0], words[1])), nullptr) << line;
    ++routes;
  }
  EXPECT_GT(routes, 30);
}

TEST(Memory, ForgetsWhatHasEndedAndWhenFullWhatEndsFirst) {
  Memory<int> memory(2);
  memory.keep("over", 0, 0s);
  EXPECT_EQ(memory.recall("over"), std::nullopt);
  memory.keep("node", 1, 1h);
  for (int i = 0; i < 100; ++i) memory.keep(std::to_string(i), i, 1min);
  EXPECT_EQ(memory.recall("node"), 1);
  EXPECT_EQ(memory.recall("98"), std::nullopt);
  EXPECT_EQ(memory.recall("99"), 99);
}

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

TEST(Confine, KeepsOnlyWarningsThatAreKnownToBeHarmless) {
  http::Response response = http::jsonResponse(
      R"({"items":[],"notices":[{"code":"a","text":"shop/a: gone"},{"code":"b","text":"shopping/b: gone"}],"cursor":3})");
  confine(response, {}, "shop", true);
  EXPECT_EQ(response.body, R"({"items":[],"warnings":["shop/a: gone"],)"
                           R"("notices":[{"code":"a","object":null,"text":"shop/a: gone"}],"cursor":3})"
                           "\n");
}

}  // namespace allot::access
