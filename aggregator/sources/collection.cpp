#include "aggregator/sources/collection.h"

#include <algorithm>

#include "aggregator/sources/ask.h"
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
  if (auto* pod = std::get_if<PodPtr>(&manifest)) {
    if (!drafts_.empty()) drafts_.erase((*pod)->key());
    put(pods_, (*pod)->key(), *pod, "Pod", file);
  } else if (auto* node = std::get_if<NodePtr>(&manifest)) {
    put(nodes_, (*node)->name, *node, "Node", file);
  } else if (auto* draft = std::get_if<Draft>(&manifest)) {
    if (draft->pod.name.ends_with('-')) draft->pod.name += std::to_string(drafts_.size());  // From generateName.
    const std::string key = draft->pod.key();
    put(drafts_, key, {std::move(*draft), file}, "Pod", file);
  } else if (auto* workload = std::get_if<Workload>(&manifest)) {
    const std::string key = keyOf(workload->ns, workload->identity);
    put(workloads_, key, {std::move(*workload), file}, "workload", file);
  } else if (auto* range = std::get_if<LimitRange>(&manifest)) {
    defaults_[range->ns].requests.merge(range->defaults.requests);
    defaults_[range->ns].limits.merge(range->defaults.limits);
  } else if (auto* runtime = std::get_if<RuntimeClass>(&manifest)) {
    overheads_[runtime->name] = runtime->overhead;
  } else if (auto* registration = std::get_if<Registration>(&manifest)) {
    put(registrations_, registration->name, std::make_shared<const Registration>(*registration), "ExtendedResource",
        file);
  } else if (const auto& warning = std::get<Skipped>(manifest).warning; !warning.empty()) {
    warn(fmt::format("{}: {}", file, warning));
  }
}

std::shared_ptr<const Demand> Collection::settle(Draft& draft, const std::string& where) {
  applyDefaults(draft.ask, defaults_[draft.pod.ns]);
  if (const Quantities* overhead = lookup(overheads_, draft.runtimeClass);
      overhead != nullptr && draft.ask.overhead.empty()) {
    draft.ask.overhead = *overhead;
  }
  for (const auto& objection : objections(draft.ask))
    warn(fmt::format("{}: the cluster would refuse it: {}", where, objection));
  return std::make_shared<const Demand>(demandOf(draft.ask));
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

void Collection::plan(From<Workload>& from, int64_t& planned) {
  Workload& workload = from.object;
  const std::string where =
      fmt::format("{}: {} {}/{}", from.file, workload.identity.kind, workload.ns, workload.identity.name);
  for (auto& task : workload.tasks) {
    if (workload.identity.kind == "DaemonSet" && !nodes_.empty()) {
      task.replicas = std::ranges::count_if(
          nodes_, [&](const auto& node) { return includes(node.second->labels, workload.nodeSelector); });
    }
    if (task.replicas > kMostPlannedPods - planned) {
      fail(Fault::TooLarge, "{}: spec.replicas: the files' workloads come to more than the limit of {} pods", where,
           kMostPlannedPods);
    }
    planned += task.replicas;
    Pod& pod = task.draft.pod;
    pod.demand = settle(task.draft, where);
    for (int64_t made = 0, ordinal = 0; made < task.replicas; ++ordinal) {
      pod.name = fmt::format("{}-{}{}", workload.identity.name, task.name.empty() ? "" : task.name + "-", ordinal);
      if (pods_.emplace(pod.key(), std::make_shared<const Pod>(pod)).second) ++made;
    }
  }
}

void Collection::moveInto(State& state) {
  for (auto& [key, draft] : drafts_) {
    draft.object.pod.demand = settle(draft.object, fmt::format("{}: Pod {}", draft.file, key));
    put(pods_, key, std::make_shared<const Pod>(std::move(draft.object.pod)), "Pod", draft.file);
  }
  const auto unplanned = workloadsWithoutPods();
  for (const PodPtr& pod : claims_) pods_[pod->key()] = pod;
  int64_t planned = 0;
  for (auto* workload : unplanned) plan(*workload, planned);

  for (size_t i = 0; i < warnings_.size(); ++i) state.warn(fmt::format("file {:09}", i), warnings_[i]);
  state.replace(std::move(nodes_));
  state.replace(std::move(pods_));
  state.replace(registrations_);
}

}  // namespace allot
