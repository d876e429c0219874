#include "core/contention/unused.h"

namespace allot {

/// The kernel adds the pods up in `kubepods`, second by second. Without that, the whole node is the next best sum.
static std::vector<history::Series> seriesOfAllPods(const history::SeriesReader& reader, const std::string& node,
                                                    Time from, Time until) {
  std::vector<history::Series> all =
      reader.findSeries({.level = history::Level::Cgroup, .node = node, .from = from, .until = until});
  std::erase_if(all, [](const history::Series& it) { return it.kind != CgroupKind::Kubepods; });
  if (all.empty())
    return reader.findSeries({.level = history::Level::Node, .node = node, .from = from, .until = until});
  return {std::ranges::min(all, {}, [](const history::Series& it) { return it.cgroup.size(); })};
}

UnusedRequests unusedOn(const history::SeriesReader& reader, const Snapshot& snapshot, const std::string& node,
                        Time from, Time until) {
  history::SliceSum sum(false);
  bool isMeasured = false;
  reader.scan(seriesOfAllPods(reader, node, from, until), {from, until, 24h},
              [&](const history::Series& /*series*/, const std::vector<history::Slice>& slices) {
                for (const history::Slice& slice : slices) sum.add(slice);
                isMeasured = true;
              });
  const history::Slice whole = sum.take(from);
  const Usage usage = whole.usage();
  const NodePodsPtr* pods = lookup(snapshot.podIndex->byNode, node);
  const Amounts requests = pods == nullptr ? Amounts() : (*pods)->sums().requests;
  return {node,
          isMeasured ? whole.covered() : 0s,
          {{std::string(kCpu), {amountIn(requests, kCpu), amountOf(usage.highestCpu())}},
           {std::string(kMemory), {amountIn(requests, kMemory), amountOf(usage.highestMemory())}}}};
}

}  // namespace allot
