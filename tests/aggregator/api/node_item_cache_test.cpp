#include "aggregator/api/node_item_cache.h"

#include <gtest/gtest.h>

namespace allot::api {
namespace {

NodeItemPtr onlyItem(NodeItemCache& cache, const Snapshot& snapshot) {
  const auto all = [](std::string_view /*name*/, const Labels& /*labels*/) { return true; };
  return cache.itemsOf(snapshot, all, [](const NodeView& node) { return node.name; }).at(0);
}

std::optional<Amount> cpuUsedBy(const NodeItemPtr& item) { return item->resources.at("cpu").used; }

Snapshot snapshotOfOneNode() {
  Snapshot snapshot{.time = Time(1000h)};
  const auto node = std::make_shared<Node>();
  node->name = "a";
  snapshot.setNodes({{"a", node}});
  return snapshot;
}

TEST(NodeItemCache, KeepsAnItemUntilItsReportGoesStale) {
  NodeItemCache cache;
  Snapshot snapshot = snapshotOfOneNode();
  Measurement measurement{.interval = 10s};
  measurement.usage.cpu = Millicores(300);
  snapshot.observations["a"] = std::make_shared<Observation>(measurement, snapshot.time, snapshot.time);
  const NodeItemPtr fresh = onlyItem(cache, snapshot);
  EXPECT_EQ(cpuUsedBy(fresh), Amount(300));
  snapshot.time += 1s;
  EXPECT_EQ(onlyItem(cache, snapshot), fresh);
  snapshot.time += 1h;
  EXPECT_TRUE(onlyItem(cache, snapshot)->stale);
  EXPECT_EQ(cpuUsedBy(onlyItem(cache, snapshot)), std::nullopt);
}

TEST(NodeItemCache, FollowsTheMetricsApi) {
  NodeItemCache cache;
  Snapshot snapshot = snapshotOfOneNode();
  for (const int64_t used : {100, 200}) {
    const auto metrics = std::make_shared<ClusterMetrics>();
    metrics->time = snapshot.time;
    metrics->nodes["a"].cpu = Millicores(used);
    snapshot.metrics = metrics;
    EXPECT_EQ(cpuUsedBy(onlyItem(cache, snapshot)), Amount(used));
  }
  snapshot.time += 1h;
  EXPECT_EQ(cpuUsedBy(onlyItem(cache, snapshot)), std::nullopt);
}

}  // namespace
}  // namespace allot::api
