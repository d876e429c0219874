#include "core/plans/holds.h"

#include <fmt/core.h>

#include "core/model/kinds/domain_list.h"
#include "core/model/notice_codes.h"
#include "core/placement/autoscaler.h"
#include "core/placement/caveats.h"
#include "core/placement/what_if/node_template.h"

namespace allot::plans {
namespace {

constexpr const char* kDoNotDisruptText = "it has karpenter.sh/do-not-disrupt";

bool allowsEviction(const DisruptionBudget& budget, const BudgetStatus& status, const Pod& pod) {
  if (status.disruptionsAllowed > 0) return true;
  const bool isMet = status.desiredHealthy > 0 && status.currentHealthy >= status.desiredHealthy;
  return !pod.scheduling.countsAsReady() && (budget.alwaysAllowsUnready || isMet);
}

bool isOfControlPlane(const Node& node) {
  return node.labels.contains("node-role.kubernetes.io/control-plane") ||
         node.labels.contains("node-role.kubernetes.io/master");
}

}  // namespace

Holds::Holds(ClusterModel& model, Gaps& gaps)
    : model_(model),
      snapshot_(model.snapshot()),
      gaps_(gaps),
      domains_(domainsOf(snapshot_)),
      hasClusterAutoscaler_(runsClusterAutoscaler(snapshot_)),
      budgets_(snapshot_.all<DisruptionBudget>().seenSoFar()) {
  for (const PodPtr& pod : snapshot_.pods()) {
    if (std::string manifest = staticManifestOf(*pod); !manifest.empty()) ++nodesByStaticManifest_[std::move(manifest)];
  }
}

void Holds::addHoldsOfBudgets(const Pod& pod, std::vector<Reason>& holds) {
  if (pod.phase == "Pending") return;  // The eviction API asks no budget about a pod that has not started.
  gaps_.note(DisruptionBudget::kKind, snapshot_.all<DisruptionBudget>().health());
  const std::vector<const DisruptionBudget*> covering = budgets_.covering(pod);
  if (covering.size() > 1) {
    holds.emplace_back(reason::kSeveralBudgets, pod.ref().key(),
                       "it is in more than one disruption budget, which makes its eviction fail");
  }
  for (const DisruptionBudget* budget : covering) {
    const auto [entry, isNew] = statuses_.try_emplace(budget);
    if (isNew) entry->second = statusOf(snapshot_, *budget);
    if (!allowsEviction(*budget, entry->second, pod))
      holds.emplace_back(reason::kBudgetExhausted, budget->meta.key(), "it allows no disruption");
  }
}

std::vector<Reason> Holds::ofPod(const Pod& pod) {
  std::vector<Reason> holds;
  const auto hold = [&](std::string_view code, std::string text) {
    holds.emplace_back(code, pod.ref().key(), std::move(text));
  };
  if (pod.owner.kind == "Pod") hold(reason::kNoController, "no controller would make it again");
  if (pod.scheduling.doNotDisrupt) hold(reason::kDoNotDisrupt, kDoNotDisruptText);
  if (pod.scheduling.safeToEvict == false)
    hold(reason::kNotSafeToEvict, "it has cluster-autoscaler.kubernetes.io/safe-to-evict: false");
  if (hasUnknownScheduler(snapshot_, model_.simulation(), domains_, pod)) {
    hold(reason::kUnknownScheduler,
         fmt::format("Allot can't tell what its scheduler {} would do", pod.constraints->schedulerName));
  }
  addHoldsOfBudgets(pod, holds);
  return holds;
}

std::vector<Reason> Holds::ofDrain(NodeId id) {
  const Node& node = model_.cluster().node(id);
  const std::string key = "Node/" + node.name;
  const std::vector<const Pod*> pods = model_.evictableOn(id);
  std::vector<Reason> holds;
  if (node.doNotDisrupt) holds.emplace_back(reason::kDoNotDisrupt, key, kDoNotDisruptText);
  if (node.scaleDownDisabled)
    holds.emplace_back(reason::kScaleDownDisabled, key, "it has cluster-autoscaler.kubernetes.io/scale-down-disabled");
  if (node.ready == false && !pods.empty())
    holds.emplace_back(reason::kNodeNotReady, key, "it is not ready, so its pods would never finish terminating");
  for (const Pod* pod : model_.cluster().podsOn(id)) {
    if (pod->isDaemonOrStatic() && pod->scheduling.doNotDisrupt)
      holds.emplace_back(reason::kDoNotDisrupt, pod->ref().key(), kDoNotDisruptText);
  }
  for (const Pod* pod : pods) {
    for (Reason& hold : ofPod(*pod)) {
      if (std::ranges::count(holds, hold) == 0) holds.push_back(std::move(hold));
    }
    if (toleratesCordon(*pod)) {
      holds.emplace_back(reason::kToleratesCordon, pod->ref().key(),
                         "it tolerates a cordon, so its replacement could come back to a node that is to go");
    }
  }
  return holds;
}

std::vector<Reason> Holds::ofRemoval(NodeId id) {
  const Node& node = model_.cluster().node(id);
  std::vector<Reason> holds = ofDrain(id);
  if (isOfControlPlane(node)) return {{reason::kControlPlane, "Node/" + node.name, "it belongs to the control plane"}};
  for (const Pod* pod : model_.cluster().podsOn(id)) {
    const int64_t* nodes = lookup(nodesByStaticManifest_, staticManifestOf(*pod));
    if (nodes != nullptr && *nodes == 1 && snapshot_.nodes().size() > 1)
      holds.emplace_back(reason::kStaticPod, pod->ref().key(), "it is a static pod that no other node has");
    const bool keepsData = pod->scheduling.hasLocalStorage && !pod->scheduling.safeToEvict;
    if (hasClusterAutoscaler_ && keepsData && pod->active() && !pod->isDaemonOrStatic()) {
      holds.emplace_back(reason::kLocalStorage, pod->ref().key(),
                         "it has local storage and is not marked safe-to-evict, so the cluster autoscaler leaves it");
    }
  }
  return holds;
}

bool toleratesCordon(const Pod& pod) {
  return tolerates(pod.constraints->tolerations, {std::string(kCordonTaint), "", "NoSchedule"});
}

void doubtNoIfUnsure(const std::vector<Reason>& holds, Gaps& gaps) {
  for (const Reason& hold : holds) {
    const bool isOfScheduler = hold.code == reason::kUnknownScheduler;
    if (!isOfScheduler && hold.code != reason::kDependsOnChoice) continue;
    gaps.note({isOfScheduler ? notice::kUnknownScheduler : notice::kDependsOnOrder, std::nullopt,
               hold.subject + ": " + hold.text});
    gaps.doubtNo();
  }
}

}  // namespace allot::plans
