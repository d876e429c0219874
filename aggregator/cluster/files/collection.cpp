#include "aggregator/cluster/files/collection.h"

#include <algorithm>
#include <set>

#include "core/admission/admit.h"
#include "core/model/kinds/owners.h"
#include "core/model/kinds/registration.h"
#include "core/model/kinds/templates.h"
#include "core/model/notice_codes.h"
#include "shared/base/error.h"

namespace allot {
namespace {

std::string keyOf(std::string_view ns, const Owner& owner) {
  return fmt::format("{}/{}/{}", ns, owner.kind, owner.name);
}

/// The pods that no workload owns, indexed so that a selector finds its own without going through all.
class Orphans {
 public:
  void add(const Pod& pod) {
    for (const auto& [label, value] : pod.labels) byLabel_[keyOf(pod.ns, label, value)].push_back(&pod);
  }

  std::vector<const Pod*> selectedBy(const Workload& workload) const {
    std::vector<const Pod*> pods;
    if (workload.selector.empty() || workload.selector.front().op != Requirement::Operator::In) return pods;
    const Requirement& first = workload.selector.front();
    for (const std::string& value : first.values) {
      const auto* candidates = lookup(byLabel_, keyOf(workload.meta.ns, first.key, value));
      if (candidates == nullptr) continue;
      for (const Pod* pod : *candidates) {
        if (matches(workload.selector, pod->labels)) pods.push_back(pod);
      }
    }
    return pods;
  }

 private:
  static std::string keyOf(std::string_view ns, std::string_view label, std::string_view value) {
    return fmt::format("{} {}={}", ns, label, value);
  }

  ByName<std::vector<const Pod*>> byLabel_;
};

}  // namespace

void Collection::warn(const std::string& file, Notice notice) {
  notice.text = file + ": " + notice.text;
  notices_.push_back(std::move(notice));
}

template <class T>
void Collection::put(ByName<T>& objects, std::string key, T object, std::string_view kind, const std::string& file) {
  const size_t before = objects.size();
  const auto at = objects.insert_or_assign(objects.end(), std::move(key), std::move(object));
  if (objects.size() > before) return;
  warn(file,
       {notice::kGivenTwice, std::nullopt, fmt::format("{} {} is given again; the later one counts", kind, at->first)});
}

void Collection::add(Manifest manifest, const std::string& file) {
  if (const std::string error = errorIn(manifest); !error.empty()) refuse("{}", error);
  if (auto* pod = std::get_if<PodPtr>(&manifest)) {
    if (!unadmitted_.empty()) unadmitted_.erase((*pod)->key());
    put(pods_, (*pod)->key(), *pod, "Pod", file);
  } else if (auto* node = std::get_if<NodePtr>(&manifest)) {
    put(nodes_, (*node)->name, *node, "Node", file);
  } else if (auto* unadmitted = std::get_if<UnadmittedPod>(&manifest)) {
    const bool hasGeneratedName = unadmitted->pod.name.ends_with('-');
    if (hasGeneratedName) unadmitted->pod.name += std::to_string(unadmitted_.size());
    const std::string key = unadmitted->pod.key();
    put(unadmitted_, key, {std::move(*unadmitted), file}, "Pod", file);
  } else if (auto* workload = std::get_if<Workload>(&manifest)) {
    const std::string key = keyOf(workload->meta.ns, workload->identity());
    put(workloads_, key, {std::move(*workload), file}, "workload", file);
  } else if (auto* object = std::get_if<std::shared_ptr<Object>>(&manifest)) {
    addObject(*object, file);
  } else if (const auto& skipped = std::get<Skipped>(manifest); skipped.notice) {
    warn(file, *skipped.notice);
  }
}

void Collection::addObject(const std::shared_ptr<Object>& object, const std::string& file) {
  Meta& meta = object->meta;
  // Of two objects that were never created, the one that comes first in the files is the older.
  if (meta.created == Time::max()) meta.created = Time::max() - 24h + 1ms * objects_.size();
  const bool isNew = objects_.insert_or_assign(meta.key(), object).second;
  if (!isNew && meta.kind == Registration::kKind) {
    warn(file, {notice::kGivenTwice, meta.ref(),
                fmt::format("{} {} is given again; the later one counts", meta.kind, meta.name)});
  }
}

Pod Collection::admitAndWarn(UnadmittedPod pod, const ObjectRef& object, const std::string& file) {
  Gaps gaps;
  AdmittedPod admitted = admit(std::move(pod), forAdmission_, gaps);
  // The files are all there is, so only what is said of the pod itself is of use.
  Notices notices;
  gaps.addTo(notices);
  for (Notice& notice : notices) {
    if (notice.code == notice::kSuspiciousValue) warn(file, std::move(notice));
  }
  for (const Reason& refusal : admitted.refusals) warn(file, attributedTo(object, noticeOfRefusal(refusal)));
  return std::move(admitted.pod);
}

void Collection::resolveOwners() {
  PodOwners owners;
  for (const auto& entry : workloads_) owners.note(entry.second.object);
  for (auto& entry : pods_) entry.second = owners.resolve(std::move(entry.second));
}

std::vector<const Collection::FromFile<Workload>*> Collection::adoptOrphans() {
  std::vector<const FromFile<Workload>*> withoutPods;
  if (workloads_.empty()) return withoutPods;
  std::set<std::string> owners;
  Orphans orphans;
  for (const auto& [key, pod] : pods_) {
    owners.insert(keyOf(pod->ns, pod->owner));
    if (pod->owner.kind == "CronJob") owners.insert(keyOf(pod->ns, {"Job", pod->scheduling.controllerName}));
    if (!pod->finished() && (pod->owner.kind == "Pod" || pod->owner.kind == "ReplicaSet")) orphans.add(*pod);
  }
  std::vector<PodPtr> adopted;
  for (const auto& [key, from] : workloads_) {
    if (from.object.controller && from.object.inactive) continue;  // Its workload adopts them.
    const std::vector<const Pod*> selected = orphans.selectedBy(from.object);
    for (const Pod* pod : selected) {
      auto copy = std::make_shared<Pod>(*pod);
      copy->owner = from.object.identity();
      adopted.push_back(std::move(copy));
    }
    if (selected.empty() && !owners.contains(key) && !from.object.inactive) withoutPods.push_back(&from);
  }
  for (const PodPtr& pod : adopted) pods_[pod->key()] = pod;
  return withoutPods;
}

void Collection::planPodsOf(const FromFile<Workload>& workload) {
  const std::optional<Owner>& reference = workload.object.workloadRef;
  if (!reference) return planPods(workload.object, workload.file);
  const Meta& meta = workload.object.meta;
  if (const FromFile<Workload>* holder = lookup(workloads_, keyOf(meta.ns, *reference));
      holder != nullptr && !holder->object.gang)
    return planPods(withTemplateOf(workload.object, holder->object), workload.file);
  warn(workload.file,
       {notice::kUnknownKind, meta.ref(),
        fmt::format("{} {} has its pod template in the {} {}, which is not given, so its containers aren't counted",
                    meta.kind, meta.qualifiedName(), reference->kind, reference->name)});
}

void Collection::planPods(const Workload& workload, const std::string& file) {
  const Meta& meta = workload.meta;
  for (const Workload::Task& task : workload.tasks) {
    Pod pod = admitAndWarn(task.podTemplate, meta.ref(), file);
    pod.node.clear();
    int64_t replicas = task.replicas;
    if (meta.kind == "DaemonSet" && !nodes_.empty()) {
      replicas =
          std::ranges::count_if(nodes_, [&](const auto& node) { return runsDaemon(*pod.constraints, *node.second); });
    }
    if (replicas > kMaxPlannedPods - planned_) {
      fail(Fault::TooLarge, "{}: {} {}: spec.replicas: the files' workloads come to more than the limit of {} pods",
           file, meta.kind, meta.qualifiedName(), kMaxPlannedPods);
    }
    planned_ += replicas;
    // If a real pod already has an ordinal's name, that ordinal is skipped.
    for (int64_t made = 0, ordinal = 0; made < replicas; ++ordinal) {
      pod.name = fmt::format("{}-{}{}", meta.name, task.name.empty() ? "" : task.name + "-", ordinal);
      if (pods_.emplace(pod.key(), std::make_shared<const Pod>(pod)).second) ++made;
    }
  }
}

void Collection::moveInto(Caches& caches) {
  std::vector<ObjectPtr> objects;
  for (const auto& entry : objects_) objects.push_back(entry.second);
  forAdmission_.putObjects(objects);
  for (auto& [key, from] : unadmitted_) {
    const ObjectRef ref{"Pod", from.object.pod.ns, from.object.pod.name};
    put(pods_, key, std::make_shared<const Pod>(admitAndWarn(std::move(from.object), ref, from.file)), "Pod",
        from.file);
  }
  resolveOwners();
  for (const FromFile<Workload>* workload : adoptOrphans()) planPodsOf(*workload);

  for (; !workloads_.empty(); workloads_.erase(workloads_.begin())) {
    FromFile<Workload>& from = workloads_.begin()->second;
    // A Volcano Job shares its kind's name with Kubernetes' Job, and nothing can scale it.
    if (!from.object.gang) objects.push_back(std::make_shared<const Workload>(std::move(from.object)));
  }
  ByName<std::vector<ObjectPtr>> byKind;
  for (const ObjectPtr& object : objects) byKind[object->meta.kind].push_back(object);
  for (const auto& [kind, ofKind] : byKind) {
    caches.ofKind(kind).replace(kFromFiles, ofKind);
    caches.ofKind(kind).setHealth(kFromFiles, {Health::State::Listed});
  }
  for (size_t i = 0; i < notices_.size(); ++i) caches.notices.set(fmt::format("file {:09}", i), notices_[i]);
  caches.nodes.replace(std::move(nodes_));
  caches.pods.replace(std::move(pods_));
  caches.nodeHealth.set({Health::State::Listed});
  caches.podHealth.set({Health::State::Listed});
}

}  // namespace allot
