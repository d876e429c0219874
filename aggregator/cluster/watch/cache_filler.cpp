#include "aggregator/cluster/watch/cache_filler.h"

#include <utility>

#include "aggregator/cluster/decode/decode.h"
#include "aggregator/cluster/files/health_records.h"
#include "aggregator/cluster/kinds/basic_kinds.h"
#include "aggregator/cluster/kinds/stored_fields.h"
#include "aggregator/cluster/watch/discovery.h"
#include "core/model/notice_codes.h"
#include "shared/base/log.h"

namespace allot {
namespace {

using enum Health::State;

/// NAMESPACE/NAME, as history has it.
std::string specKeyOf(const json::Value& object) {
  const std::string description = describeObject(object, "");
  return description.empty() ? description : description.substr(1);
}

class NodeFiller : public CacheFiller {
 public:
  explicit NodeFiller(Caches& caches) : CacheFiller(caches, kNodeResource.kind, kNodeResource.path()) {}

 private:
  void addToList(const json::Value& object) override {
    const NodePtr node = std::make_shared<const Node>(readNode(object));
    list_[node->name] = node;
  }
  void put(const json::Value& object) override { caches_.nodes.put(std::make_shared<const Node>(readNode(object))); }
  void remove(const ObjectRef& object) override { caches_.nodes.remove(object.name); }
  void clearList() override { list_.clear(); }
  void commitList() override { caches_.nodes.replace(std::exchange(list_, {})); }
  void setHealth(Health health) override { caches_.nodeHealth.set(std::move(health)); }

  ByName<NodePtr> list_;
};

class PodFiller : public CacheFiller {
 public:
  PodFiller(Caches& caches, std::string_view ns) : CacheFiller(caches, kPodResource.kind, kPodResource.path(ns)) {}

 private:
  void addToList(const json::Value& object) override {
    const PodPtr pod = std::make_shared<const Pod>(readPod(object));
    list_[pod->key()] = pod;
  }
  void put(const json::Value& object) override { caches_.pods.put(std::make_shared<const Pod>(readPod(object))); }
  void remove(const ObjectRef& object) override {
    caches_.pods.remove((object.ns.empty() ? "default" : object.ns) + "/" + object.name);
  }
  void clearList() override { list_.clear(); }
  void commitList() override { caches_.pods.replace(std::exchange(list_, {})); }
  void setHealth(Health health) override { caches_.podHealth.set(std::move(health)); }

  ByName<PodPtr> list_;
};

class KindFiller : public CacheFiller {
 public:
  KindFiller(Caches& caches, const ApiResource& resource, std::string_view ns)
      : CacheFiller(caches, resource.kind, resource.path(ns)),
        resource_(resource),
        definition_(*findKind(resource.kind)),
        cache_(caches.ofKind(resource.kind)) {
    cache_.setHealth(path(), {Pending});
  }

  void health(const Error* failure) override {
    const bool isMissing = failure != nullptr && showsMissingKind(*failure);
    warnIfForbidden(isMissing ? nullptr : failure);
    if (!isMissing) return CacheFiller::health(failure);
    // The kind's CRD is not installed, so there are no such objects.
    if (!definition_.optionalCrd) discardList();
    changeHealth({NotServed});
  }

 private:
  void addToList(const json::Value& object) override { list_.push_back(readObject(object, definition_.resource.kind)); }
  void put(const json::Value& object) override {
    const ObjectPtr decoded = readObject(object, kind());
    if (isIntermediateKind(kind())) caches_.pods.putController(static_cast<const Workload&>(*decoded));
    cache_.put(path(), decoded);
  }
  void remove(const ObjectRef& object) override {
    ObjectRef cached = object;
    if (cached.ns.empty()) cached.ns = "default";
    cache_.remove(path(), definition_.namespaced ? cached.qualifiedName() : cached.name);
    if (isIntermediateKind(kind())) caches_.pods.removeController(cached);
  }
  void clearList() override { list_.clear(); }
  void commitList() override {
    if (isIntermediateKind(kind())) caches_.pods.replaceControllers(kind(), list_);
    cache_.replace(path(), std::exchange(list_, {}));
  }
  void setHealth(Health health) override { cache_.setHealth(path(), std::move(health)); }
  bool isIrrelevant(const json::Value& object) const override {
    return definition_.isIrrelevant != nullptr && definition_.isIrrelevant(object);
  }

  /// The API server checks rights before it looks for a kind, so a 403 may hide a 404.
  bool showsMissingKind(const Error& failure) const {
    if (failure.fault() != Fault::Forbidden || !cluster_) return failure.fault() == Fault::NotFound;
    kube::Client client(cluster_, stop_, kube::Client::RetryAfter::Ignore);
    return isKnownNotServed(client, resource_);
  }

  /// A missing right to a basic kind lasts until somebody grants it, so every answer mentions it. Any other failure is
  /// mentioned only by the answers that depend on the kind.
  void warnIfForbidden(const Error* failure) {
    if (failure == nullptr || failure->fault() != Fault::Forbidden || definition_.optionalCrd ||
        !isBasicKind(definition_)) {
      return caches_.notices.clear(path());
    }
    caches_.notices.set(path(), {notice::kKindIncomplete, ObjectRef{std::string(definition_.resource.kind)},
                                 "placement and forecasts can't see all", failure->what()});
  }

  const ApiResource resource_;
  const KindDefinition& definition_;
  KindCache& cache_;
  std::vector<ObjectPtr> list_;
};

}  // namespace

void CacheFiller::recordIn(SpecSink& specs) {
  specs_ = &specs;
  changeHealth({Pending});
}

void CacheFiller::changeHealth(Health health) {
  if (specs_ != nullptr) specs_->note(kFromListHealth, specOfListHealth({kind_, path_, health}));
  setHealth(std::move(health));
}

void CacheFiller::listBegan() {
  clearList();
  listedSoFar_ = 0;
  if (specs_ != nullptr) specs_->listBegan(path_);
  for (const std::string& key : std::exchange(leftOut_, {})) caches_.notices.clear(key);
}

void CacheFiller::listed(const json::Value& object) {
  constexpr int64_t kProgressEvery = 500;
  if (tryDecoding(object, [&] { addToList(object); })) ++listedSoFar_;
  if (progress_ && listedSoFar_ % kProgressEvery == 0) progress_(counted(listedSoFar_, kind_));
}

void CacheFiller::unreadable(std::string_view why) {
  if (specs_ != nullptr) specs_->note(path_, specOfLeftOut({kind_}, ""));
  leaveOut({kind_}, kind_, why);
}

void CacheFiller::listEnded() {
  if (specs_ != nullptr) specs_->listEnded(path_);
  commitList();
  changeHealth({Listed});
}

void CacheFiller::discardList() {
  listBegan();
  if (specs_ != nullptr) specs_->listEnded(path_);
  commitList();
}

void CacheFiller::changed(const json::Value& object) {
  if (!tryDecoding(object, [&] { put(object); })) remove(refOf(object, kind_));
}

void CacheFiller::deleted(const json::Value& object) {
  changed(object);  // A pod's last status may be the only one that shows a kill.
  if (specs_ != nullptr) specs_->gone(path_, specKeyOf(object));
  remove(refOf(object, kind_));
  forgetLeftOut(object);
}

void CacheFiller::health(const Error* failure) {
  const std::string why = failure == nullptr ? "" : failure->what();
  changeHealth({failure == nullptr ? Listed : Failed, why});
  if (std::exchange(lastFailure_, why) == why) return;
  if (failure == nullptr) {
    log::info("watching {} again", path_);
  } else {
    log::warning("watching {}: {}", path_, why);
  }
}

bool CacheFiller::tryDecoding(const json::Value& object, const std::function<void()>& decode) {
  try {
    if (isIrrelevant(object)) {
      if (specs_ != nullptr) specs_->gone(path_, specKeyOf(object));
      forgetLeftOut(object);
      return false;
    }
    decode();
    if (specs_ != nullptr) specs_->note(path_, {kind_, specKeyOf(object), storedFieldsOf(object, kind_)});
    forgetLeftOut(object);
    return true;
  } catch (const Error& error) {
    if (specs_ != nullptr) specs_->note(path_, specOfLeftOut(refOf(object, kind_), specKeyOf(object)));
    leaveOut(refOf(object, kind_), describeObject(object, kind_), error.what());
    return false;
  }
}

void CacheFiller::leaveOut(const ObjectRef& ref, const std::string& description, std::string_view why) {
  if (leftOut_.insert(description).second) log::warning("leaving out {}: {}", description, why);
  caches_.notices.set(description, {notice::kObjectLeftOut, ref, description + " is left out", std::string(why)});
}

void CacheFiller::forgetLeftOut(const json::Value& object) {
  if (leftOut_.empty()) return;
  const std::string key = describeObject(object, kind_);
  if (leftOut_.erase(key) > 0) caches_.notices.clear(key);
}

std::unique_ptr<CacheFiller> nodeFiller(Caches& caches) { return std::make_unique<NodeFiller>(caches); }

std::unique_ptr<CacheFiller> podFiller(Caches& caches, std::string_view ns) {
  return std::make_unique<PodFiller>(caches, ns);
}

std::unique_ptr<CacheFiller> kindFiller(Caches& caches, const ApiResource& resource, std::string_view ns) {
  return std::make_unique<KindFiller>(caches, resource, ns);
}

std::vector<std::unique_ptr<CacheFiller>> kindFillers(Caches& caches, bool vendors) {
  std::vector<std::unique_ptr<CacheFiller>> fillers;
  for (const KindDefinition& definition : kindDefinitions()) {
    if (definition.watched) fillers.push_back(kindFiller(caches, definition.resource));
  }
  if (!vendors) return fillers;
  for (const ApiResource& resource : kVendorKinds) fillers.push_back(kindFiller(caches, resource));
  return fillers;
}

}  // namespace allot
