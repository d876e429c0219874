#include "core/placement/what_if/plan.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "core/model/kinds/policy.h"
#include "tests/core/builders.h"

namespace allot::test {
namespace {

int between(int min, int max) { return *rc::gen::resize(100, rc::gen::inRange(min, max + 1)); }

/// Nodes of pools 0, 1 and 2, under one policy for app=web.
Snapshot pooled(const std::vector<int>& cores, std::vector<Subset> subsets) {
  ByName<NodePtr> nodes;
  for (size_t i = 0; i < cores.size(); ++i) {
    const std::string name = fmt::format("n{}", i);
    nodes[name] =
        std::make_shared<Node>(Node{.name = name,
                                    .labels = {{"pool", std::to_string(i % 3)}},
                                    .allocatable = {{"cpu", Amount(1000LL * cores[i])}, {"pods", Amount(8)}}});
  }
  for (size_t i = 0; i < subsets.size(); ++i)
    subsets[i].nodes = selectorOf({{"pool", subsets[i].name = std::to_string(i)}});
  Policy policy{.selector = {{"app", "web"}}, .subsets = std::move(subsets)};
  policy.meta = {"ResourcePolicy", "default", "web"};
  Snapshot snapshot{.time = now()};
  snapshot.setNodes(std::move(nodes));
  snapshot.putObjects({std::make_shared<Policy>(std::move(policy))});
  return snapshot;
}

Pod web(std::string_view name, int millicores) {
  Pod made = *pod(name, asking(fmt::format("requests: {{cpu: {}m}}", millicores)));
  made.node.clear();
  made.labels = {{"app", "web"}};
  return made;
}

Workload workload(const std::string& name, int replicas, int millicores) {
  Workload made = workloadNamed("default", {"Deployment", name});
  made.tasks.push_back({"", {web(name, millicores)}, replicas});
  return made;
}

std::vector<Placement> plan(const Snapshot& snapshot, const std::vector<const Pod*>& displaced,
                            const std::vector<Workload>& workloads, const PlanOptions& options) {
  Gaps gaps;
  Simulation simulation(snapshot, gaps, options.strategy);
  return allot::plan(snapshot, simulation, {displaced, workloads}, options, gaps).placements;
}

std::string summary(const std::vector<Placement>& placements) {
  std::string text;
  for (const Placement& placement : placements) {
    for (const PodPlacement& spot : placement.add) text += spot.node + spot.subset;
    for (const PodPlacement& spot : placement.pending) text += spot.subset + formatReasons(spot.reasons);
  }
  return text;
}

}  // namespace

TEST(Plan, KeepsEveryBoundAndGivesTheSameAnswerTwice) {
  EXPECT_TRUE(rc::check([] {
    std::vector<int> cores(between(1, 7));
    for (int& count : cores) count = between(1, 4);
    std::vector<Subset> subsets(between(1, 3));
    for (Subset& subset : subsets) {
      if (between(0, 1) == 1) subset.maxReplicas = between(0, 9);
      if (between(0, 2) == 1) subset.ratio = Ratio{Ratio::kOne / 10 * between(0, 10)};
      subset.mustFill = between(0, 3) == 1;
    }
    const std::vector<int> sizes{between(100, 2000), between(100, 2000)}, replicas{between(0, 20), between(0, 20)};
    const std::vector workloads{workload("a", replicas[0], sizes[0]), workload("b", replicas[1], sizes[1])};
    const Snapshot snapshot = pooled(cores, subsets);
    const PlanOptions options{between(0, 1) == 1 ? Strategy::MostRequested : Strategy::LeastRequested};
    const auto placements = plan(snapshot, {}, workloads, options);
    RC_ASSERT(summary(placements) == summary(plan(snapshot, {}, workloads, options)));

    ByName<int> cpu, pods, inSubset;
    for (size_t i = 0; i < 2; ++i) {
      RC_ASSERT(std::ssize(placements[i].add) + std::ssize(placements[i].pending) == replicas[i]);
      for (const PodPlacement& spot : placements[i].pending) ++inSubset[spot.subset];
      for (const PodPlacement& spot : placements[i].add) {
        RC_ASSERT((cpu[spot.node] += sizes[i]) <= amountIn(snapshot.node(spot.node)->allocatable, kCpu).value);
        RC_ASSERT(++pods[spot.node] <= 8);
        RC_ASSERT(snapshot.node(spot.node)->labels.at("pool") == spot.subset);
        ++inSubset[spot.subset];
      }
    }
    for (size_t i = 0; i < subsets.size(); ++i) {
      const int held = inSubset[std::to_string(i)];
      RC_ASSERT(held <= subsets[i].maxReplicas.value_or(held));
      if (subsets[i].ratio)
        RC_ASSERT(held <= (subsets[i].ratio->parts / (Ratio::kOne / 10) * (replicas[0] + replicas[1]) + 9) / 10);
    }
  }));
}

TEST(Plan, RatiosThatAddUpToOneLeaveNothingPending) {
  EXPECT_TRUE(rc::check([] {
    const int64_t first = between(0, 100), second = between(0, static_cast<int>(100 - first)),
                  hundredth = Ratio::kOne / 100;
    const Snapshot snapshot = pooled(std::vector(12, 8), {{.ratio = Ratio{first * hundredth}},
                                                          {.ratio = Ratio{second * hundredth}},
                                                          {.ratio = Ratio{(100 - first - second) * hundredth}}});
    RC_ASSERT(plan(snapshot, {}, {workload("a", between(1, 30), 100)}, {})[0].pending.empty());
  }));
}

}  // namespace allot::test
