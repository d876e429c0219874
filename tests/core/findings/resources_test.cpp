// The checks of nodes, pods and their cgroups. The thresholds are those of docs/findings.md.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "core/findings/cpu_weight.h"
#include "core/findings/victims.h"
#include "tests/core/findings/run.h"

namespace allot::test::findings {
namespace {

using Names = std::vector<std::string>;
constexpr int64_t kMi = 1 << 20;
constexpr int64_t kGi = 1 << 30;
constexpr bool kOpen = true;
constexpr bool kClosed = false;
const std::string kGuaranteed = asking("limits: {cpu: 1, memory: 1Gi}");
const Subject kContainer{.object = "Pod/default/p", .container = "c"};

TEST(Findings, OfSpecs) {
  struct Case {
    const char* name;
    std::vector<PodPtr> pods;
    Names expected;
  };
  const auto replica = [](const char* name) {
    return edited(pod(name, asking("requests: {cpu: 1, memory: 1Gi}")), [](Pod& it) {
      it.owner = {"Deployment", "web"};
    });
  };
  // The node has 4 cores and 8Gi.
  const Case cases[] = {
      {"limits at capacity", {pod("p", asking("limits: {cpu: 4, memory: 8Gi}"))}, {}},
      {"CPU limits just above", {pod("p", asking("limits: {cpu: 4001m, memory: 8Gi}"))}, {"cpu-overcommit info"}},
      {"memory limits of two pods",
       {pod("a", kGuaranteed), pod("b", asking("limits: {cpu: 1, memory: 7169Mi}"))},
       {"memory-overcommit warning"}},
      {"finished pods don't count", {pod("a", asking("limits: {cpu: 9}"), "phase: Failed")}, {}},
      {"nothing set", {pod("p", asking(""))}, {"missing-limits warning", "missing-requests warning"}},
      {"only the CPU limit is missing",
       {pod("p", asking("requests: {cpu: 1}, limits: {memory: 1Gi}"))},
       {"missing-limits info"}},
      {"a request of 0 is none",
       {pod("p", asking("requests: {cpu: 0}, limits: {cpu: 1, memory: 1Gi}"))},
       {"missing-requests warning"}},
      {"one finding for a workload's pods", {replica("a"), replica("b")}, {"missing-limits warning"}},
      {"an init container needs none", {pod("p", kGuaranteed + ", initContainers: [{name: i}]")}, {}},
      {"a sidecar does",
       {pod("p", kGuaranteed + ", initContainers: [{name: s, restartPolicy: Always}]")},
       {"missing-limits warning", "missing-requests warning"}},
      {"resources at pod level cover the containers",
       {pod("p", asking("") + ", resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 1, memory: 1Gi}}")},
       {}},
  };
  for (const Case& it : cases) {
    Names found;
    for (const Finding& finding : runAll(cluster(it.pods)).findings) {
      found.push_back(fmt::format("{} {}", finding.type, nameOf(finding.severity)));
    }
    EXPECT_EQ(found, it.expected) << it.name;
  }
}

TEST(Overcommit, IsReportedJustWhereTheLimitsExceedCapacity) {
  EXPECT_TRUE(rc::check([] {
    std::vector<PodPtr> pods;
    int64_t sum = 0;
    for (const char* name : {"a", "b", "c"}) {
      const int64_t gibibytes = *rc::gen::resize(100, rc::gen::inRange(0, 6));  // A limit of 0 is none.
      pods.push_back(pod(name, asking(fmt::format("limits: {{memory: {}Gi}}", gibibytes))));
      sum += gibibytes;
    }
    const std::vector<Finding> found = ofType("memory-overcommit", runAll(cluster(pods)));
    RC_ASSERT(found.empty() == (sum <= 8));
    for (const Finding& finding : found) {
      RC_ASSERT(std::get<double>(finding.evidence.at("overcommit")) == static_cast<double>(sum) / 8);
    }
  }));
}

TEST(FullButIdle, OpensAt85And35PercentAndClosesPast80And50) {
  struct Case {
    const char* name;
    int64_t requestedPercent;
    std::optional<int64_t> usedPercent;
    bool open;
    const char* expected;
  };
  const Case cases[] = {
      {"at both thresholds", 85, 35, kClosed, "warning"},
      {"not full enough", 84, 35, kClosed, ""},
      {"not idle enough", 85, 36, kClosed, ""},
      {"use is not known", 100, std::nullopt, kClosed, ""},
      {"stays open", 80, 50, kOpen, "warning"},
      {"closes by requests", 79, 10, kOpen, ""},
      {"closes by use", 100, 51, kOpen, ""},
  };
  for (const Case& it : cases) {
    Snapshot snapshot = cluster({pod("p", asking(fmt::format("requests: {{cpu: {}m}}", 40 * it.requestedPercent)))});
    if (it.usedPercent) observe(snapshot, {}, {.cpu = Millicores(40 * *it.usedPercent)});
    const CheckResults results = runAll(snapshot, openIf(it.open, "full-but-idle", nodeSubject("n")));
    EXPECT_EQ(severitiesOf("full-but-idle", results), it.expected) << it.name;
  }
}

TEST(AgentSilent, ReplacesWhatRestedOnItsReports) {
  Snapshot snapshot = cluster({pod("p", asking("limits: {cpu: 4, memory: 1Gi}"))});
  observe(snapshot, {container("p", {.memoryLimit = Bytes(kMi)}, kMi)}, {.cpu = Millicores(1)});
  const auto types = [&] {
    Names names;
    for (const Finding& finding : runAll(snapshot).findings) names.push_back(finding.type);
    return names;
  };
  snapshot.time += 30s;
  EXPECT_EQ(types(), (Names{"full-but-idle", "memory-near-limit", "drift"}));
  snapshot.time += 10s;
  EXPECT_EQ(types(), Names{"agent-silent"});
}

TEST(MemoryNearLimit, GoesByUseAndByItsRise) {
  struct Case {
    const char* name;
    int64_t usedMi;  // Of 1000Mi.
    std::optional<Growth> growth;
    bool open;
    const char* expected;
    std::optional<double> secondsLeft;
  };
  const Growth forAMinute{Bytes(kMi), 1min};
  const Case cases[] = {
      {"below 90%", 899, {}, kClosed, ""},
      {"at 90%", 900, {}, kClosed, "warning"},
      {"stays open at 85%", 850, {}, kOpen, "warning"},
      {"closes below", 849, {}, kOpen, ""},
      {"five minutes left", 700, forAMinute, kClosed, "critical", 300},
      {"a little more", 699, forAMinute, kClosed, "warning", 301},
      {"twelve times the rise's length ahead", 280, forAMinute, kClosed, "warning", 720},
      {"further ahead", 279, forAMinute, kClosed, ""},
      {"further ahead, once open", 279, forAMinute, kOpen, "warning", 721},
      {"a longer rise is projected further", 100, Growth{Bytes(kMi), 30min}, kClosed, "warning", 900},
      {"a rise of nothing never gets there", 1000, Growth{Bytes(0), 1min}, kClosed, "warning"},
  };
  for (const Case& it : cases) {
    Snapshot snapshot = cluster({pod("p", asking("limits: {memory: 1000Mi}"))});
    CgroupReport cgroup = container("p", {.memoryLimit = Bytes(1000 * kMi)}, it.usedMi * kMi);
    cgroup.memoryGrowth = it.growth;
    observe(snapshot, {cgroup});
    const CheckResults results = runAll(snapshot, openIf(it.open, "memory-near-limit", kContainer));
    EXPECT_EQ(severitiesOf("memory-near-limit", results), it.expected) << it.name;
    for (const Finding& finding : ofType("memory-near-limit", results)) {
      const EvidenceValue* left = lookup(finding.evidence, "secondsLeft");
      EXPECT_EQ(left == nullptr ? std::nullopt : std::optional(std::get<double>(*left)), it.secondsLeft) << it.name;
    }
  }
}

TEST(MemoryNearLimit, NamesEachLimitOnce) {
  struct Case {
    const char* name;
    std::string spec;
    CgroupReport cgroup;
    Names subjects;
  };
  const CgroupReport podCgroup{.path = "/p", .kind = CgroupKind::Pod, .podUid = "p"};
  const Case cases[] = {
      {"a container", kGuaranteed, container("p", {}), {"Pod/default/p c"}},
      {"a pod's cgroup repeats its containers' limits", kGuaranteed, podCgroup, {}},
      {"unless the pod has its own",
       asking("") + ", resources: {limits: {memory: 1Gi}}",
       podCgroup,
       {"Pod/default/p "}},
      {"a pause container", kGuaranteed, {.path = "/p/pause", .kind = CgroupKind::Sandbox, .podUid = "p"}, {}},
      {"a systemd service",
       kGuaranteed,
       {.path = "/db.service", .kind = CgroupKind::Service},
       {"Cgroup/n/db.service "}},
      {"one that has ended", kGuaranteed, {.path = "/db.service", .kind = CgroupKind::Service, .gone = true}, {}},
  };
  for (Case it : cases) {
    Snapshot snapshot = cluster({pod("p", it.spec)});
    it.cgroup.enforced.memoryLimit = Bytes(kGi);
    it.cgroup.usage.memory = Bytes(kGi);
    observe(snapshot, {it.cgroup});
    Names subjects;
    for (const Finding& finding : ofType("memory-near-limit", runAll(snapshot))) {
      subjects.push_back(finding.subject.object + " " + finding.subject.container);
    }
    EXPECT_EQ(subjects, it.subjects) << it.name;
  }
}

TEST(MemoryNearLimit, WorksFromTheMetricsApi) {
  Snapshot snapshot = cluster({pod("p", kGuaranteed), pod("unlimited", asking(""))});
  const ByName<Usage> full{{"c", {.memory = Bytes(kGi)}}};
  snapshot.metrics = std::make_shared<ClusterMetrics>(
      ClusterMetrics{.time = snapshot.time, .pods = {{"default/p", full}, {"default/unlimited", full}}});
  EXPECT_EQ(severitiesOf("memory-near-limit", runAll(snapshot)), "warning");
}

TEST(CpuThrottling, OpensAt25PercentAndClosesBelow10) {
  struct Case {
    const char* name;
    double share;
    std::optional<Millicores> limit;
    bool open;
    const char* expected;
  };
  const Millicores oneCore(1000);
  const Case cases[] = {
      {"below the threshold", 0.24, oneCore, kClosed, ""},    {"at it", 0.25, oneCore, kClosed, "warning"},
      {"stays open", 0.1, oneCore, kOpen, "warning"},         {"closes", 0.09, oneCore, kOpen, ""},
      {"the limit was lifted", 0.9, std::nullopt, kOpen, ""},
  };
  for (const Case& it : cases) {
    Snapshot snapshot = cluster({pod("p", kGuaranteed)});
    CgroupReport cgroup = container("p", {.cpuLimit = it.limit});
    cgroup.cpuThrottled = it.share;
    observe(snapshot, {cgroup});
    const CheckResults results = runAll(snapshot, openIf(it.open, "cpu-throttling", kContainer));
    EXPECT_EQ(severitiesOf("cpu-throttling", results), it.expected) << it.name;
  }
}

TEST(CrashLoop, TellsWhetherMemoryIsTheCause) {
  enum class Cause { NoLoop, NotMemory, Limit, Node };
  struct Case {
    const char* name;
    ContainerStatus status;
    std::vector<Kill> kills;
    bool open;
    Cause expected;
  };
  const Time present = cluster({}).time;
  const auto ended = [&](const char* reason, int64_t exitCode) { return Termination{reason, "id", exitCode, present}; };
  const auto backingOff = [](Termination last) {
    return ContainerStatus{.restarts = 3, .waitingReason = "CrashLoopBackOff", .last = std::move(last)};
  };
  const Kill atLimit{.time = present - 1s, .containerId = "id", .limit = Bytes(kGi)};
  const Case cases[] = {
      {"an ordinary crash", backingOff(ended("Error", 1)), {}, kClosed, Cause::NotMemory},
      {"137 alone is no OOM kill", backingOff(ended("Error", 137)), {}, kClosed, Cause::NotMemory},
      {"the status says OOMKilled", backingOff(ended("OOMKilled", 137)), {}, kClosed, Cause::Limit},
      {"only the agent saw the kill", backingOff(ended("Error", 137)), {atLimit}, kClosed, Cause::Limit},
      {"the node ran out",
       backingOff(ended("OOMKilled", 137)),
       {{.time = present, .containerId = "id", .scope = KillScope::Node}},
       kClosed,
       Cause::Node},
      {"a child was killed long before",
       backingOff(ended("Error", 1)),
       {{.time = present - 1min, .containerId = "id"}},
       kClosed,
       Cause::NotMemory},
      {"another container was killed",
       backingOff(ended("Error", 1)),
       {{.time = present, .containerId = "other"}},
       kClosed,
       Cause::NotMemory},
      {"a second failure is no loop yet", {.restarts = 1, .terminated = ended("Error", 1)}, {}, kClosed, Cause::NoLoop},
      {"a third is", {.restarts = 2, .terminated = ended("Error", 1)}, {}, kClosed, Cause::NotMemory},
      {"it completed in the end", {.restarts = 5, .terminated = ended("Completed", 0)}, {}, kOpen, Cause::NoLoop},
      {"running opens nothing", {.restarts = 5, .runningSince = present - 5s}, {}, kClosed, Cause::NoLoop},
      {"running briefly closes nothing", {.restarts = 5, .runningSince = present - 5s}, {}, kOpen, Cause::NotMemory},
      {"it has recovered", {.restarts = 5, .runningSince = present - 2min}, {}, kOpen, Cause::NoLoop},
  };
  for (const Case& it : cases) {
    Snapshot snapshot = cluster({edited(pod("p", kGuaranteed), [&](Pod& looping) {
      looping.statuses = {it.status};
      looping.statuses[0].name = "c";
    })});
    snapshot.time = present;
    Cause cause = Cause::NoLoop;
    for (const Finding& finding :
         ofType("crash-loop", runAll(snapshot, openIf(it.open, "crash-loop", kContainer), it.kills))) {
      cause = Cause::NotMemory;
      if (std::get<bool>(finding.evidence.at("oom")))
        cause = finding.evidence.contains("limit") ? Cause::Limit : Cause::Node;
    }
    EXPECT_EQ(cause, it.expected) << it.name;
  }
}

TEST(Drift, ReportsOnlyWhatTheKubeletWouldNotHaveSet) {
  struct Case {
    const char* name;
    std::string resources;
    Enforced kernel;
    Names evidence;  // Besides the cgroup's path.
    bool otherPodsHaveQuotas = true;
  };
  const Names memory{"memoryLimitInKernel", "memoryLimitInSpec"};
  const Names cpu{"cpuLimitInKernel", "cpuLimitInSpec"};
  const Case cases[] = {
      {"200m is 204 shares", "requests: {cpu: 200m}", {.cpuShares = 204}, {}},
      {"and not 205", "requests: {cpu: 200m}", {.cpuShares = 205}, {"cpuShares"}},
      {"no request is 2 shares", "", {.cpuShares = 2}, {}},
      {"the linear weight", "requests: {cpu: 1}", {.cpuWeight = 39}, {}},
      {"the logarithmic weight", "requests: {cpu: 1}", {.cpuWeight = 100}, {}},
      {"neither weight", "requests: {cpu: 1}", {.cpuWeight = 70}, {"cpuWeight"}},
      {"a memory limit rounded to pages", "limits: {memory: 129M}", {.memoryLimit = Bytes(128'999'424)}, {}},
      {"one that is a page off", "limits: {memory: 1Gi}", {.memoryLimit = Bytes(kGi + 4096)}, memory},
      {"a memory limit was lifted", "limits: {memory: 1Gi}", {}, memory},
      {"one was added", "", {.memoryLimit = Bytes(kGi)}, memory},
      {"systemd rounds a quota up", "limits: {cpu: 255m}", {.cpuLimit = Millicores(260)}, {}},
      {"the smallest quota", "limits: {cpu: 1m}", {.cpuLimit = Millicores(10)}, {}},
      {"a quota was changed", "limits: {cpu: 250m}", {.cpuLimit = Millicores(260)}, cpu},
      {"one was added", "", {.cpuLimit = Millicores(10)}, cpu},
      {"one was lifted", "limits: {cpu: 1}", {}, cpu},
      {"the kubelet sets no quotas", "limits: {cpu: 1}", {}, {}, false},
      {"pinned cores have none", "limits: {cpu: 2, memory: 1Gi}", {.memoryLimit = Bytes(kGi)}, {}},
      {"a part of a core is never pinned", "limits: {cpu: 1500m, memory: 1Gi}", {.memoryLimit = Bytes(kGi)}, cpu},
  };
  for (const Case& it : cases) {
    Snapshot snapshot = cluster({pod("p", asking(it.resources))});
    std::vector<CgroupReport> cgroups{container("p", it.kernel)};
    if (it.otherPodsHaveQuotas) cgroups.push_back(container("other", {.cpuLimit = Millicores(100)}));
    observe(snapshot, cgroups);
    Names evidence;
    for (const Finding& finding : ofType("drift", runAll(snapshot))) {
      for (const auto& entry : finding.evidence) evidence.push_back(entry.first);
    }
    std::erase(evidence, "cgroup");
    EXPECT_EQ(evidence, it.evidence) << it.name;
  }
}

TEST(Findings, OfAPodsOwnCgroup) {
  struct Case {
    const char* name;
    std::vector<PodPtr> pods;
    const char* drift;
    const char* orphan;
  };
  // The cgroup of pod p has a limit of 2Gi.
  const PodPtr drifted = pod("p", asking("limits: {memory: 1Gi}"));
  const Case cases[] = {
      {"its limit is the containers' sum",
       {pod("p", "containers: [{name: a, resources: &r {limits: {memory: 1Gi}}}, {name: b, resources: *r}]")},
       "",
       ""},
      {"it is not", {drifted}, "warning", ""},
      {"during a resize", {edited(drifted, [](Pod& it) { it.resizing = true; })}, "", ""},
      {"during deletion", {edited(drifted, [](Pod& it) { it.terminating = true; })}, "", ""},
      {"a finished pod is still known", {edited(drifted, [](Pod& it) { it.phase = "Succeeded"; })}, "", ""},
      {"a static pod goes by its config hash",
       {edited(pod("mirror", asking("limits: {memory: 2Gi}")), [](Pod& it) { it.cgroupUid = "p"; })},
       "",
       ""},
      {"the pod is gone", {pod("other", kGuaranteed)}, "", "warning"},
  };
  for (const Case& it : cases) {
    Snapshot snapshot = cluster(it.pods);
    observe(snapshot, {{.path = "/p",
                        .kind = CgroupKind::Pod,
                        .podUid = "p",
                        .enforced = {.memoryLimit = Bytes(2 * kGi)},
                        .usage = {.memory = Bytes(1)}}});
    EXPECT_EQ(severitiesOf("drift", runAll(snapshot)), it.drift) << it.name;
    EXPECT_EQ(severitiesOf("orphan-cgroup", runAll(snapshot)), it.orphan) << it.name;
  }
}

TEST(CpuWeight, RisesWithTheRequestAndStaysInTheKernelsRange) {
  EXPECT_EQ(weightsFor(2).logarithmic, 1);
  EXPECT_EQ(weightsFor(262144).linear, 10000);
  EXPECT_EQ(weightsFor(262144).logarithmic, 10000);
  EXPECT_EQ(sharesFor(Millicores(INT64_MAX)), 262144);
  EXPECT_TRUE(rc::check([](uint16_t request, uint16_t more) {
    const CpuWeights smaller = weightsFor(sharesFor(Millicores(request)));
    const CpuWeights larger = weightsFor(sharesFor(Millicores(request + int64_t{8} * more)));
    RC_ASSERT(1 <= smaller.linear && smaller.linear <= larger.linear && larger.linear <= 10000);
    RC_ASSERT(1 <= smaller.logarithmic && smaller.logarithmic <= larger.logarithmic && larger.logarithmic <= 10000);
  }));
}

TEST(Victims, AreChosenDifferentlyByTheKernelAndTheKubelet) {
  struct Case {
    const char* name;
    std::vector<PodPtr> pods;
    ByName<int64_t> usedMi;
    Names kernel;
    Names kubelet;
  };
  const std::string requesting = asking("requests: {memory: 2Gi}");
  const Case cases[] = {
      {"the kernel ignores priority",
       {pod("best-effort", asking("") + ", priority: 100"), pod("guaranteed", kGuaranteed), pod("over", requesting)},
       {{"best-effort", 1024}, {"guaranteed", 1024}, {"over", 2560}},
       {"best-effort", "over", "guaranteed"},
       {"over", "best-effort", "guaranteed"}},
      {"the larger excess goes first, and three are named",
       {pod("a", requesting), pod("b", requesting), pod("c", requesting), pod("d", requesting)},
       {{"a", 100}, {"b", 2100}, {"c", 3000}, {"d", 200}},
       {"c", "b", "d"},
       {"c", "b", "d"}},
      {"the kubelet spares critical pods",
       {pod("cluster", asking("") + ", priority: 2000000000"), pod("guaranteed", kGuaranteed),
        pod("node", asking("") + ", priority: 2000001000")},
       {{"cluster", 10}, {"guaranteed", 1000}, {"node", 10}},
       {"cluster", "guaranteed", "node"},
       {"guaranteed"}},
      {"an unmeasured pod is taken to be at its limit",
       {pod("a", asking("requests: {memory: 1Gi}, limits: {memory: 2Gi}")),
        pod("b", asking("requests: {memory: 1Gi}, limits: {memory: 4Gi}"))},
       {},
       {"b", "a"},
       {"b", "a"}},
  };
  const auto qualified = [](Names names) {
    for (std::string& name : names) name.insert(0, "default/");
    return names;
  };
  for (const Case& it : cases) {
    Snapshot snapshot = cluster(it.pods);
    std::vector<CgroupReport> cgroups;
    for (const auto& [name, used] : it.usedMi) cgroups.push_back(container(name, {}, used * kMi));
    observe(snapshot, cgroups);
    const Victims victims = firstVictims(snapshot, "n", Amount(8 * kGi));
    EXPECT_EQ(victims.kernel, qualified(it.kernel)) << it.name;
    EXPECT_EQ(victims.kubelet, qualified(it.kubelet)) << it.name;
  }
}

}  // namespace
}  // namespace allot::test::findings
