#include "core/admission/quota.h"

#include <fmt/core.h>

#include <algorithm>

namespace allot {
namespace {

/// What a pod counts for, under the keys that a quota has.
Amounts usageOf(const Pod& pod) {
  Amounts usage{{"pods", Amount(1)}};
  for (const auto& [resource, amount] : pod.effective->requests) usage["requests." + resource] = amount;
  for (const auto& [resource, amount] : pod.effective->limits) usage["limits." + resource] = amount;
  return usage;
}

/// A quota on CPU or memory, such as "limits.cpu", makes every container state that value.
bool lacksRequiredValue(const EffectiveRequests& pod, std::string_view key) {
  const std::string_view resource = key.substr(key.find('.') + 1);
  if ((resource != kCpu && resource != kMemory) || pod.hasPodResources) return false;
  return std::ranges::any_of(pod.containers, [&](const Container& container) {
    const Amounts& stated = key.starts_with("limits.") ? container.limits : container.requests;
    return !stated.contains(resource);
  });
}

}  // namespace

QuotaUsage::QuotaUsage(const Snapshot& snapshot, Gaps& gaps) {
  for (const ResourceQuota& quota : snapshot.all<ResourceQuota>().notingGap(gaps)) {
    OfNamespace& ns = namespaces_[quota.meta.ns];
    if (quota.scoped) {
      ns.hasScoped = true;
    } else {
      ns.quotas.push_back(&quota);
    }
  }
  for (const auto& entry : namespaces_) {
    for (const PodPtr& pod : snapshot.podsIn(entry.first)) {
      if (pod->active()) charge(*pod);
    }
  }
}

std::optional<Reason> QuotaUsage::refusal(const Pod& pod) const {
  const OfNamespace* ns = lookup(namespaces_, pod.ns);
  if (ns == nullptr) return std::nullopt;
  const Amounts usage = usageOf(pod);
  for (const ResourceQuota* quota : ns->quotas) {
    const std::string& name = quota->meta.name;
    for (const auto& [key, hard] : quota->hard) {
      if (lacksRequiredValue(*pod.effective, key)) {
        return Reason(reason::kQuotaNeedsValue, name, fmt::format("failed quota: {}: must specify {}", name, key));
      }
      const Amount wanted = amountIn(usage, key);
      if (wanted > Amount() && amountIn(ns->used, key) + wanted > hard) {
        return Reason(reason::kQuotaExceeded, name, fmt::format("exceeded quota: {}, {}", name, key));
      }
    }
  }
  return std::nullopt;
}

void QuotaUsage::add(const Pod& pod, int sign) {
  OfNamespace* ns = lookup(namespaces_, pod.ns);
  if (ns == nullptr) return;
  for (const auto& [key, amount] : usageOf(pod)) ns->used[key] += Amount(sign * amount.value);
}

bool QuotaUsage::hasScoped(std::string_view ns) const {
  const OfNamespace* found = lookup(namespaces_, ns);
  return found != nullptr && found->hasScoped;
}

}  // namespace allot
