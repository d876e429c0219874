#include "aggregator/cluster/cache/pod_cache.h"

#include <algorithm>
#include <utility>

namespace allot {
namespace {

bool showsKill(const Pod& pod) {
  const auto isOom = [](const Boxed<Termination>& end) { return end && end->reason == "OOMKilled"; };
  const auto wasKilled = [&](const ContainerStatus& status) { return isOom(status.terminated) || isOom(status.last); };
  return pod.eviction || std::ranges::any_of(pod.statuses, wasKilled);
}

std::vector<PodPtr> valuesOf(const ByName<PodPtr>& pods) {
  std::vector<PodPtr> all;
  all.reserve(pods.size());
  for (const auto& entry : pods) all.push_back(entry.second);
  return all;
}

/// `pods` and the keys of `changes` are both in order of NAMESPACE/NAME. A null change removes the pod.
std::vector<PodPtr> withChanges(const std::vector<PodPtr>& pods, const ByName<PodPtr>& changes) {
  std::vector<PodPtr> all;
  all.reserve(pods.size() + changes.size());
  auto from = pods.begin();
  for (const auto& [key, pod] : changes) {
    const auto at = std::ranges::lower_bound(from, pods.end(), key, {}, &Pod::key);
    all.insert(all.end(), from, at);
    if (pod) all.push_back(pod);
    const bool replacesOne = at != pods.end() && (*at)->key() == key;
    from = replacesOne ? at + 1 : at;
  }
  all.insert(all.end(), from, pods.end());
  return all;
}

}  // namespace

void PodCache::put(const PodPtr& pod) {
  const std::lock_guard lock(mutex_);
  change(pod->key(), owners_.resolve(pod));
}

void PodCache::remove(const std::string& key) {
  const std::lock_guard lock(mutex_);
  change(key, nullptr);
}

void PodCache::putController(const Workload& controller) {
  const std::lock_guard lock(mutex_);
  if (!owners_.note(controller)) return;
  if (!byController_) {
    byController_.emplace();
    for (const auto& entry : pods_) addToController(entry.second);
  }
  const auto own = byController_->find(PodOwners::keyOf(controller.meta.ref()));
  if (own != byController_->end()) resolveOwners({own->second.begin(), own->second.end()});
}

void PodCache::removeController(const ObjectRef& controller) {
  const std::lock_guard lock(mutex_);
  owners_.forget(controller);
}

void PodCache::replaceControllers(std::string_view kind, const std::vector<ObjectPtr>& controllers) {
  const std::lock_guard lock(mutex_);
  owners_.forgetKind(kind);
  for (const ObjectPtr& controller : controllers) owners_.note(static_cast<const Workload&>(*controller));
  if (!controllers.empty()) resolveOwners(valuesOf(pods_));
}

void PodCache::resolveOwners(const std::vector<PodPtr>& pods) {
  for (const PodPtr& pod : pods) {
    if (const PodPtr resolved = owners_.resolve(pod); resolved != pod) change(pod->key(), resolved);
  }
}

void PodCache::addToController(const PodPtr& pod) {
  if (!byController_) return;
  if (const std::string key = PodOwners::keyOfController(*pod); !key.empty()) (*byController_)[key].insert(pod);
}

void PodCache::removeFromController(const PodPtr& pod) {
  if (!byController_) return;
  const auto own = byController_->find(PodOwners::keyOfController(*pod));
  if (own == byController_->end()) return;
  own->second.erase(pod);
  if (own->second.empty()) byController_->erase(own);
}

void PodCache::change(const std::string& key, const PodPtr& pod) {
  if (const auto old = pods_.extract(key)) {
    removeFromNode(old.mapped());
    removeFromController(old.mapped());
    volcano_.erase(key);
  }
  if (pod) {
    pods_[key] = pod;
    addToNode(pod);
    addToController(pod);
    noteSpecialPod(pod);
  }
  // Past this many changes, listing all pods anew is as quick as merging the changes in.
  if (sincePrevious_.size() > pods_.size() / 16 + 16) previous_.reset();
  if (previous_) sincePrevious_[key] = pod;
  ++version_;
  index_.reset();
  changes_.raise();
}

void PodCache::replace(ByName<PodPtr> pods) {
  const std::lock_guard lock(mutex_);
  pods_ = std::move(pods);
  for (auto& entry : pods_) entry.second = owners_.resolve(std::move(entry.second));
  byController_.reset();
  byNode_ = groupByNode(valuesOf(pods_));
  volcano_.clear();
  for (const auto& entry : pods_) noteSpecialPod(entry.second);
  previous_.reset();
  ++version_;
  index_.reset();
  changes_.raise();
}

void PodCache::addToNode(const PodPtr& pod) {
  if (pod->node.empty()) return;
  NodePodsPtr& known = byNode_[pod->node];
  std::vector<PodPtr> pods = known ? known->owned() : std::vector<PodPtr>();
  pods.insert(std::ranges::lower_bound(pods, pod->key(), {}, &Pod::key), pod);
  known = std::make_shared<NodePods>(std::move(pods));
}

void PodCache::removeFromNode(const PodPtr& pod) {
  const auto known = byNode_.find(pod->node);
  if (known == byNode_.end()) return;
  std::vector<PodPtr> pods = known->second->owned();
  std::erase(pods, pod);
  if (pods.empty()) {
    byNode_.erase(known);
  } else {
    known->second = std::make_shared<NodePods>(std::move(pods));
  }
}

void PodCache::noteSpecialPod(const PodPtr& pod) {
  if (pod->constraints->volcano && !pod->finished()) volcano_[pod->key()] = pod;
  if (showsKill(*pod)) killed_.push_back(pod);
}

std::vector<PodPtr> PodCache::volcanoPods() const { return valuesOf(volcano_); }

PodCache::IndexPtr PodCache::index() {
  IndexPtr previous;  // Declared first, so that it is freed after the locks are.
  const std::lock_guard listing(listMutex_);
  std::unique_lock lock(mutex_);
  if (index_) return index_;

  const auto made = std::make_shared<PodIndex>(PodIndex{.byNode = byNode_, .volcano = volcanoPods()});
  previous = std::exchange(previous_, made);
  const ByName<PodPtr> changes = std::exchange(sincePrevious_, {});
  const uint64_t version = version_;
  if (previous) {
    lock.unlock();
    made->all = withChanges(previous->all, changes);
    lock.lock();
  } else {
    made->all = valuesOf(pods_);
  }
  if (version_ == version) index_ = made;
  return made;
}

PodCache::IndexPtr PodCache::indexByNode() {
  const std::lock_guard lock(mutex_);
  if (index_) return index_;
  return std::make_shared<PodIndex>(PodIndex{.byNode = byNode_});
}

PodCache::IndexPtr PodCache::indexOfNode(const std::string& node) {
  auto index = std::make_shared<PodIndex>();
  const std::lock_guard lock(mutex_);
  if (const NodePodsPtr* pods = lookup(byNode_, node)) {
    index->all = (*pods)->owned();
    index->byNode[node] = *pods;
  }
  return index;
}

PodCache::IndexPtr PodCache::indexOfVolcano() {
  const std::lock_guard lock(mutex_);
  return std::make_shared<PodIndex>(PodIndex{.volcano = volcanoPods()});
}

std::vector<PodPtr> PodCache::takeKilled() {
  const std::lock_guard lock(mutex_);
  return std::exchange(killed_, {});
}

}  // namespace allot
