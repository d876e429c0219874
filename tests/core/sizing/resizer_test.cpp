#include "core/sizing/live/resizer.h"

#include <gtest/gtest.h>

#include "core/sizing/live/targets.h"
#include "core/sizing/resized.h"
#include "tests/core/builders.h"
#include "tests/core/manifests.h"

namespace allot::test {
namespace {

constexpr int64_t kMega = 1 << 20;
const std::string kLarge = asking("requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 2, memory: 2Gi}");

/// Plays the API server, and a kubelet that does all that it is asked. The pods belong to the Deployment web.
class Live {
 public:
  explicit Live(const std::string& policySpec, const std::string& podSpec = kLarge, int replicas = 1,
                manifest::Documents more = {}) {
    more.push_back(
        manifest::object("allot.dev/v1alpha1", "SizingPolicy", "p",
                         "spec: {selector: {}, mode: apply, " + policySpec +
                             "}, status: {workloads: [{kind: Deployment, name: web, containers: "
                             "{c: {requests: {cpu: 100m, memory: 256Mi}, limits: {cpu: 300m, memory: 512Mi}}}}]}"));
    more.push_back(manifest::node("n", {.allocatable = "cpu: 8, memory: 8Gi, pods: 10"}));
    snapshot = manifest::snapshotOf(more);
    snapshot.time = Time(1000h);
    for (int i = 0; i < replicas; ++i) {
      pods.push_back(*pod(fmt::format("web-{}", i), podSpec, "phase: Running"));
      pods.back().owner = {"Deployment", "web"};
      cgroups.push_back(container(pods.back().uid, {}, 100 * kMega));
    }
  }

  /// Returns the actions that it has recorded meanwhile.
  std::string after(Duration duration) {
    snapshot.time += duration;
    std::vector<std::string> actions;
    for (bool isBusy = true; isBusy;) {
      std::vector<PodPtr> shared;
      shared.reserve(pods.size());
      for (const Pod& each : pods) shared.push_back(std::make_shared<Pod>(each));
      snapshot.setPods(shared);
      observe(snapshot, cgroups, {.memory = nodeUses});
      const ResizeWork work = decideResizes(
          snapshot, [&](const std::string& /*ns*/, Time /*from*/) { return kills; }, prevention_);
      for (const auto& [written, record] : work.records) {
        own(*written).sizing = record;
        actions.emplace_back(record ? nameOf(record->action) : "forget");
      }
      for (const Pod* each : work.resizes) own(*each) = resized(*each, each->sizing->wanted);
      for (const ResizeWork::NewPause& pause : work.pauses) {
        SizingPolicy policy = *pause.policy;
        policy.pauses[SizingPolicy::keyOf(pause.workload)] = {snapshot.time, pause.reason};
        snapshot.putObjects(shareEach<SizingPolicy>({policy}));
      }
      for (Pod& each : pods) {
        if (each.sizing && each.sizing->action == ResizeRecord::Action::Withdraw)
          each.resizePending = ResizePending::No;
      }
      isBusy = !work.records.empty() || !work.resizes.empty();
    }
    return join(actions, " ");
  }

  /// Requests and limits of CPU, and then of memory.
  std::string size(size_t index = 0) const {
    const Container& it = pods.at(index).effective->containers.front();
    const auto both = [&](std::string_view resource) {
      return display(resource, amountIn(it.requests, resource)) + "/" +
             display(resource, amountIn(it.limits, resource));
    };
    return both(kCpu) + " " + both(kMemory);
  }

  Snapshot snapshot;
  std::vector<Pod> pods;
  std::vector<CgroupReport> cgroups;
  std::vector<Kill> kills;
  Bytes nodeUses{1024 * kMega};

 private:
  Pod& own(const Pod& listed) { return *std::ranges::find(pods, listed.uid, &Pod::uid); }
  KillPrevention prevention_;
};

TEST(Resizer, GoesInBoundedStepsAFewPodsAtATime) {
  Live live("podsAtOnce: 2", kLarge, 3);
  EXPECT_EQ(live.after(0s), "resize resize");
  EXPECT_EQ(live.size(0), "500m/1 512Mi/2Gi");
  EXPECT_EQ(live.after(9min), "");
  EXPECT_EQ(live.after(1min), "resize resize");
  EXPECT_EQ(live.size(2), "500m/1 512Mi/2Gi");
  for (int i = 0; i < 6; ++i) live.after(10min);
  EXPECT_EQ(live.size(1), "100m/300m 256Mi/2Gi");
  EXPECT_EQ(live.after(10min), "");
}

TEST(Resizer, KeepsTheClassAndLeavesAloneWhatOthersManage) {
  const std::string guaranteed = asking("limits: {cpu: 1, memory: 1Gi}"), target = "{kind: Deployment, name: web}";
  const auto vpa = [&](const std::string& mode) {
    return manifest::object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "v",
                            "spec: {targetRef: " + target + ", updatePolicy: {updateMode: '" + mode + "'}}");
  };
  const std::string hpa = manifest::object("autoscaling/v2", "HorizontalPodAutoscaler", "h",
                                           "spec: {maxReplicas: 3, scaleTargetRef: " + target + "}");
  const std::string restarts =
      "containers: [{name: c, resources: {requests: {cpu: 1}}, resizePolicy: [{resourceName: cpu, restartPolicy: "
      "RestartContainer}]}]";
  const std::tuple<const char*, std::string, manifest::Documents, const char*> cases[] = {
      {"lowerMemoryLimits: true", kLarge, {}, "500m/1 512Mi/1.01Gi"},
      {"", guaranteed, {}, "500m/500m 1Gi/1Gi"},
      {"", asking("requests: {cpu: 1}"), {}, "500m/0 0/0"},
      {"", asking(""), {}, "0/0 0/0"},
      {"", kLarge, {hpa}, "1/2 512Mi/2Gi"},
      {"", kLarge, {vpa("Auto")}, "1/2 1Gi/2Gi"},
      {"", kLarge, {vpa("Off")}, "500m/1 512Mi/2Gi"},
      {"", restarts, {}, "1/0 0/0"},
  };
  for (const auto& [policy, spec, others, size] : cases) {
    Live live(policy, spec, 1, others);
    live.after(0s);
    EXPECT_EQ(live.size(), size) << spec;
  }
}

TEST(Resizer, RaisesOnlyWithinTheQuotaAndTakesNoStepUnwatched) {
  const std::string small = asking("requests: {cpu: 50m, memory: 512Mi}");
  Live tight("", small, 1, {manifest::object("v1", "ResourceQuota", "q", "spec: {hard: {requests.cpu: 60m}}")});
  tight.after(0s);
  EXPECT_EQ(tight.size(), "50m/0 256Mi/0");
  Live roomy("", small), unwatched("", small);
  roomy.after(0s);
  EXPECT_EQ(roomy.size(), "100m/0 256Mi/0");
  unwatched.cgroups.clear();
  EXPECT_EQ(unwatched.after(0s), "");
}

TEST(Resizer, HarmToOnePodUndoesAllAndPausesTheWorkload) {
  const std::function<void(Live&)> harms[] = {
      [](Live& live) { live.kills.push_back({.time = live.snapshot.time + 1s, .podUid = "web-0", .container = "c"}); },
      [](Live& live) { live.cgroups[0].pressure.memory = 0.2; },
      [](Live& live) {
        live.cgroups[0].enforced.cpuLimit = Millicores(1000);
        live.cgroups[0].cpuThrottled = 0.5;
      }};
  for (const auto& harm : harms) {
    Live live("pauseFor: 1h", kLarge, 2);
    live.kills.push_back({.time = live.snapshot.time - 1h, .podUid = "web-0"});
    EXPECT_EQ(live.after(0s), "resize resize");
    harm(live);
    EXPECT_EQ(live.after(1min), "undo undo");
    EXPECT_EQ(live.size(1), "1/2 1Gi/2Gi");
    EXPECT_FALSE(sizeAtAdmission(live.snapshot, Live("").pods[0]));
    live.cgroups[0] = container("web-0", {});
    EXPECT_EQ(live.after(59min), "");
    EXPECT_EQ(live.after(1min), "resize resize");
  }
}

TEST(Resizer, WithdrawsWhatTheNodeWontDo) {
  for (const auto& [pending, wait] : {std::pair(ResizePending::Infeasible, 0min), {ResizePending::Deferred, 10min}}) {
    Live live("", asking("requests: {cpu: 50m}"));
    live.after(0s);
    live.pods[0].resizePending = pending;
    EXPECT_EQ(live.after(wait), "withdraw");
    EXPECT_EQ(live.size(), "50m/0 0/0");
    EXPECT_EQ(live.after(59min), "");
  }
}

TEST(Resizer, RestoresTheTemplatesFiguresOnceThePolicyIsGone) {
  Live live("lowerMemoryLimits: true");
  live.after(0s);
  live.snapshot.kinds = manifest::snapshotOf({}).kinds;
  EXPECT_EQ(live.after(1s), "restore forget");
  EXPECT_EQ(live.size(), "1/2 1Gi/2Gi");
}

TEST(Resizer, PreventsAKillUpToTheCeilingIfTheNodeHasTheMemory) {
  const std::tuple<int64_t, int64_t, const char*> cases[] = {
      {1024, 10, "100m/0 100Mi/180Mi"}, {8192, 10, "100m/0 100Mi/100Mi"}, {1024, 0, "100m/0 100Mi/100Mi"}};
  for (const auto& [nodeUses, rise, size] : cases) {
    Live live("preventKills: {memoryCeiling: 180Mi}", asking("requests: {cpu: 100m}, limits: {memory: 100Mi}"));
    live.pods[0].owner.name = "without-history";
    live.nodeUses = Bytes(nodeUses * kMega);
    for (int64_t step = 0; step < 12; ++step) {
      const int64_t limit = amountIn(live.pods[0].effective->limits, kMemory).value;
      live.cgroups[0].usage.memory = Bytes(std::min(limit, (rise == 0 ? 98 : 40 + step * rise) * kMega));
      live.after(10s);
    }
    EXPECT_EQ(live.size(), size);
  }
}

TEST(Resizer, ANewPodGetsOnlyLowerFigures) {
  const Live live("", asking("requests: {cpu: 50m, memory: 1Gi}, limits: {memory: 2Gi}"));
  const ResizeRecord record = sizeAtAdmission(live.snapshot, live.pods[0]).value();
  EXPECT_EQ(describeChange(record.original, record.wanted),
            "c: memory request 1Gi -> 256Mi, memory limit 2Gi -> 512Mi");
}

}  // namespace
}  // namespace allot::test
