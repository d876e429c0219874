#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "shared/http/message.h"
#include "shared/json/outline.h"
#include "shared/json/value.h"

namespace allot {
namespace {

TEST(ErrorResponse, WritesTheCauseOrNull) {
  EXPECT_EQ(http::errorResponse(Error(Fault::Forbidden, "no", {.reason = "wrong-node", .object = "Node/a"})).body,
            R"({"error":{"code":"forbidden","message":"no","reason":"wrong-node","object":"Node/a"}})"
            "\n");
  EXPECT_EQ(http::errorResponse(Error(Fault::NotFound, "no")).body,
            R"({"error":{"code":"not_found","message":"no","reason":null,"object":null}})"
            "\n");
}

TEST(ErrorOf, ReadsTheCause) {
  struct Case {
    std::string name;
    std::string body;
    std::string message;
    std::string code;
    Error::Cause cause;
  };
  const std::vector<Case> cases{
      {.name = "ours",
       .body = R"({"error":{"code":"forbidden","message":"no","reason":"wrong-node","object":"Node/a"}})",
       .message = "no",
       .code = "forbidden",
       .cause = {.reason = "wrong-node", .object = "Node/a"}},
      {.name = "ours from release 0.1.0",
       .body = R"({"error":{"code":"forbidden","message":"no"}})",
       .message = "no",
       .code = "forbidden"},
      {.name = "a Status about an object",
       .body = R"({"kind":"Status","message":"no","reason":"Forbidden","details":{"kind":"pods","name":"web"}})",
       .message = "no",
       .cause = {.reason = "Forbidden", .object = "pods/web"}},
      {.name = "a Status about a collection",
       .body = R"({"kind":"Status","message":"no","reason":"Forbidden","details":{"kind":"pods"}})",
       .message = "no",
       .cause = {.reason = "Forbidden"}},
      {.name = "a proxy's page", .body = "denied\n", .message = "HTTP 403 " + quote("denied")},
  };
  for (const Case& test : cases) {
    SCOPED_TRACE(test.name);
    const http::Response response{.status = 403, .body = test.body};
    const Error error = http::errorOf(response);
    EXPECT_EQ(error.fault(), Fault::Forbidden);
    EXPECT_EQ(error.what(), test.message);
    EXPECT_EQ(error.cause().reason, test.cause.reason);
    EXPECT_EQ(error.cause().object, test.cause.object);
    EXPECT_EQ(http::errorCodeOf(response), test.code);
  }
}

TEST(Within, KeepsTheReasonOfBrokenJson) {
  for (const std::string_view broken : {R"({"a": 1)", R"({"a" 1})", R"({"a": [1,]})", R"({"a": tru})"}) {
    SCOPED_TRACE(broken);
    try {
      within("a.json", [&] {
        std::string_view text = broken;
        json::Parser().parse(json::takeDocument(text).envelope);
      });
      ADD_FAILURE() << "it was accepted";
    } catch (const Error& error) {
      EXPECT_EQ(error.cause().reason, json::kBrokenJson);
    }
  }
}

}  // namespace
}  // namespace allot
