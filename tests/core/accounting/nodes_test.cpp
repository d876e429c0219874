#include "core/accounting/nodes.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/core/builders.h"

namespace allot::test {
namespace {

constexpr std::optional<Amount> kUnknown = std::nullopt;
constexpr std::optional<Amount> kUnlimited = std::nullopt;

PodPtr changed(const PodPtr& original, void (*change)(Pod&)) {
  Pod copy = *original;
  change(copy);
  return std::make_shared<Pod>(std::move(copy));
}

TEST(NodeView, AddsUpRequestsAndLimits) {
  struct Case {
    const char* name;
    std::vector<PodPtr> pods;
    int64_t count;
    int64_t free;  // Of the node's 4 cores.
    std::optional<Amount> limits;
    int64_t unbounded;
    std::optional<double> overcommit;
  };
  const std::string oneOfThree = asking("requests: {cpu: 1}, limits: {cpu: 3}");
  const Case cases[] = {
      {"an empty node", {}, 0, 4000, Amount(0), 0, 0},
      {"limits may exceed capacity", {pod("a", oneOfThree), pod("b", oneOfThree)}, 2, 2000, Amount(6000), 0, 1.5},
      {"finished pods don't count",
       {pod("a", oneOfThree, "phase: Succeeded"), pod("b", oneOfThree, "phase: Failed")},
       0,
       4000,
       Amount(0),
       0,
       0},
      {"a terminating pod does",
       {changed(pod("a", oneOfThree), [](Pod& it) { it.terminating = true; })},
       1,
       3000,
       Amount(3000),
       0,
       0.75},
      {"a pod without a node doesn't",
       {changed(pod("a", oneOfThree), [](Pod& it) { it.node.clear(); })},
       0,
       4000,
       Amount(0),
       0,
       0},
      {"free may be negative, and no limit is not 0",
       {pod("a", asking("requests: {cpu: 5}"))},
       1,
       -1000,
       kUnlimited,
       1,
       std::nullopt},
      {"unbounded containers are counted apart",
       {pod("a", oneOfThree), pod("b", asking(""))},
       2,
       3000,
       Amount(3000),
       1,
       0.75},
      {"a sidecar can be unbounded, and an init container can't",
       {pod("a", oneOfThree + ", initContainers: [{name: i}, {name: s, restartPolicy: Always}]")},
       1,
       3000,
       Amount(3000),
       1,
       0.75},
      {"a limit at pod level bounds the containers",
       {pod("a", asking("") + ", resources: {requests: {cpu: 1}, limits: {cpu: 2}}")},
       1,
       3000,
       Amount(2000),
       0,
       0.5},
  };
  for (const Case& it : cases) {
    // All pods are in one namespace, so that its view must equal the whole node's.
    for (const char* ns : {"", "default"}) {
      SCOPED_TRACE(fmt::format("{}, namespace '{}'", it.name, ns));
      const NodeView view = nodeViewOf(cluster(it.pods), "n", ns);
      const Figures& cpu = view.resources.at("cpu");
      EXPECT_EQ(view.pods, it.count);
      EXPECT_EQ(view.resources.at("pods").requested, Amount(it.count));
      EXPECT_EQ(cpu.free(), Amount(it.free));
      EXPECT_EQ(cpu.limits, it.limits);
      EXPECT_EQ(cpu.unbounded, it.unbounded);
      EXPECT_EQ(cpu.overcommit(), it.overcommit);
    }
  }
}

TEST(NodeView, TakesAResourceThatTheNodeLacksAsZero) {
  const NodeView view = nodeViewOf(cluster({pod("a", asking("limits: {example.com/gpu: 2}"))}), "n");
  EXPECT_EQ(view.resources.at("example.com/gpu").free(), Amount(-2));
}

TEST(NodeView, OfAPlainHostHasNoRequests) {
  Snapshot snapshot = cluster({});
  snapshot.observations["host"] = std::make_shared<Observation>(
      Measurement{.interval = 10s, .cpuCapacity = Millicores(2000), .cpuLimits = {Millicores(3000), 4}}, snapshot.time,
      snapshot.time);
  const std::vector<NodeView> nodes = nodesOf(snapshot);
  ASSERT_EQ(nodes.size(), 2);
  EXPECT_EQ(nodes[0].name, "host");
  const Figures& cpu = nodes[0].resources.at("cpu");
  EXPECT_EQ(cpu.requested, kUnknown);
  EXPECT_EQ(cpu.overcommit(), 1.5);
  EXPECT_EQ(cpu.unbounded, 4);
  EXPECT_EQ(nodesOf(snapshot, "default").size(), 1);
}

TEST(Usage, ComesFromTheAgentAndOtherwiseFromTheMetricsApi) {
  struct Case {
    const char* name;
    std::optional<Duration> agentAge;
    std::optional<Duration> metricsAge;
    UsageSource source;
    std::optional<Amount> memory;
  };
  const Case cases[] = {
      {"the agent comes first", 0s, 0s, UsageSource::Agent, Amount(100)},
      {"also after two missed reports", 29s, 0s, UsageSource::Agent, Amount(100)},
      {"no agent", std::nullopt, 15s, UsageSource::MetricsApi, Amount(200)},
      {"a silent agent", 1min, 15s, UsageSource::MetricsApi, Amount(200)},
      {"a silent agent gives nothing, not 0", 1min, std::nullopt, UsageSource::Stale, kUnknown},
      {"old metrics give nothing", std::nullopt, 5min, UsageSource::None, kUnknown},
      {"no source", std::nullopt, std::nullopt, UsageSource::None, kUnknown},
  };
  for (const Case& it : cases) {
    SCOPED_TRACE(it.name);
    Snapshot snapshot = cluster({pod("p", asking(""))});
    if (it.agentAge) {
      observe(snapshot, {container("p", {}, 100)}, {.memory = Bytes(100)});
      snapshot.time += *it.agentAge;
    }
    if (it.metricsAge) {
      const Usage usage{.memory = Bytes(200)};
      snapshot.metrics = std::make_shared<ClusterMetrics>(
          ClusterMetrics{snapshot.time - *it.metricsAge, {{"n", usage}}, {{"default/p", {{"c", usage}}}}});
    }
    const Pod& only = *snapshot.pods().front();
    EXPECT_EQ(usageOf(snapshot, only).source, it.source);
    EXPECT_EQ(amountOf(usageOf(snapshot, only).usage.memory), it.memory);
    EXPECT_EQ(containersOf(snapshot, only).at(0).resources.at("memory").used, it.memory);
    EXPECT_EQ(nodeViewOf(snapshot, "n").source, it.source);
    EXPECT_EQ(nodeViewOf(snapshot, "n").resources.at("memory").used, it.memory);
    EXPECT_EQ(totalOf(nodesOf(snapshot)).unmeasured, it.memory ? 0 : 1);
    EXPECT_EQ(byNamespace(snapshot, {&only}).at(0).unmeasured, it.memory ? 0 : 1);
  }
}

TEST(Usage, OfAPodIncludesContainersOutsideItsCgroup) {
  Snapshot snapshot = cluster({pod("p", asking(""))});
  CgroupReport outside = container("p", {}, 7);
  outside.path = "/elsewhere";
  observe(snapshot, {{.path = "/p", .kind = CgroupKind::Pod, .podUid = "p", .usage = {.memory = Bytes(100)}},
                     container("p", {}, 90),
                     outside});
  EXPECT_EQ(usageOf(snapshot, *snapshot.pods()[0]).usage.memory.get(), Bytes(107));
}

TEST(Groups, AddUpToTheSameHoweverTheyAreCut) {
  EXPECT_TRUE(rc::check([] {
    const auto below = [](int end) { return *rc::gen::resize(100, rc::gen::inRange(0, end)); };
    ByName<PodPtr> byKey;
    Amount boundRequests;
    Amount allRequests;
    int64_t pending = 0;
    for (int i = below(20); i > 0; --i) {
      const Amount request(below(3000));
      Pod made{.ns = fmt::format("ns{}", below(3)),
               .name = fmt::format("p{}", i),
               .node = *rc::gen::element<std::string>("", "a", "b", "c"),
               .phase = *rc::gen::element<std::string>("Running", "Running", "Succeeded"),
               .owner = {"Deployment", fmt::format("w{}", below(3))},
               .effective = std::make_shared<EffectiveRequests>(EffectiveRequests{.requests = {{"cpu", request}}})};
      byKey[made.key()] = std::make_shared<Pod>(made);
      if (made.finished()) continue;
      allRequests += request;
      if (made.node.empty()) {
        ++pending;
      } else {
        boundRequests += request;
      }
    }
    std::vector<PodPtr> owned;
    std::vector<const Pod*> pods;
    for (const auto& entry : byKey) pods.push_back(owned.emplace_back(entry.second).get());
    Snapshot snapshot;
    snapshot.setPods(owned);
    snapshot.setNodes({{"a", std::make_shared<Node>(Node{"a", {{"pool", "x"}}})},
                       {"b", std::make_shared<Node>(Node{"b", {{"pool", "x"}}})},
                       {"c", std::make_shared<Node>(Node{"c"})}});

    const auto requested = [](const auto& groups) {
      Amount sum;
      for (const auto& group : groups) sum += group.resources.at("cpu").requested.value();
      return sum;
    };
    RC_ASSERT(totalOf(nodesOf(snapshot)).resources.at("cpu").requested.value() == boundRequests);
    RC_ASSERT(requested(byLabel(nodesOf(snapshot), "pool")) == boundRequests);
    RC_ASSERT(requested(nodesOf(snapshot, "ns0")) + requested(nodesOf(snapshot, "ns1")) +
                  requested(nodesOf(snapshot, "ns2")) ==
              boundRequests);
    RC_ASSERT(requested(byNamespace(snapshot, pods)) == allRequests);
    RC_ASSERT(requested(byWorkload(snapshot, pods)) == allRequests);
    for (const PodGroup& group : byWorkload(snapshot, pods)) pending -= group.pending;
    RC_ASSERT(pending == 0);
  }));
}

}  // namespace
}  // namespace allot::test
