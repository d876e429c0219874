#include "aggregator/controllers/schedules/schedule_controller.h"

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <utility>

#include "aggregator/cluster/decode/api_resource.h"
#include "aggregator/controllers/schedules/dry_run_scaler.h"
#include "tests/aggregator/runtime/fake_replica.h"

namespace allot::test {
namespace {

const std::string kDeployment = "/apis/apps/v1/namespaces/default/deployments/web";
const std::string kHpa = kHpas.path("default", "web");
const std::string kSchedule = kSchedules.path("default", "web");
const std::string kToDeployment = "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}";
const std::string kToHpa = "scaleTargetRef: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: web}";
/// It is due two seconds after the clock starts.
const std::string kUp = "{name: up, schedule: '2 59 8 * * *', targetSize: 10}";

/// A Deployment with 2 replicas, its HPA from 1 to 5, and a controller.
struct Scaling {
  Scaling() {
    cluster.put(kDeployment, "{spec: {replicas: 2, selector: {}, template: {spec: {containers: [{name: c}]}}}}");
    cluster.put(kHpa, "{spec: {" + kToDeployment + ", minReplicas: 1, maxReplicas: 5}}");
    startController();
  }

  void addSchedule(const std::string& spec, const std::string& jobs = kUp, const std::string& name = "web") {
    cluster.put(kSchedules.path("default", name),
                "{metadata: {creationTimestamp: '2030-01-07T08:58:00Z'}, spec: {" + spec + ", jobs: [" + jobs + "]}}");
  }
  void startController() { controller.emplace(replica->journal, clock.now(), nullptr); }
  /// The next leader has a history of its own.
  void replaceLeader() {
    replica.emplace(cluster, clock);
    startController();
  }
  void run(Duration duration) { replica->run(*controller, duration); }
  void rescale(int replicas) { cluster.merge(kDeployment, fmt::format("{{spec: {{replicas: {}}}}}", replicas)); }
  std::string replicas() const { return cluster.field(kDeployment, "/spec/replicas"); }
  std::string bounds() const {
    return cluster.field(kHpa, "/spec/minReplicas") + "/" + cluster.field(kHpa, "/spec/maxReplicas");
  }
  const Strings& firings() const { return replica->journal.firings; }

  void expectConcludedStatus() const {
    EXPECT_EQ(cluster.field(kSchedule, "/status/jobs/0/lastResult"), "Succeed");
    EXPECT_EQ(cluster.field(kSchedule, "/status/jobs/1"), "");
    EXPECT_EQ(cluster.field(kSchedule, "/status/inFlight"), "");
  }

  FakeCluster cluster;
  FakeClock clock;
  std::optional<FakeReplica> replica{std::in_place, cluster, clock};
  std::optional<ScheduleController> controller;
};

bool isPatchOf(const http::Request& request, const std::string& path) {
  return request.method == "PATCH" && request.target.starts_with(path);
}

TEST(ScheduleController, FiresWhatIsDue) {
  const struct {
    const char* name;
    std::string spec;
    std::string jobs;
    Duration downtime;
    std::string replicas;
    std::string bounds;
    Strings firings;
    Strings events;
  } cases[] = {
      {"a Deployment", kToDeployment, kUp, 0s, "10", "1/5", {"up Succeed 2->10"}, {"Succeed"}},
      {"an HPA", kToHpa, kUp, 0s, "10", "10/10", {"up Succeed 2->10"}, {"Succeed"}},
      {"an HPA with headroom",
       kToHpa + ", keepHeadroom: true",
       kUp,
       0s,
       "10",
       "10/14",
       {"up Succeed 2->10"},
       {"Succeed"}},
      {"not yet due", kToDeployment, "{name: up, schedule: '0 0 9 * * *', targetSize: 10}", 0s, "2", "1/5", {}, {}},
      {"from before the schedule was made",
       kToDeployment,
       "{name: up, schedule: '0 0 8 * * *', targetSize: 10}",
       0s,
       "2",
       "1/5",
       {},
       {}},
      {"suspended", kToDeployment + ", suspend: true", kUp, 0s, "2", "1/5", {"up Skipped ?->?"}, {}},
      {"a missing target",
       "scaleTargetRef: {kind: Deployment, name: none}",
       kUp,
       0s,
       "2",
       "1/5",
       {"up Failed ?->?"},
       {"Failed"}},
      {"an invalid spec",
       kToDeployment,
       "{name: up, schedule: '0 99 * * * *', targetSize: 1}",
       0s,
       "2",
       "1/5",
       {},
       {"Failed"}},
      {"only the latest of those missed",
       kToDeployment,
       kUp + ", {name: down, schedule: '0 0 9 * * *', targetSize: 3}",
       1h,
       "3",
       "1/5",
       {"up Skipped ?->?", "down Succeed 2->3"},
       {"Succeed"}},
      {"missed by more than its deadline",
       kToDeployment + ", startingDeadlineSeconds: 60",
       kUp,
       1h,
       "2",
       "1/5",
       {"up Skipped ?->?"},
       {}},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Scaling scaling;
    scaling.addSchedule(each.spec, each.jobs);
    scaling.clock.advance(each.downtime);
    scaling.startController();
    scaling.run(10s);
    EXPECT_EQ(scaling.replicas(), each.replicas);
    EXPECT_EQ(scaling.bounds(), each.bounds);
    EXPECT_EQ(scaling.firings(), each.firings);
    EXPECT_EQ(scaling.cluster.eventReasons(), each.events);
  }
}

TEST(ScheduleController, RecordsTheReplicasFromBeforeTheHpaReacted) {
  const struct {
    const char* name;
    int hpaScalesTo;
    bool secondPatchFailsOnce;
    bool statusIsUnwritable;
    std::string record;
  } cases[] = {
      {"to the new minimum", 10, false, false, "up Succeed 2->10"},
      {"part of the way", 4, false, false, "up Succeed 2->10"},
      {"past the new minimum", 12, false, false, "up Succeed 2->12"},
      {"before a later retry", 10, true, false, "up Succeed 2->10"},
      {"while the status can't be written", 10, true, true, "up Succeed 2->10"},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Scaling scaling;
    scaling.addSchedule(kToHpa + ", keepHeadroom: true");
    bool reacted = false;
    scaling.cluster.intercept = [&](const http::Request& request) -> std::optional<http::Response> {
      if (each.statusIsUnwritable && isPatchOf(request, kSchedule)) return failure(403);
      if (!isPatchOf(request, kDeployment) || std::exchange(reacted, true)) return std::nullopt;
      scaling.rescale(each.hpaScalesTo);
      return each.secondPatchFailsOnce ? std::optional(failure(500)) : std::nullopt;
    };
    scaling.run(10s);
    ASSERT_FALSE(scaling.firings().empty());
    EXPECT_EQ(scaling.firings().back(), each.record);
    EXPECT_EQ(scaling.bounds(), "10/14");
  }
}

/// The leader dies as soon as it has patched `path`. Without a path, it dies just before it would patch a target.
void runUntilLeaderDies(Scaling& scaling, const std::string& path) {
  scaling.run(1s);
  scaling.cluster.afterWrite = [&](const http::Request& request) {
    const bool intentIsStored = !scaling.cluster.field(kSchedule, "/status/inFlight").empty() ||
                                !scaling.cluster.field(kSchedule, "/status/jobs/1").empty();
    if (path.empty() ? intentIsStored : isPatchOf(request, path)) scaling.replica->leads = false;
  };
  scaling.run(2s);
  ASSERT_FALSE(scaling.replica->leads);
  scaling.cluster.afterWrite = nullptr;
  scaling.clock.advance(10s);
}

TEST(ScheduleController, MakesAFiringOnceWhenItsLeaderDies) {
  const auto nothing = [](Scaling& /*scaling*/) {};
  const auto rescaleTo = [](int replicas) { return [=](Scaling& scaling) { scaling.rescale(replicas); }; };
  const auto rescaleAndForget = [](Scaling& scaling) {
    scaling.rescale(4);
    scaling.cluster.remembersHistory = false;
  };
  const auto restoreBounds = [](Scaling& scaling) {
    scaling.cluster.merge(kHpa, "{spec: {minReplicas: 1, maxReplicas: 5}}");
  };
  const struct {
    const char* name;
    std::string target;
    std::string diesAfter;
    std::function<void(Scaling&)> meanwhile;
    std::string replicas;
    std::string bounds;
    std::string record = "up Succeed 2->10";
  } cases[] = {
      {"before scaling", kToDeployment, "", nothing, "10", "1/5"},
      {"before scaling, and a person rescales", kToDeployment, "", rescaleTo(4), "10", "1/5", "up Succeed 4->10"},
      {"after scaling", kToDeployment, kDeployment, nothing, "10", "1/5"},
      {"after scaling, and a person rescales", kToDeployment, kDeployment, rescaleTo(4), "4", "1/5"},
      {"after scaling, and a person undoes it", kToDeployment, kDeployment, rescaleTo(2), "2", "1/5"},
      {"after scaling, and the API server has forgotten", kToDeployment, kDeployment, rescaleAndForget, "4", "1/5"},
      {"before an HPA's two patches", kToHpa, "", nothing, "10", "10/10"},
      {"between them", kToHpa, kHpa, nothing, "10", "10/10"},
      {"between them, and the HPA reacts", kToHpa, kHpa, rescaleTo(4), "10", "10/10"},
      {"between them, and a person undoes the first", kToHpa, kHpa, restoreBounds, "2", "1/5"},
  };
  for (const auto& each : cases) {
    for (const bool oldCrds : {false, true}) {
      SCOPED_TRACE(std::string(each.name) + (oldCrds ? ", with the CRDs of 0.1.0" : ""));
      Scaling scaling;
      scaling.cluster.hasOldCrds = oldCrds;
      scaling.addSchedule(each.target);
      runUntilLeaderDies(scaling, each.diesAfter);
      each.meanwhile(scaling);
      scaling.replaceLeader();
      scaling.run(2s);
      EXPECT_EQ(scaling.replicas(), each.replicas);
      EXPECT_EQ(scaling.bounds(), each.bounds);
      EXPECT_EQ(scaling.firings(), Strings{each.record});
      scaling.expectConcludedStatus();
    }
  }
}

TEST(ScheduleController, RepeatsNothingThatTheStatusOrItsOwnHistoryShows) {
  const struct {
    const char* name;
    bool watchLags;
    bool statusIsUnwritable;
  } cases[] = {
      {"the next leader sees the status", false, false},
      {"the next leader's watch lags", true, false},
      {"only this replica's history knows", false, true},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Scaling scaling;
    scaling.addSchedule(kToDeployment);
    scaling.run(1s);
    scaling.cluster.watchLags = each.watchLags;
    if (each.statusIsUnwritable) scaling.cluster.intercept = failing("PATCH", kSchedule, failure(500));
    scaling.run(2s);
    scaling.rescale(2);
    scaling.cluster.intercept = nullptr;
    if (each.statusIsUnwritable) {
      scaling.startController();
    } else {
      scaling.replaceLeader();
    }
    scaling.run(5s);
    EXPECT_EQ(scaling.cluster.count("PATCH", kDeployment), 1);
    scaling.expectConcludedStatus();
  }
}

TEST(ScheduleController, RetriesAFailedFiringWithBackoff) {
  for (const int status : {403, 409, 500}) {
    SCOPED_TRACE(status);
    Scaling scaling;
    scaling.addSchedule(kToDeployment);
    scaling.cluster.intercept = failing("PATCH", kDeployment, failure(status));
    scaling.run(12s);
    EXPECT_LE(scaling.cluster.count("PATCH", kDeployment), status == 409 ? 44 : 4);
    scaling.rescale(3);
    scaling.cluster.intercept = nullptr;
    scaling.run(9s);
    EXPECT_EQ(scaling.firings(), (Strings{"up Failed 2->?", "up Succeed 3->10"}));
    scaling.expectConcludedStatus();
  }
}

TEST(ScheduleController, ScalesNothingWhileSchedulesCannotBeWatched) {
  Scaling scaling;
  scaling.addSchedule(kToDeployment);
  scaling.run(1s);
  scaling.cluster.setHealth(Schedule::kKind, Health::State::Failed);
  scaling.run(10s);
  EXPECT_EQ(scaling.replicas(), "2");
  scaling.cluster.setHealth(Schedule::kKind, Health::State::Listed);
  scaling.run(9s);
  EXPECT_EQ(scaling.firings(), (Strings{"up Failed ?->?", "up Succeed 2->10"}));
}

TEST(ScheduleController, FailingStatusesHoldUpNoOther) {
  Scaling scaling;
  const std::string later = "{name: later, schedule: '0 0 12 * * *', targetSize: 1}";
  for (int i = 0; i < 40; ++i) scaling.addSchedule(kToDeployment, later, fmt::format("troubled-{}", i));
  scaling.addSchedule(kToDeployment);
  scaling.cluster.intercept = failing("PATCH", "/troubled-", failure(500));
  scaling.run(2100ms);
  scaling.expectConcludedStatus();
  EXPECT_LE(scaling.cluster.count("PATCH", "/troubled-7/"), 2);

  scaling.cluster.intercept = nullptr;
  scaling.replica->finish(*scaling.controller);
  EXPECT_EQ(scaling.cluster.field(kSchedules.path("default", "troubled-7"), "/status/jobs/0/name"), "later");
}

TEST(ScheduleController, WaitsBrieflyForTheWebhookToGate) {
  Scaling scaling;
  scaling.addSchedule(kToDeployment);
  scaling.controller.emplace(scaling.replica->journal, scaling.clock.now(), [] { return false; });
  scaling.run(4s);
  EXPECT_EQ(scaling.replicas(), "2");
  scaling.run(2s);
  EXPECT_EQ(scaling.replicas(), "10");
}

TEST(DryRunScaler, RecordsWithoutWriting) {
  const struct {
    const char* name;
    std::string target;
    Duration startsAfter;
    Strings firings;
  } cases[] = {
      {"a Deployment", kToDeployment, 0s, {"up DryRun 2->10"}},
      {"an HPA", kToHpa, 0s, {"up DryRun 2->10"}},
      {"a missing HPA", "scaleTargetRef: {kind: HorizontalPodAutoscaler, name: none}", 0s, {"up DryRun ?->?"}},
      {"it doesn't catch up", kToDeployment, 1min, {}},
  };
  for (const auto& each : cases) {
    SCOPED_TRACE(each.name);
    Scaling scaling;
    scaling.addSchedule(each.target);
    scaling.clock.advance(each.startsAfter);
    DryRunScaler scaler(scaling.clock.now().wall, [&] { return scaling.cluster.snapshot(); });
    scaling.replica->run(scaler, 10s);
    EXPECT_EQ(scaling.firings(), each.firings);
    EXPECT_EQ(scaling.cluster.count("PATCH", "/") + scaling.cluster.count("POST", "/"), 0);
  }
}

}  // namespace
}  // namespace allot::test
