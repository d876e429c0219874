#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "aggregator/api/router/router.h"

namespace allot::api {
namespace {

using Names = ByName<std::string>;

TEST(Route, MatchesPaths) {
  const struct {
    const char* name;
    const char* pattern;
    const char* path;
    std::optional<Names> expected;
  } cases[] = {
      {"the same path", "/a/b", "/a/b", Names{}},
      {"a slash too many", "/a/b", "/a/b/", std::nullopt},
      {"two names", "/n/{namespace}/p/{name}/why", "/n/shop/p/web/why", Names{{"namespace", "shop"}, {"name", "web"}}},
      {"an empty name", "/n/{namespace}/p/{name}", "/n//p/web", std::nullopt},
      {"a slash in an inner name", "/n/{namespace}/p", "/n/a/b/p", std::nullopt},
      {"a slash in the last name", "/r/{name}", "/r/example.com/x", Names{{"name", "example.com/x"}}},
  };
  for (const auto& row : cases) EXPECT_EQ(Route{.path = row.pattern}.match(row.path), row.expected) << row.name;
}

TEST(Route, EachSaysWhoMayUseIt) {
  for (const Route& route : allRoutes()) {
    SCOPED_TRACE(fmt::format("{} {}", route.method, route.path));
    EXPECT_NE(route.access.audience, Audience::Nobody);
    if (!route.access.limitedView) continue;
    // Without a right of its own, the limited view would be open to anyone who has a token.
    EXPECT_FALSE(route.access.rights.empty());
    for (const auto parameter : split(route.access.limitedView->parameters, ' ')) {
      EXPECT_TRUE(route.takes(parameter)) << parameter;
    }
  }
}

struct SampleRequest : Request {
  using Request::Request;
  bool force = given.flag("force");
  int64_t limit = given.count("limit", 1, 10).value_or(5);
  std::string state = given.choice("state", {"open", "closed"});
  std::optional<Time> from = given.time("from");
  std::optional<Time> until = given.until();
  std::optional<std::pair<int64_t, int64_t>> token = given.parsed("continue", parseNumberPair);
  std::optional<Time> at = given.at();
};

http::Response getSample(const Call& /*call*/, const SampleRequest& /*request*/) { return {}; }

TEST(Request, DeclaresItsParameters) {
  EXPECT_THAT(handledBy(getSample).parameters,
              testing::ElementsAre("force", "limit", "state", "from", "until", "continue", "at"));
}

TEST(Request, ABadValueNamesItsParameter) {
  const std::pair<const char*, const char*> cases[] = {
      {"force", "maybe"},    {"limit", "0"},     {"limit", "11"},    {"limit", "many"},    {"state", "ajar"},
      {"from", "yesterday"}, {"continue", "12"}, {"continue", "1~"}, {"at", "2100-01-01"},
  };
  for (const auto& [name, value] : cases) {
    Parameters given(http::Query{{name, value}});
    try {
      const SampleRequest request(given);
      ADD_FAILURE() << name << "=" << value << " was accepted";
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::BadInput);
      EXPECT_THAT(error.what(), testing::StartsWith(std::string(name) + ": "));
    }
  }
}

TEST(Request, AnEmptyValueIsAbsentButSwitchesAFlagOn) {
  Parameters given(http::Query{{"force", ""}, {"limit", ""}, {"at", ""}});
  const SampleRequest request(given);
  EXPECT_TRUE(request.force);
  EXPECT_EQ(request.limit, 5);
  EXPECT_EQ(request.at, std::nullopt);
}

TEST(Request, ARangeIsSeenFromThePastMoment) {
  Parameters given(http::Query{{"at", "2020-01-02"}, {"from", "24h"}, {"until", "2020-01-03"}});
  const SampleRequest request(given);
  EXPECT_EQ(request.from, parseTime("2020-01-01"));
  EXPECT_EQ(request.until, parseTime("2020-01-02T00:00:00.001Z"));
}

}  // namespace
}  // namespace allot::api
