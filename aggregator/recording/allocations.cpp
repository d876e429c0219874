#include "aggregator/recording/allocations.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "aggregator/store/records/allocations.h"
#include "aggregator/store/records/runs.h"
#include "core/accounting/nodes.h"

namespace allot {
namespace {

using history::AllocationInterval;
using history::contentDigest;

constexpr Duration kHeartbeatEvery = 2s;
constexpr size_t kBatchSize = 1000;

/// Empty for no pod, or for one that has finished.
std::optional<AllocationInterval> allocationOfPod(const Pod* pod) {
  if (pod == nullptr || pod->finished()) return std::nullopt;
  static const Snapshot kUnmeasured;
  ByName<ResourceSummary> summaries;
  summaries.emplace("", summaryOf(*pod, {}));
  for (ContainerView& view : containersOf(kUnmeasured, *pod))
    summaries.emplace(view.container->name, std::move(view.resources));
  return AllocationInterval{pod->node,       pod->ns,     pod->name,           pod->owner.kind,
                            pod->owner.name, pod->labels, std::move(summaries)};
}

std::optional<AllocationInterval> allocationOfNode(const Snapshot& snapshot, const std::string& name) {
  const Node* node = snapshot.node(name);
  if (node == nullptr) return std::nullopt;
  return AllocationInterval{
      .node = name, .labels = node->labels, .summaries = {{"", nodeViewOf(snapshot, name).resources}}};
}

bool differsOnlyInLabels(const AllocationInterval& stored, AllocationInterval present) {
  present.labels = stored.labels;
  return contentDigest(stored) == contentDigest(present);
}

/// The time from which a node has had all of its present pods.
Time lastPodCreation(const Snapshot& snapshot, const std::string& node) {
  Time last;
  for (const Pod* pod : snapshot.podsOn(node))
    last = std::max(last, pod->scheduling.created > Time() ? pod->scheduling.created : snapshot.time);
  return last;
}

/// Writes in short transactions, so that reports go on meanwhile.
class BatchWriter {
 public:
  explicit BatchWriter(history::Database& db) : db_(db) {}

  void begin(AllocationInterval interval, Time time) {
    interval.since = time;
    add({std::move(interval), std::nullopt});
  }
  void end(const AllocationInterval& names, Time time) { add({{names.node, names.ns, names.pod}, time}); }
  void change(const std::optional<AllocationInterval>& before, std::optional<AllocationInterval> after, Time time) {
    if (before && after && contentDigest(*before) == contentDigest(*after)) return;
    if (before) end(*before, time);
    if (after) begin(std::move(*after), time);
  }
  void flush() {
    if (waiting_.empty()) return;
    db_.transact([&] {
      for (const Write& write : waiting_) {
        if (write.endsAt) {
          history::endAllocation(db_, write.interval, *write.endsAt);
        } else {
          history::beginAllocation(db_, write.interval);
        }
      }
    });
    waiting_.clear();
  }

 private:
  struct Write {
    AllocationInterval interval;
    std::optional<Time> endsAt;  ///< Empty where it begins.
  };

  void add(Write write) {
    waiting_.push_back(std::move(write));
    if (waiting_.size() >= kBatchSize) flush();
  }

  history::Database& db_;
  std::vector<Write> waiting_;
};

/// Calls `visit(old, new)` for each pod that differs, with null for the side that lacks it. Both lists are sorted.
template <class Pods, class Visit>
void forEachChangedPod(const Pods& before, const Pods& after, const Visit& visit) {
  auto old = before.begin();
  for (const PodPtr& pod : after) {
    if (old != before.end() && *old == pod) {
      ++old;
      continue;
    }
    const std::string key = pod->key();
    for (; old != before.end() && (*old)->key() < key; ++old) visit(old->get(), nullptr);
    const Pod* previous = nullptr;
    if (old != before.end() && (*old)->key() == key) previous = (old++)->get();
    if (previous != pod.get()) visit(previous, pod.get());
  }
  for (; old != before.end(); ++old) visit(old->get(), nullptr);
}

template <class Map>
auto pointerIn(const Map& map, const std::string& key) {
  const auto* found = lookup(map, key);
  return found == nullptr ? nullptr : found->get();
}

}  // namespace

/// An open interval that still matches is taken to have held all along. One that doesn't is ended at the last
/// heartbeat, because nothing is known of the time after that.
void AllocationRecorder::reconcileWithStored(const Snapshot& snapshot) {
  std::optional<Time> lastHeartbeat;
  std::unordered_set<int64_t> stillOpen;
  std::vector<AllocationInterval> ended;
  const auto compare = [&](const AllocationInterval& stored) {
    const bool ofNode = stored.pod.empty();
    const auto present =
        ofNode ? allocationOfNode(snapshot, stored.node) : allocationOfPod(snapshot.pod(stored.ns, stored.pod));
    if (const int64_t digest = contentDigest(stored); present && contentDigest(*present) == digest) {
      stillOpen.insert(digest);
      return;
    }
    // New labels alone must not leave a hole in a node's figures.
    const bool figuresHeld = ofNode && present && differsOnlyInLabels(stored, *present);
    const Time until = figuresHeld ? snapshot.time : lastHeartbeat.value_or(snapshot.time);
    ended.push_back({.node = stored.node, .ns = stored.ns, .pod = stored.pod, .until = until});
  };
  db_.read([&](history::Database& db) {
    lastHeartbeat = history::lastHeartbeat(db);
    for (const bool ofNodes : {true, false}) {
      const history::AllocationFilter open{.ofNodes = ofNodes,
                                           .from = Time::max() - 1ms,
                                           .until = Time::max(),
                                           .content = history::AllocationFilter::Content::Everything};
      history::readAllocations(db, open, compare);
    }
  });

  BatchWriter writer(db_);
  for (const AllocationInterval& interval : ended) writer.end(interval, interval.until);
  // Files say since when their objects exist. So does a cluster, but its deleted pods would be missing from that past.
  const bool backdate = !lastHeartbeat && snapshot.origin == Origin::Files;
  const auto begin = [&](std::optional<AllocationInterval> interval, Time created) {
    if (!interval || (!stillOpen.empty() && stillOpen.contains(contentDigest(*interval)))) return;
    writer.begin(std::move(*interval), backdate && created > Time() ? std::min(created, snapshot.time) : snapshot.time);
  };
  for (const auto& entry : snapshot.nodes())
    begin(allocationOfNode(snapshot, entry.first), lastPodCreation(snapshot, entry.first));
  for (const PodPtr& pod : snapshot.pods()) begin(allocationOfPod(pod.get()), pod->scheduling.created);
  writer.flush();
}

void AllocationRecorder::recordChanges(const Snapshot& before, const Snapshot& after) {
  if (before.nodeIndex == after.nodeIndex && before.podIndex == after.podIndex) return;
  BatchWriter writer(db_);
  forEachChangedPod(before.pods(), after.pods(), [&](const Pod* was, const Pod* is) {
    writer.change(allocationOfPod(was), allocationOfPod(is), after.time);
  });
  for (const auto& [name, node] : after.nodes()) {
    const bool sameNode = pointerIn(before.nodes(), name) == node.get();
    const bool samePods = pointerIn(before.podIndex->byNode, name) == pointerIn(after.podIndex->byNode, name);
    if (!sameNode || !samePods)
      writer.change(allocationOfNode(before, name), allocationOfNode(after, name), after.time);
  }
  for (const auto& entry : before.nodes()) {
    if (!after.nodes().contains(entry.first)) writer.end({entry.first}, after.time);
  }
  writer.flush();
}

void AllocationRecorder::heartbeat(const Snapshot& snapshot) {
  // While the API server is away no change is seen, just as if the aggregator were down.
  if (!snapshot.current()) {
    runBegan_.reset();
    return;
  }
  if (runBegan_ > snapshot.time) runBegan_.reset();  // It began by a clock that was ahead.
  if (runBegan_ && std::chrono::abs(snapshot.time - lastHeartbeat_) < kHeartbeatEvery) return;
  // A write that fails ends the run too.
  const Time began = std::exchange(runBegan_, std::nullopt).value_or(snapshot.time);
  db_.transact([&] { history::saveHeartbeat(db_, began, snapshot.time); });
  runBegan_ = began;
  lastHeartbeat_ = snapshot.time;
}

void AllocationRecorder::record(const Snapshot& snapshot) {
  // If a write fails, `stored_` stays empty, and the next call looks at the file.
  if (const std::optional<Snapshot> stored = std::exchange(stored_, std::nullopt)) {
    recordChanges(*stored, snapshot);
  } else {
    reconcileWithStored(snapshot);
  }
  stored_ = Snapshot{.nodeIndex = snapshot.nodeIndex, .podIndex = snapshot.podIndex};
  heartbeat(snapshot);
}

}  // namespace allot
