#include <gtest/gtest.h>

#include "aggregator/cluster/cache/caches.h"
#include "core/model/kinds/admission.h"
#include "core/model/kinds/builtin.h"
#include "core/model/kinds/workload.h"

namespace allot::test {
namespace {

using enum Health::State;

template <class Kind>
ObjectPtr objectOf(const std::string& kind, const std::string& name, const std::string& uid = "") {
  auto object = std::make_shared<Kind>();
  object->meta = {kind, "default", name, uid};
  return object;
}

}  // namespace

TEST(KindCache, AChangeToOneDeploymentRebuildsNothingElse) {
  Caches caches(Origin::Cluster);
  caches.ofKind("Deployment").put("/apps", objectOf<Workload>("Deployment", "web"));
  caches.ofKind("LimitRange").put("/core", objectOf<LimitRange>("LimitRange", "defaults"));
  const Snapshot before = caches.snapshot();
  caches.ofKind("Deployment").put("/apps", objectOf<Workload>("Deployment", "api"));
  const Snapshot after = caches.snapshot();

  EXPECT_EQ(before.kindNamed("Deployment").objects.size(), 1);
  EXPECT_EQ(after.kindNamed("Deployment").objects.size(), 2);
  EXPECT_EQ(&before.kindNamed("LimitRange"), &after.kindNamed("LimitRange"));
  EXPECT_EQ(before.nodeIndex, after.nodeIndex);
  EXPECT_EQ(before.podIndex, after.podIndex);
}

TEST(KindCache, AKindIsAsHealthyAsItsWorstSource) {
  struct Case {
    std::string name;
    std::vector<Health::State> sources;
    bool complete;
  };
  const std::vector<Case> cases{
      {"no source", {}, true},
      {"listed", {Listed}, true},
      {"its CRD is not installed", {NotServed}, true},
      {"not listed yet", {Pending}, false},
      {"failing", {Failed}, false},
      {"one of two fails", {Listed, Failed}, false},
  };
  for (const Case& row : cases) {
    Caches caches(Origin::Cluster);
    for (size_t i = 0; i < row.sources.size(); ++i) {
      caches.ofKind("LimitRange").setHealth("/" + std::to_string(i), {row.sources[i]});
    }
    const Snapshot snapshot = caches.snapshot();
    Gaps gaps;
    snapshot.all<LimitRange>().notingGap(gaps);
    EXPECT_EQ(snapshot.all<LimitRange>().ifComplete().has_value(), row.complete) << row.name;
    EXPECT_EQ(gaps.empty(), row.complete) << row.name;
    EXPECT_TRUE(snapshot.all<ResourceQuota>().ifComplete()) << row.name;
  }
}

TEST(KindCache, TheClustersObjectHidesOneOfTheSameNameInAFile) {
  Caches caches(Origin::Cluster);
  KindCache& cache = caches.ofKind("LimitRange");
  cache.put(kFromFiles, objectOf<LimitRange>("LimitRange", "defaults", "of the file"));
  cache.put("/core", objectOf<LimitRange>("LimitRange", "defaults", "of the cluster"));
  EXPECT_EQ(cache.snapshot()->objects.at(0)->meta.uid, "of the cluster");
  cache.remove("/core", "default/defaults");
  EXPECT_EQ(cache.snapshot()->objects.at(0)->meta.uid, "of the file");
}

}  // namespace allot::test
