#include "core/admission/priority.h"

#include <fmt/core.h>

#include <algorithm>

namespace allot {
namespace {

constexpr int64_t kHighestUserPriority = 1'000'000'000;

/// Every API server makes these two, and they can't be deleted.
std::optional<int64_t> systemPriority(std::string_view name) {
  if (name == "system-cluster-critical") return 2 * kHighestUserPriority;
  if (name == "system-node-critical") return 2 * kHighestUserPriority + 1000;
  return std::nullopt;
}

/// Where several classes claim to be the default, the lowest counts.
const PriorityClass* globalDefaultOf(const Index<PriorityClass>& classes) {
  const PriorityClass* lowest = nullptr;
  for (const PriorityClass& each : classes) {
    if (each.globalDefault && (lowest == nullptr || each.value < lowest->value)) lowest = &each;
  }
  return lowest;
}

struct ResolvedPriority {
  int64_t value = 0;
  bool mayPreempt = true;
};

std::string_view preemptionPolicyText(bool mayPreempt) { return mayPreempt ? "PreemptLowerPriority" : "Never"; }

void checkStatedPriority(const AdmissionFields& stated, ResolvedPriority resolved, std::vector<Reason>& refusals) {
  const auto refuseField = [&](std::string_view field, const auto& given, const auto& computed) {
    refusals.emplace_back(reason::kInvalidPod, "priority",
                          fmt::format("the {} ({}) must not be provided in pod spec; priority admission controller "
                                      "computed {} from the given PriorityClass name",
                                      field, given, computed));
  };
  if (stated.priority && *stated.priority != resolved.value)
    refuseField("integer value of priority", *stated.priority, resolved.value);
  if (stated.mayPreempt && *stated.mayPreempt != resolved.mayPreempt) {
    refuseField("string value of PreemptionPolicy", preemptionPolicyText(*stated.mayPreempt),
                preemptionPolicyText(resolved.mayPreempt));
  }
}

/// A pod that has been admitted with the same class shows what the class holds.
std::optional<ResolvedPriority> priorityOfNeighbour(const Pod& pod, const Snapshot& snapshot) {
  for (const PodPtr& other : snapshot.podsIn(pod.ns)) {
    if (!other->planned && other->scheduling.priorityClass == pod.scheduling.priorityClass)
      return ResolvedPriority{other->priority, other->scheduling.mayPreempt};
  }
  return std::nullopt;
}

bool fitsAllocatable(const Pod& pod, const Node& node) {
  return std::ranges::all_of(pod.effective->requests, [&](const auto& request) {
    return request.second <= amountIn(node.allocatable, request.first);
  });
}

}  // namespace

void applyPriorityClass(Pod& pod, const AdmissionFields* stated, const Snapshot& snapshot, Gaps& gaps,
                        std::vector<Reason>& refusals) {
  const Known<PriorityClass> classes = snapshot.all<PriorityClass>();
  std::string& name = pod.scheduling.priorityClass;
  std::optional<ResolvedPriority> resolved;
  bool isCertain = true;

  if (const auto system = systemPriority(name)) {
    resolved = ResolvedPriority{*system};
  } else if (name.empty()) {
    if (const PriorityClass* fallback = globalDefaultOf(classes.seenSoFar())) {
      name = fallback->meta.name;
      resolved = ResolvedPriority{fallback->value, fallback->mayPreempt};
    } else if (classes.health().state == Health::State::Listed) {
      resolved = ResolvedPriority{};
    } else if (stated != nullptr && (stated->priority.value_or(0) != 0 || stated->mayPreempt == false)) {
      gaps.note(PriorityClass::kKind, classes.health());  // Only a default class could make these values valid.
    }
  } else if (const auto [named, missing] = classes.referredTo("", name, gaps); named != nullptr) {
    resolved = ResolvedPriority{named->value, named->mayPreempt};
  } else if (missing) {
    refusals.emplace_back(reason::kPriorityClassMissing, name,
                          fmt::format("no PriorityClass with name {} was found", name));
  } else if (stated != nullptr) {
    resolved = priorityOfNeighbour(pod, snapshot);
    isCertain = false;
  }

  // What the spec states is kept. If that is wrong the pod is refused, and if it is in a file it still counts.
  if (stated != nullptr) {
    if (resolved && isCertain) checkStatedPriority(*stated, *resolved, refusals);
    const ResolvedPriority fromClass = resolved.value_or(ResolvedPriority{pod.priority, pod.scheduling.mayPreempt});
    resolved = {stated->priority.value_or(fromClass.value), stated->mayPreempt.value_or(fromClass.mayPreempt)};
  }
  if (!resolved) return;
  pod.priority = resolved->value;
  pod.scheduling.mayPreempt = resolved->mayPreempt;
}

bool mightPreemptWithUnreadClass(const Pod& pod, const Snapshot& snapshot) {
  const std::string& name = pod.scheduling.priorityClass;
  if (name.empty() || systemPriority(name) || snapshot.all<PriorityClass>().health().complete()) return false;
  const auto couldBeVictim = [](const PodPtr& other) {
    return !other->node.empty() && !other->finished() && other->priority < kHighestUserPriority;
  };
  return std::ranges::any_of(snapshot.pods(), couldBeVictim) &&
         std::ranges::any_of(snapshot.nodes(), [&](const auto& node) { return fitsAllocatable(pod, *node.second); });
}

}  // namespace allot
