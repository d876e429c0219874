#include "aggregator/api/scheduling/scenario.h"

#include "aggregator/api/scheduling/own_manifests.h"
#include "aggregator/cluster/files/documents.h"
#include "core/history/series.h"
#include "core/model/kinds/schedule.h"
#include "core/model/kinds/templates.h"
#include "core/model/notice_codes.h"
#include "core/placement/limited.h"
#include "shared/json/encoding.h"

namespace allot::api {
namespace {

Workload workloadOfOnePod(UnadmittedPod pod) {
  Workload workload = workloadNamed(pod.pod.ns, {"Pod", pod.pod.name});
  workload.tasks.push_back({"", std::move(pod)});
  return workload;
}

/// For a workload whose kind Allot doesn't read, one of its pods stands for its template.
std::optional<Workload> workloadOfPods(const Snapshot& snapshot, const std::string& ns,
                                       const std::function<bool(const Owner&)>& isWanted) {
  std::optional<Workload> found;
  for (const PodPtr& pod : snapshot.podsIn(ns)) {
    if (!pod->active() || !isWanted(pod->owner)) continue;
    if (!found) {
      found = workloadNamed(ns, pod->owner);
      found->tasks.push_back({"", {*pod}, 0});
    }
    if (pod->owner == found->identity()) ++found->tasks.front().replicas;
  }
  return found;
}

/// A workload that the cluster has. `name` is KIND/NAME or NAME. It is empty where a failed list may hide it.
std::optional<Workload> workloadCalled(const Snapshot& snapshot, const std::string& ns, const std::string& name,
                                       Gaps& gaps) {
  for (const std::string_view kind : Workload::kKinds) {
    for (const Workload& workload : workloadsOfKind(snapshot, kind).seenSoFar().inNamespace(ns)) {
      if (!isWorkload(kind, workload.meta.name, name)) continue;
      if (workload.status.finished) refuse("workload: the Job {} has finished, and makes no more pods", quote(name));
      return workload;
    }
  }
  const auto hasName = [&](const Owner& owner) { return isWorkload(owner.kind, owner.name, name); };
  if (std::optional<Workload> found = workloadOfPods(snapshot, ns, hasName)) return found;
  Gaps hiding;
  for (const std::string_view kind : Workload::kKinds) {
    if (isWorkload(kind, name.substr(name.find('/') + 1), name))
      hiding.note(kind, workloadsOfKind(snapshot, kind).health());
  }
  if (hiding.empty()) fail(Fault::NotFound, "workload: there is no {} in the namespace {}", quote(name), quote(ns));
  gaps.merge(hiding);
  return std::nullopt;
}

bool hasCode(const Notices& notices, NoticeCode code) { return std::ranges::count(notices, code, &Notice::code) > 0; }

/// Adds manifests to a scenario. A workload that is given again replaces the earlier one, as with `kubectl apply`.
class ScenarioBuilder {
 public:
  ScenarioBuilder(Scenario& scenario, Notices& notices, Gaps& gaps)
      : scenario_(scenario), notices_(notices), gaps_(gaps) {}

  void addWorkload(Workload workload) {
    const std::string key = keyOf(workload.meta.ns, workload.identity());
    const auto [earlier, isNew] = positions_.emplace(key, scenario_.workloads.size());
    const bool hasGeneratedName = workload.meta.name.ends_with('-');
    if (isNew || hasGeneratedName) {
      scenario_.workloads.push_back(std::move(workload));
      return;
    }
    notices_.push_back(
        shownToEveryone({notice::kGivenTwice, workload.meta.ref(), key + " is given again; the later one counts"}));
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
      if (!isGapInInput(*skipped->notice)) return;
      hasSkippedPods_ = true;
      gaps_.note(*skipped->notice);
    }
  }

  /// A quota may limit the number of objects of any kind. `ns` is for one that names no namespace.
  void countUnread(const Skipped& skipped, const std::string& ns) {
    ObjectRef ref = skipped.ref;
    if (ref.kind.empty()) return;
    if (ref.ns.empty()) ref.ns = ns;
    if (ref.name.empty()) ref.name = std::to_string(scenario_.unread.size());  // It has a `generateName`.
    Amounts growth = countsOfOne(ref.kind, skipped.group);
    scenario_.unread.push_back({std::move(ref), std::move(growth), true, skipped.group});
  }

  bool hasSkippedPods() const { return hasSkippedPods_; }

  /// An HPA changes the number of pods of its target, so that counts as applied too.
  void addTargetOf(const Hpa& hpa, const Snapshot& snapshot) {
    const std::string& ns = hpa.meta.ns;
    const Owner target{hpa.target.kind, hpa.target.name};
    if (positions_.contains(keyOf(ns, target))) return;
    const Workload* live = findWorkload(snapshot, ns, target, gaps_);
    std::optional<Workload> workload =
        live != nullptr ? *live : workloadOfPods(snapshot, ns, [&](const Owner& owner) { return owner == target; });
    if (workload) return addWorkload(std::move(*workload));

    const Notice notice = attributedTo(
        hpa.meta.ref(),
        {notice::kNotModelled, std::nullopt,
         fmt::format("its target {} {} can't be found, so its pods aren't counted", target.kind, target.name)});
    const bool doesNotExist = workloadsOfKind(snapshot, target.kind).health().state == Health::State::Listed;
    if (doesNotExist) {
      gaps_.warn(shownToEveryone(notice));
    } else {
      gaps_.note(shownToEveryone(notice));
    }
  }

 private:
  static std::string keyOf(std::string_view ns, const Owner& workload) {
    return fmt::format("{} {}/{}", workload.kind, ns, workload.name);
  }

  Scenario& scenario_;
  Notices& notices_;
  Gaps& gaps_;
  bool hasSkippedPods_ = false;
  ByName<size_t> positions_;  ///< In `scenario_.workloads`.
};

}  // namespace

Scenario readScenario(const PlacementsRequest& request, const Call& call, const Snapshot& snapshot, Notices& notices,
                      Gaps& gaps) {
  if (request.addNodes && request.like.empty()) refuse("addNodes: needs `like`, the node to copy");
  if (request.max && request.replicas) refuse("give max or replicas, not both");
  if (request.hpaMax && (request.max || request.replicas)) refuse("give hpaMax without max or replicas");
  std::optional<Strategy> strategy;
  if (request.strategy == "most-requested") strategy = Strategy::MostRequested;
  if (request.strategy == "least-requested") strategy = Strategy::LeastRequested;
  Scenario scenario{.options = {.strategy = strategy,
                                .replicas = request.replicas,
                                .max = request.max,
                                .explain = request.explain,
                                .hpaMax = request.hpaMax},
                    .drain = request.drain,
                    .like = request.like,
                    .addNodes = request.addNodes};

  const std::string ns = request.ns.empty() ? "default" : request.ns;
  std::string body = call.body;
  Documents documents = readDocuments(json::toUtf8(body), ns);
  if (call.caller.limited) holdToNamespace(documents, ns, snapshot, gaps);
  notices.insert(notices.end(), documents.notices.begin(), documents.notices.end());
  scenario.workloads.reserve(documents.objects.size());
  ScenarioBuilder builder(scenario, notices, gaps);
  for (const std::string& name : request.workloads) {
    if (std::optional<Workload> workload = workloadCalled(snapshot, ns, name, gaps))
      builder.addWorkload(std::move(*workload));
  }
  for (Manifest& manifest : documents.objects) {
    if (const auto* skipped = std::get_if<Skipped>(&manifest)) builder.countUnread(*skipped, ns);
    builder.addManifest(manifest);
  }
  if (request.hpaMax && scenario.workloads.empty()) {
    for (const Hpa& hpa : snapshot.all<Hpa>().notingGap(gaps)) {
      if (request.ns.empty() || hpa.meta.ns == request.ns) builder.addTargetOf(hpa, snapshot);
    }
  }
  for (const std::shared_ptr<Object>& object : scenario.objects) {
    if (const Hpa* hpa = as<Hpa>(*object)) builder.addTargetOf(*hpa, snapshot);
  }
  resolveWorkloadRefs(snapshot, scenario.workloads, gaps);

  // A drain, or a question about more nodes, has the cluster's own pods to place.
  const bool placesClusterPods = !request.max && (!request.drain.empty() || !request.like.empty());
  if (!scenario.workloads.empty() || placesClusterPods || request.hpaMax) return scenario;

  const bool isPartlyRead =
      hasCode(documents.notices, notice::kInputIncomplete) || builder.hasSkippedPods() || !gaps.empty();
  if (documents.objects.empty() && !isPartlyRead) {
    notices.push_back(shownToEveryone(
        {notice::kInputIncomplete, std::nullopt, "the manifest is empty; did the command that wrote it fail?"}));
  } else if (!isPartlyRead) {
    refuse("there is no pod or workload to place");
  }
  return scenario;
}

}  // namespace allot::api
