#include "core/scheduler/framework/profiles.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/model/kinds/domain.h"
#include "core/model/notice_codes.h"

namespace allot {
namespace {

void applyStrategy(Strategy strategy, SchedulerProfile& profile) {
  using enum ScoringStrategy::Type;
  profile.scores = {{"NodeResourcesFit", 1}};
  profile.unknownScores.clear();
  profile.scoringStrategy = {.type = strategy == Strategy::MostRequested ? MostAllocated : LeastAllocated};
}

bool isAskedAbout(const SchedulerExtender& extender, const Pod& pod) {
  const auto isUsed = [&](const std::string& resource) {
    return pod.effective->requests.contains(resource) || pod.effective->limits.contains(resource);
  };
  return extender.managedResources.empty() || std::ranges::any_of(extender.managedResources, isUsed);
}

Notice noticeAbout(const SchedulerProfile& profile, std::string_view text) {
  return {notice::kNotModelled, ObjectRef{std::string(SchedulerConfiguration::kKind)},
          fmt::format("the scheduler profile {} {}", profile.schedulerName, text)};
}

Notice unmodelledRule(const SchedulerProfile& profile, std::string_view rule) {
  return noticeAbout(profile, fmt::format("has {}, which Allot doesn't model", rule));
}

Notice unmodelledScore(const SchedulerProfile& profile, std::string_view scorer) {
  return noticeAbout(profile, fmt::format("scores nodes with {}, so it may choose another node than Allot", scorer));
}

void noteNewerTolerations(const PodToPlace& toPlace, Gaps& gaps) {
  for (const Toleration& toleration : toPlace.constraints->tolerations) {
    const std::string& op = toleration.op;
    if (op.empty() || op == "Exists" || op == "Equal") continue;
    const Pod& pod = toPlace.pod;
    const ObjectRef workload{pod.owner.kind, pod.ns, pod.owner.name};
    if (op != "Gt" && op != "Lt") {
      gaps.note(attributedTo(workload, {notice::kNotModelled, std::nullopt,
                                        fmt::format("Allot doesn't know the toleration operator {}", quote(op))}));
      gaps.doubtNo();
    } else if (pod.uid.empty()) {
      gaps.note(attributedTo(workload, {notice::kNotModelled, std::nullopt,
                                        "the cluster takes the toleration operator " + op +
                                            " only with the feature gate TaintTolerationComparisonOperators"}));
    }
  }
}

}  // namespace

Profiles::Profiles(const Snapshot& snapshot, std::optional<Strategy> strategy) : profiles_{defaultProfile()} {
  for (const SchedulerConfiguration& configuration : snapshot.all<SchedulerConfiguration>().seenSoFar()) {
    extenders_ = configuration.extenders;
    for (const SchedulerProfile& profile : configuration.profiles) {
      configured_[profile.schedulerName] = profiles_.size();
      profiles_.push_back(profile);
    }
  }
  if (const size_t* stock = lookup(configured_, kDefaultScheduler)) {
    for (const Domain& domain : snapshot.all<Domain>().seenSoFar()) {
      if (!domain.enforce) continue;
      for (const std::string& name : domain.schedulerNames) handedOver_[name] = *stock;
    }
  }
  if (!strategy) return;
  for (SchedulerProfile& profile : profiles_) applyStrategy(*strategy, profile);
}

bool Profiles::has(std::string_view schedulerName) const {
  return schedulerName == kDefaultScheduler || configured_.contains(schedulerName);
}

size_t Profiles::indexOf(const PodToPlace& pod) const {
  if (pod.bypassesScheduler()) return kBuiltin;
  if (const size_t* index = lookup(configured_, pod.constraints->schedulerName)) return *index;
  if (const size_t* index = lookup(handedOver_, pod.constraints->schedulerName)) return *index;
  return kBuiltin;
}

void Profiles::noteUnmodelled(const PodToPlace& pod, Gaps& gaps) const {
  noteNewerTolerations(pod, gaps);
  const size_t index = indexOf(pod);
  if (index == kBuiltin) return;
  const SchedulerProfile& profile = profiles_[index];
  for (const std::string& rule : profile.unknownFilters) gaps.note(unmodelledRule(profile, rule));
  for (const std::string& scorer : profile.unknownScores) gaps.warn(unmodelledScore(profile, scorer));
  for (const SchedulerExtender& extender : extenders_) {
    if (!isAskedAbout(extender, pod.pod)) continue;
    if (extender.onlyScores) {
      gaps.warn(unmodelledScore(profile, "an extender"));
    } else {
      gaps.note(unmodelledRule(profile, "an extender"));
    }
  }
  for (const std::string_view plugin : {"NodeAffinity", "NodePorts", "NodeResourcesFit"}) {
    if (profile.hasFilter(plugin)) continue;
    gaps.warn(noticeAbout(profile,
                          fmt::format("disables the filter {}, so a kubelet may refuse a pod that it binds", plugin)));
  }
}

void Profiles::noteUnmodelledPostFilters(const PodToPlace& pod, Gaps& gaps) const {
  const SchedulerProfile& profile = of(pod);
  for (const std::string& rule : profile.unknownPostFilters) {
    gaps.note(unmodelledRule(profile, rule));
    gaps.doubtNo();
  }
}

}  // namespace allot
