#include "agent/uplink/refusal.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace allot::uplink {
namespace {

http::Response ours(int status, std::string_view code, const std::string& reason = {}) {
  return http::errorResponse(status, code, "any wording", {.reason = reason});
}

TEST(ClassifyRefusal, GoesByStatusCodeAndReason) {
  struct Case {
    std::string name;
    http::Response response;
    Refusal expected;
  };
  const std::vector<Case> cases{
      {"a malformed report", ours(400, "bad_request", "malformed-report"), Refusal::Permanent},
      {"a report that is too large", ours(413, "too_large", "malformed-report"), Refusal::Permanent},
      {"another node's report", ours(403, "forbidden", "wrong-node"), Refusal::Ambiguous},
      {"a reason from a later release", ours(400, "bad_request", "something-new"), Refusal::Temporary},
      {"a 400 without a reason", ours(400, "bad_request"), Refusal::Ambiguous},
      {"a 413 without a reason", ours(413, "too_large"), Refusal::Permanent},
      {"a 403 without a reason", ours(403, "forbidden"), Refusal::Temporary},
      {"a header that is too large", ours(431, "too_large"), Refusal::Temporary},
      {"a wrong token", ours(401, "unauthorized"), Refusal::Temporary},
      {"a full disk", ours(507, "disk_full"), Refusal::Temporary},
      {"a proxy's 400", http::textResponse("Bad Request", 400), Refusal::Temporary},
      {"a proxy's 413", http::jsonResponse(R"({"error": "too large"})", 413), Refusal::Temporary},
  };
  for (const Case& test : cases) EXPECT_EQ(classifyRefusal(test.response), test.expected) << test.name;
}

}  // namespace
}  // namespace allot::uplink
