#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "tests/aggregator/runtime/fake_replica.h"

namespace allot::test {
namespace {

using runtime::Action;
using runtime::Outcome;
using runtime::Verb;

const std::string kPod = "/api/v1/namespaces/default/pods/web";
const std::string kCauses = R"({"causes":[{"field":"spec"}]})";

runtime::Event eventNamed(const std::string& reason, const std::string& ns = "default") {
  return {.about = {.kind = "Pod", .ns = ns, .name = "web"}, .identity = reason, .reason = reason};
}

TEST(Action, CarriesItsPreconditionAsItsVerbNeeds) {
  const struct {
    const char* name;
    Verb verb;
    std::string body;
    std::string sent;
  } cases[] = {
      {"a merge patch", Verb::MergePatch, R"({"metadata":{"labels":{}}})",
       R"({"metadata":{"labels":{},"uid":"u","resourceVersion":"7"}})"},
      {"an update", Verb::Update, R"({"spec":{}})", R"({"spec":{},"metadata":{"uid":"u","resourceVersion":"7"}})"},
      {"a deletion", Verb::Delete, "", R"({"preconditions":{"uid":"u","resourceVersion":"7"}})"},
      {"a JSON Patch", Verb::JsonPatch, R"([{"op":"remove","path":"/a"}])",
       R"([{"op":"test","path":"/metadata/uid","value":"u"},)"
       R"({"op":"replace","path":"/metadata/resourceVersion","value":"7"},{"op":"remove","path":"/a"}])"},
  };
  for (const auto& each : cases) {
    const Action action{.verb = each.verb, .when = {.uid = "u", .resourceVersion = "7"}, .body = each.body};
    EXPECT_EQ(runtime::requestFor(action).body, each.sent) << each.name;
  }
}

TEST(Executor, KeepsADecisionUnlessItsWriteIsKnownNotToHaveBeenMade) {
  const struct {
    const char* name;
    http::Response response;
    Outcome outcome;
    bool keepsDecision = false;
    bool rbacAllows = true;
    Verb verb = Verb::MergePatch;
  } cases[] = {
      {"success", {.body = "{}"}, Outcome::Succeeded, true},
      {"the object is gone", failure(404), Outcome::NotFound},
      {"the object has changed", failure(409), Outcome::Conflict},
      {"the token has expired", failure(401), Outcome::Denied},
      {"RBAC says no", failure(403), Outcome::Denied, false, false},
      {"a webhook says no in the same words", failure(403), Outcome::Refused},
      {"an admission policy says no", failure(403, kCauses), Outcome::Refused, false, false},
      {"a JSON Patch's test fails", failure(422), Outcome::Conflict, false, true, Verb::JsonPatch},
      {"a JSON Patch is invalid", failure(422, kCauses), Outcome::Refused, false, true, Verb::JsonPatch},
      {"the server is busy", failure(429), Outcome::Unknown, true},
      {"a proxy fails in plain text", {.status = 502, .body = "bad gateway"}, Outcome::Unknown, true},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    FakeCluster cluster;
    FakeClock clock;
    FakeReplica replica(cluster, clock);
    cluster.rbacAllows = each.rbacAllows;
    cluster.intercept = failing("PATCH", kPod, each.response);
    const Action action{.verb = each.verb,
                        .path = kPod,
                        .body = "[]",
                        .needs = runtime::Permission{.verb = "patch", .resource = "pods"},
                        .decision = history::PodDecision{.pod = "web"},
                        .eventOnSuccess = eventNamed("Done")};
    EXPECT_EQ(replica.executor.execute({.actions = {action}}).at(0).outcome, each.outcome);
    EXPECT_EQ(replica.journal.decisions.contains("web"), each.keepsDecision);
    replica.finish(replica.events);
    EXPECT_EQ(cluster.eventReasons().empty(), each.outcome != Outcome::Succeeded);
  }
}

TEST(Executor, StopsWithTheTermButNotWithAFullDisk) {
  FakeCluster cluster;
  FakeClock clock;
  FakeReplica replica(cluster, clock);
  cluster.put(kPod, "{spec: {}}");
  replica.journal.diskIsFull = true;
  cluster.afterWrite = [&](const http::Request& /*request*/) { replica.leads = false; };
  const Action action{.verb = Verb::MergePatch, .path = kPod, .body = "{}", .decision = history::PodDecision{}};
  const auto results = replica.executor.execute({.actions = {action, action}});
  EXPECT_EQ(results.at(0).outcome, Outcome::Succeeded);
  EXPECT_EQ(results.at(1).outcome, Outcome::NotSent);
  EXPECT_EQ(cluster.count("PATCH", kPod), 1);
}

TEST(EventRecorder, RetriesWhatMayWorkLaterAndHoldsUpNoOtherEvent) {
  const struct {
    const char* name;
    int status;
    Strings written;
  } cases[] = {
      {"the server fails", 500, {"Second", "First"}},
      {"the token has expired", 401, {"Second", "First"}},
      {"the namespace is being deleted", 403, {"Second"}},
      {"the last leader has written it", 409, {"Second"}},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    FakeCluster cluster;
    FakeClock clock;
    FakeReplica replica(cluster, clock);
    cluster.intercept = failing("POST", "/troubled/", failure(each.status));
    replica.events.emit(eventNamed("First", "troubled"));
    replica.events.emit(eventNamed("Second"));
    replica.run(replica.events, 10s);
    EXPECT_LE(cluster.count("POST", "/troubled/"), 5);
    cluster.intercept = nullptr;
    replica.run(replica.events, 30s);
    EXPECT_EQ(cluster.eventReasons(), each.written);
  }
}

TEST(WorkQueue, DoublesAKeysPauseUpToTheMaximum) {
  runtime::WorkQueue queue({.first = 1s, .max = 5s});
  const runtime::SteadyTime now = FakeClock().now().steady;
  for (const Duration pause : {1s, 2s, 4s, 5s, 5s}) {
    queue.retryLater("key", now);
    EXPECT_EQ(queue.timeUntilReady(now, 1h), pause);
  }
  queue.forget("key");
  EXPECT_EQ(queue.retryLater("key", now), 1);
}

TEST(WorkQueue, OffersExactlyTheKeysThatAreNotBackingOff) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& steps) {
    runtime::WorkQueue queue({.first = 1s, .max = 1s});
    runtime::SteadyTime now = FakeClock().now().steady;
    ByName<runtime::SteadyTime> readyAt;
    for (const uint8_t step : steps) {
      const std::string key = std::to_string(step % 5);
      now += 300ms;
      if (step % 3 == 0) {
        queue.add(key);
        readyAt.emplace(key, now);
      } else if (step % 3 == 1) {
        queue.retryLater(key, now);
        readyAt[key] = now + 1s;
      } else {
        queue.forget(key);
        readyAt.erase(key);
      }
      Strings expected;
      for (const auto& [name, time] : readyAt) {
        if (time <= now) expected.push_back(name);
      }
      Strings offered = queue.ready(now, steps.size());
      std::ranges::sort(offered);
      RC_ASSERT(offered == expected);
    }
  }));
}

}  // namespace
}  // namespace allot::test
