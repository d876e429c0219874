#include "aggregator/cluster/files/collection.h"

#include <algorithm>

#include "shared/base/error.h"

namespace allot {
namespace {

std::string keyOf(std::string_view ns, const Owner& owner) {
  return fmt::format("{}/{}/{}", ns, owner.kind, owner.name);
}

}  // namespace

template <class T>
void Collection::put(ByName<T>& objects, std::string key, T object, std::string_view kind, const std::string& file) {
  const size_t before = objects.size();
  const auto at = objects.insert_or_assign(objects.end(), std::move(key), std::move(object));
  if (objects.size() == before)
    warn(fmt::format("{}: {} {} is given again; the later one counts", file, kind, at->first));
}

void Collection::add(Manifest manifest, const std::string& file) {
  if (const std::string error = errorIn(manifest); !error.empty()) refuse("{}", error);
  if (auto* pod = std::get_if<PodPtr>(&manifest)) {
    if (!drafts_.empty()) drafts_.erase((*pod)->key());
    put(pods_, (*pod)->key(), *pod, "Pod", file);
  } else if (auto* node = std::get_if<NodePtr>(&manifest)) {
    put(nodes_, (*node)->name, *node, "Node", file);
  } else if (auto* draft = std::get_if<UnadmittedPod>(&manifest)) {
    if (draft->pod.name.ends_with('-')) draft->pod.name += std::to_string(drafts_.size());  // From generateName.
    const std::string key = draft->pod.key();
    put(drafts_, key, {std::move(*draft), file}, "Pod", file);
  } else if (auto* workload = std::get_if<Workload>(&manifest)) {
    const std::string key = keyOf(workload->ns, workload->identity);
    put(workloads_, key, {std::move(*workload), file}, "workload", file);
  } else if (auto* rule = std::get_if<RulePtr>(&manifest)) {
    auto dated = std::make_shared<Rule>(**rule);
    // Of two that were never created, the one that comes first is the older.
    if (dated->meta.created == Time::max()) dated->meta.created = Time::max() - 24h + 1ms * rules_.size();
    rules_[(*rule)->meta.key()] = std::move(dated);
  } else if (auto* registration = std::get_if<Registration>(&manifest)) {
    put(registrations_, registration->name, std::make_shared<const Registration>(*registration), "ExtendedResource",
        file);
  } else if (const auto& warning = std::get<Skipped>(manifest).warning; !warning.empty()) {
    warn(fmt::format("{}: {}", file, warning));
  }
}

Pod Collection::settle(UnadmittedPod draft, const Rules& rules, const std::string& where) {
  std::vector<std::string> objections;
  Pod pod = admit(std::move(draft), rules, objections);
  for (const auto& objection : objections) warn(fmt::format("{}: {}", where, objection));
  return pod;
}

std::vector<Collection::From<Workload>*> Collection::workloadsWithoutPods() {
  std::vector<From<Workload>*> found;
  if (workloads_.empty()) return found;
  std::set<std::string> owners;
  ByName<std::vector<const Pod*>> byLabel;  // Pods without an owner, which a selector may claim.
  for (const auto& [key, pod] : pods_) {
    owners.insert(keyOf(pod->ns, pod->owner));
    if (pod->finished() || (pod->owner.kind != "Pod" && pod->owner.kind != "ReplicaSet")) continue;
    for (const auto& [label, value] : pod->labels)
      byLabel[fmt::format("{} {}={}", pod->ns, label, value)].push_back(pod.get());
  }
  for (auto& [key, from] : workloads_) {
    const Workload& workload = from.object;
    bool hasPods = owners.contains(key);
    if (!workload.selector.empty() && workload.selector.front().op == Requirement::Operator::In) {
      const Requirement& first = workload.selector.front();
      for (const auto& value : first.values) {
        for (const Pod* pod : byLabel[fmt::format("{} {}={}", workload.ns, first.key, value)]) {
          if (!matches(workload.selector, pod->labels)) continue;
          hasPods = true;
          auto claimed = std::make_shared<Pod>(*pod);
          claimed->owner = workload.identity;
          claims_.push_back(std::move(claimed));
        }
      }
    }
    if (!hasPods && !workload.inactive) found.push_back(&from);
  }
  return found;
}

void Collection::plan(const From<Workload>& from, const Rules& rules, int64_t& planned) {
  const Workload& workload = from.object;
  const std::string where =
      fmt::format("{}: {} {}/{}", from.file, workload.identity.kind, workload.ns, workload.identity.name);
  for (const auto& task : workload.tasks) {
    Pod pod = settle(task.draft, rules, where);
    pod.node.clear();
    int64_t replicas = task.replicas;
    if (workload.identity.kind == "DaemonSet" && !nodes_.empty()) {
      replicas =
          std::ranges::count_if(nodes_, [&](const auto& node) { return runsDaemon(*pod.constraints, *node.second); });
    }
    if (replicas > kMaxPlannedPods - planned) {
      fail(Fault::TooLarge, "{}: spec.replicas: the files' workloads come to more than the limit of {} pods", where,
           kMaxPlannedPods);
    }
    planned += replicas;
    for (int64_t made = 0, ordinal = 0; made < replicas; ++ordinal) {
      pod.name = fmt::format("{}-{}{}", workload.identity.name, task.name.empty() ? "" : task.name + "-", ordinal);
      if (pods_.emplace(pod.key(), std::make_shared<const Pod>(pod)).second) ++made;
    }
  }
}

void Collection::moveInto(State& state) {
  const Rules rules = makeRules(rules_);
  for (auto& [key, draft] : drafts_) {
    const Pod pod = settle(std::move(draft.object), rules, fmt::format("{}: Pod {}", draft.file, key));
    put(pods_, key, std::make_shared<const Pod>(pod), "Pod", draft.file);
  }
  const auto unplanned = workloadsWithoutPods();
  for (const PodPtr& pod : claims_) pods_[pod->key()] = pod;
  int64_t planned = 0;
  for (auto* workload : unplanned) plan(*workload, rules, planned);

  for (size_t i = 0; i < warnings_.size(); ++i) state.warn(fmt::format("file {:09}", i), warnings_[i]);
  state.replace(std::move(nodes_));
  state.replace(std::move(pods_));
  state.replace(registrations_);
  for (auto& [key, from] : workloads_) {
    const Meta meta{from.object.identity.kind, from.object.ns, from.object.identity.name};
    if (!from.object.gang)
      rules_[meta.key()] = std::make_shared<Rule>(Rule{meta, std::make_shared<const Workload>(std::move(from.object))});
  }
  state.replaceRules("files", std::move(rules_));
}

}  // namespace allot
