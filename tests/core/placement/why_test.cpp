#include "core/placement/why.h"

#include <gtest/gtest.h>

#include "tests/core/manifests.h"

namespace allot::test::manifest {

TEST(Why, NamesTheNearestNodeAndWhatToChange) {
  struct Case {
    std::string name;
    Documents cluster;
    PodFields pod;
    bool canRun;
    std::string nearest;
    std::string change;  ///< Something that the proposed change must name.
    std::string notes;
  };
  const std::string twoCores = node("b", {.allocatable = "cpu: 2, memory: 8Gi, pods: 9"});
  const std::string gated = "schedulingGates: [{name: allot.dev/placement}]";
  const std::vector<Case> cases{
      {"it fits", {node("a")}, {}, true, "a", "", ""},
      {"there are no nodes", {}, {}, false, "", "node", ""},
      {"the node that lacks least", {twoCores, node("c")}, {.requests = "cpu: 4500m"}, false, "c", "4500m", ""},
      {"a lack of room is nearer than a taint",
       {node("a", {.spec = "taints: [{key: k, effect: NoSchedule}]"}), twoCores},
       {.requests = "cpu: 3"},
       false,
       "b",
       "cpu",
       ""},
      {"a taint",
       {node("a", {.spec = "taints: [{key: k, value: v, effect: NoSchedule}]"})},
       {},
       false,
       "a",
       "k=v:NoSchedule",
       ""},
      {"a label", {node("a")}, {.spec = "nodeSelector: {disk: ssd}"}, false, "a", "disk=ssd", ""},
      {"somebody's gate",
       {node("a")},
       {.spec = "schedulingGates: [{name: acme.dev/wait}]"},
       false,
       "a",
       "acme.dev/wait",
       "scheduling-gate"},
      {"Allot's gate", {node("a")}, {.spec = gated}, true, "a", "", "scheduling-gate"},
      {"an unknown scheduler",
       {node("a")},
       {.spec = "schedulerName: other"},
       false,
       "a",
       "schedulerName",
       "unknown-scheduler"},
      {"a claim",
       {node("a")},
       {.spec = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]"},
       true,
       "a",
       "",
       "not-modelled"},
      {"preemption might help",
       {node("a"), pod("low", {.node = "a", .requests = "cpu: 4"})},
       {.requests = "cpu: 1", .spec = "priority: 10"},
       false,
       "a",
       "cpu",
       "not-modelled"},
      {"its policy is full",
       {node("a", {"pool: first"}), policy({{"first", "maxReplicas: 1"}}),
        pod("w", {.node = "a", .labels = "app: web"})},
       {.labels = "app: web", .spec = gated},
       false,
       "a",
       "subset",
       "scheduling-gate"},
      {"it is tried in the subset that it would get",
       {node("a"), policy({{"first"}})},
       {.labels = "app: web", .spec = gated},
       false,
       "a",
       "pool=first",
       "scheduling-gate"},
  };
  for (Case row : cases) {
    SCOPED_TRACE(row.name);
    row.cluster.push_back(pod("subject", row.pod));
    const Snapshot snapshot = snapshotOf(row.cluster);
    const Explanation explanation = explain(snapshot, *snapshot.pod("default", "subject"));
    EXPECT_EQ(explanation.canRun, row.canRun);
    EXPECT_EQ(explanation.nodes.empty() ? "" : explanation.nodes.front().node, row.nearest);
    EXPECT_EQ(explanation.change.empty(), row.change.empty());
    EXPECT_TRUE(contains(explanation.change, row.change)) << explanation.change;
    EXPECT_EQ(codesOf(explanation.notes), row.notes);
  }
}

TEST(Why, SaysWhichKindsItHasNotSeenWhole) {
  for (const std::string kind : {"ResourcePolicy", "SchedulerDomain", "Namespace"}) {
    Snapshot snapshot = snapshotOf({node("a"), pod("subject")});
    failKind(snapshot, kind);
    Notices notices;
    explain(snapshot, *snapshot.pods().at(0)).gaps.addTo(notices);
    ASSERT_EQ(codesOf(notices), "kind-incomplete") << kind;
    EXPECT_EQ(notices[0].about, ObjectRef{kind});
  }
}

}  // namespace allot::test::manifest
