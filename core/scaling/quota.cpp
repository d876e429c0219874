#include "core/scaling/quota.h"

#include "shared/base/error.h"

namespace allot {
namespace {

Amounts chargeOf(const Pod& pod) {
  Amounts charge{{"pods", Amount(1)}};
  for (const auto& [resource, amount] : pod.effective->requests) charge["requests." + resource] = amount;
  for (const auto& [resource, amount] : pod.effective->limits) charge["limits." + resource] = amount;
  return charge;
}

/// A quota on CPU or memory makes every container state it.
bool failsToState(const EffectiveRequests& demand, std::string_view key) {
  const std::string_view resource = key.substr(key.find('.') + 1);
  return (resource == kCpu || resource == kMemory) && !demand.hasPodResources &&
         std::ranges::any_of(demand.containers, [&](const Container& it) {
           return !(key.starts_with("limits.") ? it.limits : it.requests).contains(resource);
         });
}

}  // namespace

Quotas::Quotas(const Snapshot& snapshot) {
  for (const auto& [key, rule] : snapshot.rules->all) {
    const auto* quota = std::get_if<ResourceQuota>(&rule->body);
    if (quota != nullptr && quota->scoped) namespaces_[rule->meta.ns].scoped = true;
    if (quota != nullptr && !quota->scoped) namespaces_[rule->meta.ns].quotas.emplace_back(rule->meta.name, quota);
  }
  for (const auto& entry : namespaces_) {
    for (const PodPtr& pod : snapshot.podsIn(entry.first)) {
      if (pod->active()) note(*pod, 1);
    }
  }
}

std::string Quotas::refusal(const Pod& pod) const {
  const Namespace* ns = lookup(namespaces_, pod.ns);
  if (ns == nullptr) return "";
  const Amounts charge = chargeOf(pod);
  for (const auto& [name, quota] : ns->quotas) {
    for (const auto& [key, hard] : quota->hard) {
      if (failsToState(*pod.effective, key)) return fmt::format("failed quota: {}: must specify {}", name, key);
      const Amount wanted = amountIn(charge, key);
      if (wanted > Amount() && amountIn(ns->used, key) + wanted > hard)
        return fmt::format("exceeded quota: {}, {}", name, key);
    }
  }
  return "";
}

void Quotas::note(const Pod& pod, int change) {
  Namespace* ns = lookup(namespaces_, pod.ns);
  if (ns == nullptr) return;
  for (const auto& [key, amount] : chargeOf(pod)) ns->used[key] += Amount(change * amount.value);
}

bool Quotas::hasScoped(std::string_view ns) const {
  const Namespace* found = lookup(namespaces_, ns);
  return found != nullptr && found->scoped;
}

}  // namespace allot
