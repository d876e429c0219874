#include <gtest/gtest.h>

#include <vector>

#include "shared/http/client.h"
#include "shared/http/fair_share.h"

namespace allot {
namespace {

std::vector<http::FairShare::Holding> takeAllowed(http::FairShare& supply, const std::string& caller) {
  std::vector<http::FairShare::Holding> held;
  try {
    while (true) held.push_back(supply.take(caller));
  } catch (const Error& error) {
    EXPECT_EQ(error.cause().reason, http::kBusy);
  }
  return held;
}

TEST(FairShare, GivesEachCallerHalfOfWhatIsLeft) {
  http::FairShare supply(16, "streams are open");
  std::vector<std::vector<http::FairShare::Holding>> callers;
  for (const size_t expected : {8, 4, 2, 1, 1, 0}) {
    callers.push_back(takeAllowed(supply, std::to_string(callers.size())));
    EXPECT_EQ(callers.back().size(), expected);
  }
  callers.clear();
  EXPECT_EQ(takeAllowed(supply, "0").size(), 8);
}

TEST(RetryAfter, IsSecondsOrADateByTheServersClock) {
  const auto waitFor = [](const std::string& value) {
    return http::retryAfterOf({.headers = {{"retry-after", value}, {"date", "Sun, 06 Nov 1994 08:49:30 GMT"}}});
  };
  EXPECT_EQ(waitFor("3"), 3s);
  EXPECT_EQ(waitFor("9223372036854775807"), 5min);
  EXPECT_EQ(waitFor("Sun, 06 Nov 1994 08:49:37 GMT"), 7s);
  EXPECT_EQ(waitFor("Sun, 06 Nov 1994 08:00:00 GMT"), 0s);
  EXPECT_EQ(waitFor("soon"), std::nullopt);
}

}  // namespace
}  // namespace allot
