#include "aggregator/recording/rewind.h"

#include <algorithm>
#include <set>

#include "aggregator/cluster/files/replay.h"
#include "aggregator/store/records/specs.h"
#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// A cache may be behind its history by as long as a list takes.
constexpr Duration kCacheLag = 10min;
constexpr size_t kFewChanges = 1000;

/// The versions that differ between a past moment and the present.
struct ChangedSpecs {
  std::vector<history::StoredSpec> ended, begun;
};

/// It is empty where so much has changed that reading the whole moment is quicker.
std::optional<ChangedSpecs> readChangedSpecs(history::Database& db, const Snapshot& present, Time time) {
  size_t room = kFewChanges;
  for (const auto& entry : present.podIndex->byNode) room += entry.second->pods().size() / 2;
  ChangedSpecs changed;
  const auto into = [&room](std::vector<history::StoredSpec>& specs) {
    return [&](history::StoredSpec spec) {
      const bool matters = spec.kind == "Pod" || spec.kind == "Node" || spec.kind == kLeftOutKind ||
                           spec.source == kFromListHealth || spec.source == kFromFiles;
      if (!matters || room == 0) return;
      --room;
      specs.push_back(std::move(spec));
    };
  };
  history::readSpecsBegunSince(db, time, present.time - kCacheLag, into(changed.begun));
  if (room > 0) history::readSpecsEndedSince(db, time, into(changed.ended));
  return room > 0 && !db.metDamage() ? std::optional(std::move(changed)) : std::nullopt;
}

class Rewinder {
 public:
  explicit Rewinder(const Snapshot& present) : present_(present), nodes_(present.nodes()) {}

  /// Each returns false for a version that it can't deal with. Take away all that have begun before putting any back.
  bool takeAway(const history::StoredSpec& spec) {
    const Replay::Decoded decoded = decode(spec);
    if (const auto* node = std::get_if<NodePtr>(&decoded)) nodes_.erase((*node)->name);
    if (const auto* pod = std::get_if<PodPtr>(&decoded)) noteChanged(**pod);
    return !std::holds_alternative<Replay::LeftOut>(decoded);
  }
  bool putBack(const history::StoredSpec& spec) {
    const Replay::Decoded decoded = decode(spec);
    if (const auto* node = std::get_if<NodePtr>(&decoded)) {
      nodes_[(*node)->name] = *node;
      return true;
    }
    if (const auto* pod = std::get_if<PodPtr>(&decoded)) {
      noteChanged(**pod);
      if (!(*pod)->node.empty()) podsBack_[(*pod)->node].push_back(*pod);
      return true;
    }
    const auto* list = std::get_if<ListHealthRecord>(&decoded);
    return list != nullptr && (list->health.complete() || (list->kind != "Pod" && list->kind != "Node"));
  }

  Snapshot finish(Time time) {
    auto index = std::make_shared<PodIndex>(PodIndex{.byNode = present_.podIndex->byNode});
    for (auto& [node, pods] : podsBack_) {
      if (const NodePodsPtr* live = lookup(index->byNode, node)) {
        std::ranges::copy_if((*live)->owned(), std::back_inserter(pods),
                             [&](const PodPtr& pod) { return !changedPods_.contains(pod->key()); });
      }
      std::ranges::sort(pods, {}, [](const PodPtr& pod) { return pod->key(); });
      index->byNode[node] = std::make_shared<NodePods>(std::move(pods));
    }
    Snapshot past{.time = time,
                  .origin = present_.origin,
                  .podIndex = std::move(index),
                  .nodeHealth = present_.nodeHealth,
                  .podHealth = present_.podHealth};
    past.setNodes(std::move(nodes_));
    return past;
  }

 private:
  Replay::Decoded decode(const history::StoredSpec& spec) {
    return Replay::decode(spec.source, spec.kind, parser_.parse(spec.text()));
  }
  void noteChanged(const Pod& pod) {
    changedPods_.insert(pod.key());
    if (!pod.node.empty()) podsBack_.try_emplace(pod.node);
  }

  const Snapshot& present_;
  json::Parser parser_;
  ByName<NodePtr> nodes_;
  std::set<std::string> changedPods_;
  ByName<std::vector<PodPtr>> podsBack_;  ///< It has each node whose pods have changed.
};

}  // namespace

std::optional<Snapshot> rewindNodes(history::Database& db, const Snapshot& present, Time time) {
  const bool lacksObjects = std::ranges::count(present.notices, notice::kObjectLeftOut, &Notice::code) > 0;
  if (present.origin != Origin::Cluster || !present.current() || lacksObjects) return std::nullopt;
  const std::optional<ChangedSpecs> changed = readChangedSpecs(db, present, time);
  if (!changed) return std::nullopt;
  Rewinder rewinder(present);
  bool succeeded = false;
  db.unlessDamaged([&] {
    succeeded = std::ranges::all_of(changed->begun, [&](const auto& spec) { return rewinder.takeAway(spec); }) &&
                std::ranges::all_of(changed->ended, [&](const auto& spec) { return rewinder.putBack(spec); });
  });
  return succeeded ? std::optional(rewinder.finish(time)) : std::nullopt;
}

}  // namespace allot
