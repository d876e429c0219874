#include "aggregator/api/scheduling/scenario.h"

#include "aggregator/cluster/files/documents.h"
#include "core/history/series.h"
#include "core/model/notice_codes.h"
#include "shared/json/encoding.h"

namespace allot::api {
namespace {

Workload workloadOfOnePod(UnadmittedPod pod) {
  Workload workload = workloadNamed(pod.pod.ns, {"Pod", pod.pod.name});
  workload.tasks.push_back({"", std::move(pod)});
  return workload;
}

/// A workload that the cluster has. If its kind is one that Allot doesn't read, one of its pods stands for its
/// template.
Workload findWorkload(const Snapshot& snapshot, const std::string& ns, const std::string& name) {
  for (const std::string_view kind : Workload::kKinds) {
    for (const Workload& workload : workloadsOfKind(snapshot, kind).seenSoFar().inNamespace(ns)) {
      if (history::isWorkload(kind, workload.meta.name, name)) return workload;
    }
  }
  std::optional<Workload> found;
  for (const PodPtr& pod : snapshot.podsIn(ns)) {
    if (!pod->active() || !history::isWorkload(pod->owner.kind, pod->owner.name, name)) continue;
    if (!found) {
      found = workloadNamed(ns, pod->owner);
      found->tasks.push_back({"", {*pod}, 0});
    }
    if (pod->owner == found->identity()) ++found->tasks.front().replicas;
  }
  if (!found) fail(Fault::NotFound, "workload: there is no {} in the namespace {}", quote(name), quote(ns));
  return *found;
}

/// Adds manifests to a scenario. A workload that is given again replaces the earlier one, as with `kubectl apply`.
class ScenarioBuilder {
 public:
  ScenarioBuilder(Scenario& scenario, Notices& notices) : scenario_(scenario), notices_(notices) {}

  void addWorkload(Workload workload) {
    const std::string key = fmt::format("{} {}/{}", workload.meta.kind, workload.meta.ns, workload.meta.name);
    const auto [earlier, isNew] = positions_.emplace(key, scenario_.workloads.size());
    const bool hasGeneratedName = workload.meta.name.ends_with('-');
    if (isNew || hasGeneratedName) {
      scenario_.workloads.push_back(std::move(workload));
      return;
    }
    notices_.push_back({notice::kGivenTwice, workload.meta.ref(), key + " is given again; the later one counts"});
    scenario_.workloads[earlier->second] = std::move(workload);
  }

  void addManifest(Manifest& manifest) {
    if (const std::string error = errorIn(manifest); !error.empty()) refuse("{}", error);
    if (auto* workload = std::get_if<Workload>(&manifest)) {
      addWorkload(std::move(*workload));
    } else if (auto* unadmitted = std::get_if<UnadmittedPod>(&manifest)) {
      addWorkload(workloadOfOnePod(std::move(*unadmitted)));
    } else if (const auto* pod = std::get_if<PodPtr>(&manifest)) {
      addWorkload(workloadOfOnePod({**pod}));
    } else if (const auto* node = std::get_if<NodePtr>(&manifest)) {
      scenario_.nodes.push_back(*node);
    } else if (const auto* object = std::get_if<std::shared_ptr<Object>>(&manifest)) {
      scenario_.objects.push_back(*object);
    } else if (const auto* skipped = std::get_if<Skipped>(&manifest); skipped != nullptr && skipped->notice) {
      notices_.push_back(*skipped->notice);
    }
  }

 private:
  Scenario& scenario_;
  Notices& notices_;
  ByName<size_t> positions_;  ///< In `scenario_.workloads`.
};

}  // namespace

Scenario readScenario(const PlacementsRequest& request, std::string body, const Snapshot& snapshot, Notices& notices) {
  if (request.addNodes && request.like.empty()) refuse("addNodes: needs `like`, the node to copy");
  if (request.max && request.replicas) refuse("give max or replicas, not both");
  const Strategy strategy = request.strategy == "most-requested" ? Strategy::MostRequested : Strategy::LeastRequested;
  Scenario scenario{
      .options = {.strategy = strategy, .replicas = request.replicas, .max = request.max, .explain = request.explain},
      .drain = request.drain,
      .like = request.like,
      .addNodes = request.addNodes};

  const std::string ns = request.ns.empty() ? "default" : request.ns;
  Documents documents = readDocuments(json::toUtf8(body), ns);
  notices.insert(notices.end(), documents.notices.begin(), documents.notices.end());
  scenario.workloads.reserve(documents.objects.size());
  ScenarioBuilder builder(scenario, notices);
  if (!request.workload.empty()) builder.addWorkload(findWorkload(snapshot, ns, request.workload));
  for (Manifest& manifest : documents.objects) builder.addManifest(manifest);

  // A drain, or a question about more nodes, has the cluster's own pods to place.
  const bool placesClusterPods = !request.max && (!request.drain.empty() || !request.like.empty());
  if (scenario.workloads.empty() && !placesClusterPods) refuse("there is no pod or workload to place");
  return scenario;
}

}  // namespace allot::api
