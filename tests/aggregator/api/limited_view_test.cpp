// What a limited caller, who may see the namespace "shop", gets of an answer.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <fstream>

#include "aggregator/api/router/router.h"
#include "aggregator/api/service.h"
#include "aggregator/cluster/files/files.h"
#include "core/model/notice_codes.h"
#include "shared/json/value.h"

namespace allot::api {
namespace {

using testing::HasSubstr;
using testing::Not;

const Caller kOperator;
const Caller kTenant{.name = "tenant", .role = Caller::Role::Limited, .limited = true};

/// Whatever the tenant must not see has "hidden" in its name.
constexpr std::string_view kCluster = R"(
{apiVersion: v1, kind: Node, metadata: {name: hidden-node},
 status: {capacity: {cpu: 77, memory: 1Gi, pods: 9}, allocatable: {cpu: 77, memory: 1Gi, pods: 9}}}
---
{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: web}, spec: {containers: [{name: main}]}}
---
{apiVersion: v1, kind: Pod, metadata: {namespace: bank, name: hidden}, spec: {containers: [{name: main}]}}
---
{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: stray},
 spec: {schedulerName: nobody, containers: [{name: main}]}}
---
{apiVersion: allot.dev/v1alpha1, kind: SchedulerDomain, metadata: {name: hidden}, spec: {schedulerNames: [hidden]}}
)";

constexpr std::string_view kPolicy = "spec: {selector: {app: web}, subsets: [{name: all}]}";

class LimitedViewTest : public testing::Test {
 protected:
  LimitedViewTest() {
    const std::string path = testing::TempDir() + "allot-" + randomId() + ".yaml";
    std::ofstream(path) << kCluster;
    loadFiles({path}, service_.caches, [](std::string_view /*progress*/) {});
    std::remove(path.c_str());
  }

  http::Response send(const Caller& caller, const std::string& method, const std::string& target,
                      std::string_view body = {}) {
    http::Response response = handle(service_, {method, target, {}, std::string(body)}, caller);
    EXPECT_EQ(response.status, 200) << target << ": " << response.body;
    return response;
  }
  std::string get(const Caller& caller, const std::string& target) { return send(caller, "GET", target).body; }

  void reportKill() {
    const std::string report = fmt::format(
        R"({{"node": "host", "spool": "s", "sequence": 1, "time": "{0}", "kills": [{{"id": "k", "time": "{0}",
            "namespace": "shop", "pod": "web", "largest": [{{"cgroup": "/hidden", "used": 1}}]}}]}})",
        formatTime(now()));
    send(kOperator, "POST", "/api/v1/reports", report);
  }

  /// The texts of the notices that the tenant gets of `notice`, when asking about `ns`.
  std::vector<std::string> textsSeen(const Notice& notice, const std::string& ns) {
    const http::Headers headers;
    const std::string body;
    const Call call{service_, kTenant, headers, body, ns};
    json::Parser parser;
    const json::Value answer = parser.parse(call.answer([](json::Writer& /*out*/) {}, {notice}).body);
    std::vector<std::string> texts;
    for (const json::Value& each : answer["notices"].items()) texts.push_back(each["text"].string());
    EXPECT_EQ(answer["warnings"].strings(), texts);
    return texts;
  }

  Service service_{Origin::Files, std::nullopt, nullptr};
};

TEST_F(LimitedViewTest, NoticesAreFilteredByCodeAndObject) {
  const ObjectRef own{"CronHorizontalPodAutoscaler", "shop", "web"};
  const ObjectRef others{"CronHorizontalPodAutoscaler", "shopping", "web"};
  const struct {
    const char* name;
    Notice notice;
    const char* ns;
    bool visible;
  } cases[] = {
      {"about the answer itself", {notice::kTruncated, std::nullopt, "text"}, "shop", true},
      {"about the cluster", {notice::kAgentStale, ObjectRef{"Node", "", "a"}, "text"}, "shop", false},
      {"about an own schedule", {notice::kTargetMissing, own, "text"}, "shop", true},
      {"about another's schedule", {notice::kTargetMissing, others, "text"}, "shop", false},
      {"about a schedule, with no namespace asked for", {notice::kTargetMissing, own, "text"}, "", false},
      {"a namespace's code without an object", {notice::kTargetMissing, std::nullopt, "text"}, "shop", false},
      {"a closed code about an own object", {notice::kObjectLeftOut, own, "text"}, "shop", false},
      {"a new code", {NoticeCode{"new"}, own, "text"}, "shop", false},
      {"a text that looks harmless", {notice::kAgentStale, std::nullopt, "shop/web: only the last"}, "shop", false},
      {"a detail is cut off", {notice::kRemoteUnreadable, std::nullopt, "text", "an address"}, "shop", true},
  };
  for (const auto& row : cases) {
    const auto expected = row.visible ? std::vector<std::string>{"text"} : std::vector<std::string>{};
    EXPECT_EQ(textsSeen(row.notice, row.ns), expected) << row.name;
  }
}

TEST_F(LimitedViewTest, AnOutageIsToldWithoutItsCause) {
  Service unlisted(Origin::Cluster, std::nullopt, nullptr);
  const http::Request request{.target = "/api/v1/firings?namespace=shop"};
  EXPECT_THAT(handle(unlisted, request, kTenant).body, HasSubstr(R"("code":"out-of-date","object":null)"));
  EXPECT_THAT(get(kTenant, request.target), Not(HasSubstr("out-of-date")));
}

TEST_F(LimitedViewTest, NoViewShowsWhatIsHidden) {
  reportKill();
  service_.caches.notices.set("test", {notice::kClockSkew, ObjectRef{"Node", "", "hidden-node"}, "a hidden clock"});
  EXPECT_THAT(get(kOperator, "/api/v1/pods?namespace=shop"), HasSubstr("hidden"));
  int views = 0;
  for (const Route& route : allRoutes()) {
    if (route.method != "GET" || !route.access.limitedView) continue;
    std::string target = std::string(route.path) + "?namespace=shop";
    if (route.path.ends_with("{name}/why")) target = "/api/v1/namespaces/shop/pods/stray/why";
    if (route.path.ends_with("/slow")) target += "&pod=web";
    EXPECT_THAT(get(kTenant, target), Not(HasSubstr("hidden"))) << route.path;
    ++views;
  }
  EXPECT_GT(views, 10);
}

TEST_F(LimitedViewTest, ARouteWithoutOneRefuses) {
  for (const Route& route : allRoutes()) {
    if (route.access.limitedView) continue;
    std::string path(route.path);
    std::erase_if(path, [](char c) { return c == '{' || c == '}'; });
    EXPECT_EQ(handle(service_, {std::string(route.method), path}, kTenant).status, 403) << path;
  }
}

TEST_F(LimitedViewTest, AKillComesWithoutTheNodesLargestUsers) {
  reportKill();
  EXPECT_THAT(get(kOperator, "/api/v1/ooms?namespace=shop"), HasSubstr("/hidden"));
  EXPECT_THAT(get(kTenant, "/api/v1/ooms?namespace=shop"), HasSubstr(R"("largest":[])"));
  const std::string stream = "/api/v1/ooms/stream?namespace=shop&after=0";
  EXPECT_THAT(send(kOperator, "GET", stream).stream(), HasSubstr("/hidden"));
  EXPECT_THAT(send(kTenant, "GET", stream).stream(), HasSubstr(R"("largest":[])"));
}

TEST_F(LimitedViewTest, APolicyComesWithoutItsNodes) {
  const std::string path = "/api/v1/namespaces/shop/resourcepolicies/web";
  EXPECT_THAT(send(kOperator, "PUT", path, kPolicy).body, HasSubstr("77000"));
  EXPECT_THAT(send(kTenant, "PUT", path, kPolicy).body, HasSubstr(R"("subsets":[])"));
}

TEST_F(LimitedViewTest, FindingsAreOnlyThoseAboutOwnContainers) {
  const std::string target = "/api/v1/findings?namespace=shop";
  EXPECT_THAT(get(kOperator, target), HasSubstr("scheduler-unserved"));
  EXPECT_THAT(get(kTenant, target), Not(HasSubstr("scheduler-unserved")));
  EXPECT_THAT(get(kTenant, target), HasSubstr("missing-limits"));
}

}  // namespace
}  // namespace allot::api
