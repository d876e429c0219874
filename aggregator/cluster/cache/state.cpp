#include "aggregator/cluster/cache/state.h"

#include <algorithm>

#include "shared/base/error.h"

namespace allot {
namespace {

constexpr size_t kMaxWarnings = 100;

bool showsKill(const Pod& pod) {
  const auto isOom = [](const std::optional<Termination>& end) { return end && end->reason == "OOMKilled"; };
  return pod.eviction ||
         std::ranges::any_of(pod.statuses, [&](const auto& s) { return isOom(s.terminated) || isOom(s.last); });
}

std::vector<PodPtr> valuesOf(const ByName<PodPtr>& pods) {
  std::vector<PodPtr> all;
  all.reserve(pods.size());
  for (const auto& entry : pods) all.push_back(entry.second);
  return all;
}

/// `pods` and the keys of `changes` are both in order of namespace/name.
std::vector<PodPtr> withChanges(const std::vector<PodPtr>& pods, const ByName<PodPtr>& changes) {
  std::vector<PodPtr> all;
  all.reserve(pods.size() + changes.size());
  auto from = pods.begin();
  for (const auto& [key, pod] : changes) {
    const auto at = std::ranges::lower_bound(from, pods.end(), key, {}, &Pod::key);
    all.insert(all.end(), from, at);
    if (pod) all.push_back(pod);
    from = at != pods.end() && (*at)->key() == key ? at + 1 : at;
  }
  all.insert(all.end(), from, pods.end());
  return all;
}

void setText(ByName<std::string>& texts, const std::string& key, std::string text) {
  if (text.empty()) {
    texts.erase(key);
  } else {
    texts[key] = std::move(text);
  }
}

}  // namespace

void State::put(const std::string& key, NodePtr node) {
  const std::lock_guard lock(mutex_);
  nodes_.erase(key);
  if (node) nodes_[key] = std::move(node);
  inventory_.reset();
  changed();
}

void State::index(const PodPtr& pod) {
  if (pod->constraints->volcano) volcanoes_.insert(pod);
  if (showsKill(*pod)) killed_.push_back(pod);
}

/// One of the two is null.
void State::rehouse(const PodPtr& leaving, const PodPtr& coming) {
  const std::string& node = (coming ? coming : leaving)->node;
  if (node.empty()) return;
  const NodePodsPtr* known = lookup(podsOn_, node);
  std::vector<PodPtr> pods = known == nullptr ? std::vector<PodPtr>() : (*known)->owned();
  std::erase(pods, leaving);
  if (coming) pods.insert(std::ranges::lower_bound(pods, coming->key(), {}, &Pod::key), coming);
  if (pods.empty()) {
    podsOn_.erase(node);
  } else {
    podsOn_[node] = std::make_shared<NodePods>(std::move(pods));
  }
}

void State::put(const std::string& key, PodPtr pod) {
  const std::lock_guard lock(mutex_);
  if (const auto old = pods_.extract(key)) {
    rehouse(old.mapped(), nullptr);
    volcanoes_.erase(old.mapped());
  }
  if (pod) rehouse(nullptr, pod);
  // Past that many, listing all is as quick.
  if (unlisted_.size() > pods_.size() / 16 + 16) listed_.reset();
  if (listed_) unlisted_[key] = pod;
  if (pod) index(pods_[key] = std::move(pod));
  inventory_.reset();
  changed();
}

void State::put(const std::string& key, const std::shared_ptr<const Registration>& registration) {
  const std::lock_guard lock(mutex_);
  registrations_.erase(key);
  if (registration) registrations_[key] = *registration;
}

void State::replace(ByName<NodePtr> nodes) {
  const std::lock_guard lock(mutex_);
  nodes_ = std::move(nodes);
  nodesListed_ = true;
  inventory_.reset();
  changed();
}

void State::replace(ByName<PodPtr> pods) {
  const std::lock_guard lock(mutex_);
  pods_ = std::move(pods);
  podsOn_ = groupByNode(valuesOf(pods_));
  volcanoes_.clear();
  for (const auto& entry : pods_) index(entry.second);
  podsListed_ = true;
  listed_.reset();
  inventory_.reset();
  changed();
}

void State::replace(const ByName<std::shared_ptr<const Registration>>& registrations) {
  const std::lock_guard lock(mutex_);
  registrations_.clear();
  for (const auto& [name, registration] : registrations) registrations_[name] = *registration;
  registrationsListed_ = origin_ == Origin::Cluster;
}

void State::trustRegistrations(bool trusted) {
  const std::lock_guard lock(mutex_);
  registrationsListed_ = trusted;
}

void State::setStoredRegistrations(std::vector<Registration> registrations) {
  const std::lock_guard lock(mutex_);
  stored_ = std::move(registrations);
}

void State::assume(std::string timeZone, bool nodesAutoscale) {
  const std::lock_guard lock(mutex_);
  timeZone_ = std::move(timeZone);
  nodesAutoscale_ = nodesAutoscale;
}

void State::setMetrics(ClusterMetrics metrics) {
  const std::lock_guard lock(mutex_);
  metrics_ = std::make_shared<ClusterMetrics>(std::move(metrics));
}

bool State::observe(const std::string& node, std::shared_ptr<const Observation> observation) {
  const std::lock_guard lock(mutex_);
  auto& present = observations_[node];
  // By our clock too, so that an agent whose clock was set back is not ignored until it catches up.
  if (present && observation->taken() <= present->taken() &&
      observation->seen() <= present->seen() + present->measurement().interval) {
    return false;
  }
  present.swap(observation);  // So the old one is freed outside the lock.
  return true;
}

void State::forgetHostsBefore(Time time) {
  const std::lock_guard lock(mutex_);
  std::erase_if(observations_,
                [&](const auto& entry) { return entry.second->seen() < time && !nodes_.contains(entry.first); });
}

void State::warn(const std::string& key, std::string text) {
  const std::lock_guard lock(mutex_);
  setText(warnings_, key, std::move(text));
}

void State::setOutage(const std::string& source, std::string text) {
  const std::lock_guard lock(mutex_);
  setText(outages_, source, std::move(text));
}

size_t State::agents() {
  const std::lock_guard lock(mutex_);
  return observations_.size();
}

Duration State::reportInterval() {
  const std::lock_guard lock(mutex_);
  Duration longest{};
  for (const auto& entry : observations_) longest = std::max(longest, entry.second->measurement().interval);
  return longest;
}

void State::awaitListed(Duration patience) {
  std::unique_lock lock(mutex_);
  if (changed_.wait_for(lock, patience, [&] { return origin_ == Origin::Hosts || (nodesListed_ && podsListed_); }))
    return;
  fail(Fault::Unreachable, "the cluster's nodes and pods are not listed yet{}",
       outages_.empty() ? "" : ": " + outages_.begin()->second);
}

void State::changed() {
  ++changes_;
  changed_.notify_all();
}

void State::putRule(const std::string& source, const std::string& key, RulePtr rule) {
  const std::lock_guard lock(mutex_);
  const RulePtr* known = lookup(ruleSources_[source], key);
  if (rule && known != nullptr && !rule->meta.fingerprint.empty() &&
      rule->meta.fingerprint == (*known)->meta.fingerprint)
    return;
  ruleSources_[source].erase(key);
  if (rule) ruleSources_[source][key] = std::move(rule);
  rules_.reset();
  changed();
}

void State::replaceRules(const std::string& source, ByName<RulePtr> rules) {
  const std::lock_guard lock(mutex_);
  if (const auto* known = lookup(ruleSources_, source); known != nullptr && *known == rules) return;
  ruleSources_[source] = std::move(rules);
  rules_.reset();
  changed();
}

bool State::hasRules(const std::string& source) {
  const std::lock_guard lock(mutex_);
  return ruleSources_.contains(source);
}

uint64_t State::awaitChange(uint64_t seen, Duration patience) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, patience, [&] { return changes_ != seen; });
  return changes_;
}

Snapshot State::snapshotOfRules() {
  const std::lock_guard lock(mutex_);
  Snapshot snapshot = common();
  snapshot.inventory = std::make_shared<Inventory>(makeInventory({}, {volcanoes_.begin(), volcanoes_.end()}));
  return snapshot;
}

Snapshot State::common() {
  if (!rules_) {
    ByName<RulePtr> all;
    for (const auto& source : ruleSources_) {  // Paths sort before "database" and "files".
      for (const auto& entry : source.second) all.emplace(entry.second->meta.key(), entry.second);
    }
    rules_ = std::make_shared<Rules>(makeRules(std::move(all)));
  }
  Snapshot snapshot{.time = now(),
                    .origin = origin_,
                    .current = outages_.empty() && (origin_ == Origin::Hosts || (nodesListed_ && podsListed_)),
                    .metrics = metrics_,
                    .rules = rules_,
                    .registrations = stored_,
                    .registrationsListed = registrationsListed_,
                    .timeZone = timeZone_,
                    .nodesAutoscale = nodesAutoscale_};
  std::erase_if(snapshot.registrations,
                [&](const Registration& stored) { return registrations_.contains(stored.name); });
  for (const auto& entry : registrations_) snapshot.registrations.push_back(entry.second);
  std::ranges::stable_sort(snapshot.registrations, {}, &Registration::created);
  return snapshot;
}

Snapshot State::snapshot() {
  std::shared_ptr<const Inventory> earlier;  // Freed after the locks.
  const std::lock_guard listing(listMutex_);
  std::unique_lock lock(mutex_);
  if (inventory_) return whole(inventory_);
  const auto inventory = std::make_shared<Inventory>(Inventory{nodes_, {}, podsOn_});
  for (const PodPtr& pod : volcanoes_) {
    if (!pod->finished()) inventory->volcanoes.push_back(pod.get());
  }
  std::ranges::sort(inventory->volcanoes, {}, &Pod::key);
  earlier = std::exchange(listed_, inventory);
  const ByName<PodPtr> changes = std::exchange(unlisted_, {});
  if (!earlier) inventory->pods = valuesOf(pods_);
  Snapshot snapshot = whole(inventory);
  const uint64_t seen = changes_;
  lock.unlock();
  if (earlier) inventory->pods = withChanges(earlier->pods, changes);
  lock.lock();
  if (changes_ == seen) inventory_ = inventory;
  return snapshot;
}

Snapshot State::snapshotOfNodes() {
  const std::lock_guard lock(mutex_);
  return whole(inventory_ ? inventory_ : std::make_shared<Inventory>(Inventory{nodes_, {}, podsOn_}));
}

Snapshot State::whole(std::shared_ptr<const Inventory> inventory) {
  Snapshot snapshot = common();
  snapshot.inventory = std::move(inventory);
  snapshot.observations = observations_;
  for (const auto& entry : outages_) snapshot.warnings.push_back(entry.second);
  for (const auto& entry : warnings_) {
    if (snapshot.warnings.size() < kMaxWarnings) snapshot.warnings.push_back(entry.second);
  }
  if (const size_t more = outages_.size() + warnings_.size() - snapshot.warnings.size(); more > 0) {
    snapshot.warnings.push_back(fmt::format("and {} more", more));
  }
  return snapshot;
}

Snapshot State::snapshotOf(const std::string& node) {
  const std::lock_guard lock(mutex_);
  Snapshot snapshot = common();
  Inventory inventory;
  if (const NodePtr* found = lookup(nodes_, node)) inventory.nodes[node] = *found;
  if (const auto* found = lookup(podsOn_, node)) inventory.pods = (inventory.podsOn[node] = *found)->owned();
  if (const auto* found = lookup(observations_, node)) snapshot.observations[node] = *found;
  snapshot.inventory = std::make_shared<Inventory>(std::move(inventory));
  return snapshot;
}

std::vector<PodPtr> State::takeKilled() {
  const std::lock_guard lock(mutex_);
  return std::exchange(killed_, {});
}

}  // namespace allot
