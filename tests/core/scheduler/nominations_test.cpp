#include <gtest/gtest.h>

#include "core/scheduler/simulation.h"
#include "tests/core/manifests.h"

namespace allot::test::manifest {
namespace {

std::string nominee(PodFields fields, const std::string& node = "a") {
  fields.status = "nominatedNodeName: " + node;
  return pod("nominee", fields);
}

std::string requiresWeb(const std::string& side) {
  return "affinity: {" + side +
         ": {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: "
         "web}}}]}}";
}

}  // namespace

TEST(Nominations, HoldTheirNode) {
  struct Case {
    std::string name;
    std::string nominee;
    PodFields pod;
    std::string expected;  ///< Why the pod doesn't fit on node a. Node b, in the same zone, is not held.
  };
  const PodFields big{.requests = "cpu: 3", .spec = "priority: 10"};
  const std::string port = "ports: [{containerPort: 1, hostPort: 80}]";
  const std::vector<Case> cases{
      {"against a lower priority", nominee(big), {.requests = "cpu: 2"}, "1 Insufficient cpu"},
      {"against an equal one", nominee(big), big, "1 Insufficient cpu"},
      {"not against a higher one", nominee(big), {.requests = "cpu: 2", .spec = "priority: 11"}, ""},
      {"there is room for both", nominee(big), {.requests = "cpu: 1"}, ""},
      {"a node that is gone", nominee(big, "gone"), big, ""},
      {"a host port",
       nominee({.container = port}),
       {.container = port},
       "1 node(s) didn't have free ports for the requested pod ports"},
      {"the nominee's anti-affinity",
       nominee({.spec = requiresWeb("podAntiAffinity")}),
       {.labels = "app: web"},
       "1 node(s) didn't satisfy existing pods anti-affinity rules"},
  };
  for (const Case& row : cases) {
    SCOPED_TRACE(row.name);
    const Snapshot snapshot = snapshotOf({node("a", {"zone: z"}), node("b", {"zone: z"}), row.nominee});
    const PodPtr subject = snapshotOf({pod("subject", row.pod)}).pods().at(0);
    Gaps gaps;
    Simulation simulation(snapshot, gaps);
    EXPECT_EQ(formatReasons(simulation.diagnose(*subject).summary()), row.expected);
    EXPECT_EQ(formatReasons(simulation.diagnose(*subject, 0).summary()), row.expected);
    EXPECT_EQ(simulation.fits(*subject, 0), row.expected.empty());
    EXPECT_EQ(simulation.feasibleNodes(*subject), row.expected.empty() ? NodeSet({0, 1}) : NodeSet({1}));
    EXPECT_TRUE(simulation.cluster().podsOn(0).empty());
  }
}

TEST(Nominations, SatisfyNoAffinity) {
  const Snapshot snapshot = snapshotOf({node("a", {"zone: z"}), nominee({.labels = "app: web"})});
  const PodPtr subject = snapshotOf({pod("subject", {.spec = requiresWeb("podAffinity")})}).pods().at(0);
  Gaps gaps;
  Simulation simulation(snapshot, gaps);
  EXPECT_FALSE(simulation.selectNode(*subject));
  EXPECT_EQ(formatReasons(simulation.diagnose(*subject).summary()), "1 node(s) didn't match pod affinity rules");
}

TEST(Nominations, AreTriedFirstAndEndWithTheBinding) {
  const Snapshot snapshot = snapshotOf({node("a"), node("b"), nominee({.requests = "cpu: 3"}, "b")});
  const Pod copy = *snapshot.pod("default", "nominee");
  const PodPtr other = snapshotOf({pod("other", {.requests = "cpu: 2"})}).pods().at(0);
  Gaps gaps;
  Simulation simulation(snapshot, gaps);
  EXPECT_EQ(simulation.selectNode(copy), 1U);

  Simulation::Checkpoint checkpoint(simulation);
  simulation.bind(copy, 0);
  EXPECT_EQ(simulation.feasibleNodes(*other), NodeSet({1}));
  checkpoint.rollback();
  EXPECT_EQ(simulation.feasibleNodes(*other), NodeSet({0}));

  simulation.dropNomination(copy);
  EXPECT_TRUE(simulation.nomineesOn(1).empty());
  EXPECT_EQ(simulation.selectNode(copy), 0U);
  checkpoint.rollback();
  EXPECT_EQ(simulation.nomineesOn(1), std::vector{snapshot.pod("default", "nominee")});
}

}  // namespace allot::test::manifest
