#include "core/placement/stuck/scope.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "shared/base/cancellation.h"

namespace allot {
namespace {

/// KIND/NAME or NAME. The kind may be in any case.
class WantedWorkload {
 public:
  explicit WantedWorkload(const std::string& text) {
    const size_t slash = text.find('/');
    if (slash != std::string::npos) kind_ = lowercase(text.substr(0, slash));
    name_ = slash == std::string::npos ? text : text.substr(slash + 1);
    isAny_ = text.empty();
  }

  bool isAny() const { return isAny_; }
  bool mayBeOf(std::string_view kind) const { return kind_.empty() || kind_ == lowercase(kind); }
  bool is(std::string_view kind, std::string_view name) const { return isAny_ || (name == name_ && mayBeOf(kind)); }

 private:
  std::string kind_;
  std::string name_;
  bool isAny_ = false;
};

class ScopeBuilder {
 public:
  explicit ScopeBuilder(const std::string& wanted) : wanted_(wanted) {}

  const WantedWorkload& wanted() const { return wanted_; }

  void addWorkload(const Workload& workload) {
    const Meta& meta = workload.meta;
    const bool isWantedItself = wanted_.is(meta.kind, meta.name);
    // A Deployment speaks for its ReplicaSets, but a CronJob doesn't say how many pods should run now.
    const bool isRevision = workload.inactive && meta.kind != "Job" && meta.kind != "CronJob";
    if (isRevision && (wanted_.isAny() || !isWantedItself)) return;
    const Owner identity = workload.controller && !isRevision ? *workload.controller : workload.identity();
    if (!isWantedItself && !wanted_.is(identity.kind, identity.name)) return;
    found_[{meta.ns, meta.kind, meta.name}] = {meta.ns, identity, meta.kind == "CronJob" ? nullptr : &workload};
    if (!workload.selector.empty() && meta.kind != "Job") adopters_[meta.ns].push_back(&workload);
  }

  void addPod(const Pod& pod) {
    WorkloadInScope* entry = entryOf(pod);
    if (entry == nullptr) {
      const Scheduling& scheduling = pod.scheduling;
      const bool isWanted = wanted_.is(pod.owner.kind, pod.owner.name) ||
                            wanted_.is(scheduling.controllerKind, scheduling.controllerName);
      if (!isWanted) return;
      entry = &(found_[{pod.ns, pod.owner.kind, pod.owner.name}] = {pod.ns, pod.owner});
    }
    if (!pod.planned || entry->object == nullptr) entry->pods.push_back(&pod);
  }

  std::vector<WorkloadInScope> take() {
    std::vector<WorkloadInScope> all;
    all.reserve(found_.size());
    for (auto& entry : found_) all.push_back(std::move(entry.second));
    return all;
  }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  WorkloadInScope* entryOf(const Pod& pod) {
    const Scheduling& scheduling = pod.scheduling;
    if (auto* entry = lookup(found_, Key(pod.ns, scheduling.controllerKind, scheduling.controllerName))) return entry;
    if (auto* entry = lookup(found_, Key(pod.ns, pod.owner.kind, pod.owner.name))) return entry;
    // Where the ReplicaSet between them is not known, a workload still finds its pods by its selector.
    const auto* adopters = pod.owner.kind == "ReplicaSet" ? lookup(adopters_, pod.ns) : nullptr;
    if (adopters == nullptr) return nullptr;
    throwIfCancelled();
    for (const Workload* workload : *adopters) {
      if (matches(workload->selector, pod.labels))
        return &found_.at({pod.ns, workload->meta.kind, workload->meta.name});
    }
    return nullptr;
  }

  WantedWorkload wanted_;
  std::map<Key, WorkloadInScope> found_;
  ByName<std::vector<const Workload*>> adopters_;  ///< By namespace.
};

}  // namespace

std::vector<WorkloadInScope> workloadsInScope(const Snapshot& snapshot, const std::string& ns,
                                              const std::string& wanted, Gaps& gaps) {
  ScopeBuilder builder(wanted);
  for (const std::string_view kind : Workload::kKinds) {
    if (!builder.wanted().mayBeOf(kind) && !(kind == "Job" && builder.wanted().mayBeOf("CronJob"))) continue;
    const Index<Workload> all = workloadsOfKind(snapshot, kind).notingGap(gaps);
    for (const Workload& workload : ns.empty() ? Objects<Workload>(all) : all.inNamespace(ns))
      builder.addWorkload(workload);
  }
  for (const PodPtr& pod : ns.empty() ? std::span(snapshot.pods()) : snapshot.podsIn(ns)) builder.addPod(*pod);
  return builder.take();
}

}  // namespace allot
