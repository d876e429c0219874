#include "core/admission/quota.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/admission/admit.h"
#include "core/admission/limit_range.h"
#include "core/admission/quantities.h"
#include "core/admission/validation.h"
#include "core/model/kinds/builtin.h"
#include "core/model/kinds/devices.h"
#include "core/model/notice_codes.h"

namespace allot {
namespace {

constexpr std::string_view kVolumeAttributesScope = "VolumeAttributesClass";
constexpr std::string_view kOfDeviceClass = ".deviceclass.resource.k8s.io/devices";

std::optional<Amount> statusOf(const ResourceQuota& quota, const QuotaKey& key) {
  const Quantity* used = lookup(quota.used, key.name);
  return used == nullptr ? std::nullopt : std::optional(used->amount(key.resource));
}

/// Empty where the snapshot doesn't have all objects of the kind.
std::optional<Amount> countObjects(const Snapshot& snapshot, std::string_view ns, const QuotaKey& key) {
  for (const std::string_view kind : Workload::kKinds) {
    if (!countsOfOneWorkload(kind).contains(key.name)) continue;
    const KindSnapshot& known = snapshot.kindNamed(kind);
    if (known.health.state == Health::State::Listed) return Amount(std::ssize(known.inNamespace(ns)));
  }
  return std::nullopt;
}

Amount sumOfClaims(const std::vector<StorageRequest>& claims, const QuotaKey& key) {
  Amount sum;
  for (const StorageRequest& claim : claims) sum += key.amountOf(claim);
  return sum;
}

/// The pods that a quota counts. A planned pod doesn't exist.
std::vector<const Pod*> podsInScope(const Snapshot& snapshot, const ResourceQuota& quota) {
  std::vector<const Pod*> pods;
  for (const PodPtr& pod : snapshot.podsIn(quota.meta.ns)) {
    if (!pod->planned && isInScope(quota, *pod)) pods.push_back(pod.get());
  }
  return pods;
}

struct PodSums {
  Amount staying, terminating;
};

PodSums sumOfPods(const std::vector<const Pod*>& pods, const QuotaKey& key) {
  PodSums sums;
  for (const Pod* pod : pods) {
    Amount& sum = pod->terminating ? sums.terminating : sums.staying;
    sum += key.amountOf(*pod);
  }
  return sums;
}

Notice notModelled(const ResourceQuota& quota, std::string_view what) {
  return attributedTo(quota.meta.ref(), {notice::kNotModelled, std::nullopt, fmt::format("Allot can't tell {}", what)});
}

}  // namespace

QuotaUsage::Ledgers QuotaUsage::openLedgers(std::string_view ns, bool (*wanted)(const QuotaKey&)) const {
  Ledgers ledgers;
  for (const ResourceQuota& quota : snapshot_->all<ResourceQuota>().seenSoFar().inNamespace(ns)) {
    Ledger ledger{&quota};
    for (const auto& [name, hard] : quota.hard) {
      const QuotaKey key(name);
      if (wanted(key))
        ledger.counters.push_back({key, hard.amount(key.resource), statusOf(quota, key).value_or(Amount())});
    }
    if (!ledger.counters.empty()) ledgers.push_back(std::move(ledger));
  }
  return ledgers;
}

QuotaUsage::Ledgers& QuotaUsage::ofPods(std::string_view ns) const {
  if (Ledgers* counted = lookup(pods_, ns)) return *counted;
  Ledgers ledgers = openLedgers(ns, [](const QuotaKey& key) { return key.isOfPods(); });
  for (Ledger& ledger : ledgers) {
    const std::vector<const Pod*> pods = podsInScope(*snapshot_, *ledger.quota);
    for (Counter& counter : ledger.counters) {
      const PodSums sums = sumOfPods(pods, counter.key);
      counter.used = std::max(sums.staying, counter.used - sums.terminating);
    }
  }
  return pods_.emplace(ns, std::move(ledgers)).first->second;
}

std::vector<StorageRequest> QuotaUsage::claimsBeforeManifest(std::string_view ns) const {
  std::vector<StorageRequest> claims;
  for (StorageRequest& claim : storageRequestsIn(*snapshot_, ns, *gaps_)) {
    const ClaimChange* change = lookup(appliedClaims_, fmt::format("{}/{}", ns, claim.claim));
    if (change == nullptr) {
      claims.push_back(std::move(claim));
    } else if (change->before) {
      claims.push_back(*change->before);
    }
  }
  return claims;
}

QuotaUsage::Ledgers& QuotaUsage::ofClaims(std::string_view ns) const {
  if (Ledgers* counted = lookup(claims_, ns)) return *counted;
  Ledgers ledgers = openLedgers(ns, [](const QuotaKey& key) { return key.isOfClaims(); });
  // The scopes of pods match no claim.
  std::erase_if(ledgers, [](const Ledger& ledger) {
    return !ledger.quota->scopes.empty() && !hasScope(*ledger.quota, kVolumeAttributesScope);
  });
  const auto claims = ledgers.empty() ? std::vector<StorageRequest>() : claimsBeforeManifest(ns);
  for (Ledger& ledger : ledgers) {
    for (Counter& counter : ledger.counters) {
      const bool onlyStatusCanTell = !ledger.quota->scopes.empty() && statusOf(*ledger.quota, counter.key);
      if (!onlyStatusCanTell) counter.used = std::max(counter.used, sumOfClaims(claims, counter.key));
    }
  }
  return claims_.emplace(ns, std::move(ledgers)).first->second;
}

QuotaUsage::Ledgers& QuotaUsage::ofObjects(std::string_view ns) const {
  if (Ledgers* counted = lookup(objects_, ns)) return *counted;
  Ledgers ledgers = openLedgers(ns, [](const QuotaKey& key) { return key.counts == QuotaKey::Counts::Other; });
  std::erase_if(ledgers, [](const Ledger& ledger) { return !ledger.quota->scopes.empty(); });
  for (Ledger& ledger : ledgers) {
    for (Counter& counter : ledger.counters)
      counter.used = std::max(counter.used, countObjects(*snapshot_, ns, counter.key).value_or(Amount()));
  }
  return objects_.emplace(ns, std::move(ledgers)).first->second;
}

template <class AmountOf>
std::optional<Reason> QuotaUsage::excess(const Ledger& ledger, AmountOf amountOf) {
  std::vector<std::string> requested, used, limited;
  for (const Counter& counter : ledger.counters) {
    const Amount wanted = amountOf(counter.key);
    // A quota that is over its limit still lets in whatever adds nothing to it.
    if (wanted == Amount() || counter.used + wanted <= counter.hard) continue;
    const auto text = [&](Amount amount) {
      return fmt::format("{}={}", counter.key.name, formatQuotaAmount(counter.key.name, amount));
    };
    requested.push_back(text(wanted));
    used.push_back(text(counter.used));
    limited.push_back(text(counter.hard));
  }
  if (requested.empty()) return std::nullopt;
  const std::string& name = ledger.quota->meta.name;
  return Reason(reason::kQuotaExceeded, name,
                fmt::format("exceeded quota: {}, requested: {}, used: {}, limited: {}", name, join(requested, ","),
                            join(used, ","), join(limited, ",")));
}

std::optional<Reason> QuotaUsage::missingValues(const Ledger& ledger, const Pod& pod) {
  std::vector<std::string> missing;
  for (const Counter& counter : ledger.counters) {
    const std::vector<std::string> containers = counter.key.containersWithoutValue(pod);
    if (!containers.empty()) missing.push_back(fmt::format("{} for: {}", counter.key.name, join(containers, ",")));
  }
  if (missing.empty()) return std::nullopt;
  const std::string& name = ledger.quota->meta.name;
  return Reason(reason::kQuotaNeedsValue, name,
                fmt::format("failed quota: {}: must specify {}", name, join(missing, "; ")));
}

/// A default that could not be read may move the pod into a quota's scope, or out of it.
bool QuotaUsage::appliesTo(const ResourceQuota& quota, const Pod& pod) const {
  const auto isUnread = [&](std::string_view kind) {
    const Health& health = snapshot_->kindNamed(kind).health;
    gaps_->note(kind, health);
    return !health.complete();
  };
  if (hasScope(quota, "PriorityClass") && pod.scheduling.priorityClass.empty() && isUnread(PriorityClass::kKind))
    return false;
  if (hasScope(quota, "BestEffort") && isUnread(LimitRange::kKind)) return false;
  return isInScope(quota, pod);
}

/// A resource claim from a template is created with its pod, and a quota may refuse it.
void QuotaUsage::noteDeviceQuotas(const Pod& pod) const {
  const auto makesClaim = [](const PodDevices::Entry& entry) { return !entry.templateName.empty(); };
  if (!pod.devices || std::ranges::none_of(pod.devices->entries, makesClaim)) return;
  for (const Ledger& ledger : ofObjects(pod.ns)) {
    const auto isOfDevices = [](const Counter& counter) {
      return counter.key.name.ends_with(kOfDeviceClass) || counter.key.name == "count/resourceclaims.resource.k8s.io";
    };
    if (std::ranges::any_of(ledger.counters, isOfDevices))
      gaps_->note(notModelled(*ledger.quota, "whether it has room for a pod's resource claims"));
  }
}

std::optional<Reason> QuotaUsage::refusal(const Pod& pod) const {
  if (isStaticPod(pod)) return std::nullopt;
  gaps_->note(ResourceQuota::kKind, snapshot_->all<ResourceQuota>().health());
  noteDeviceQuotas(pod);
  std::optional<Reason> firstExcess;
  for (const Ledger& ledger : ofPods(pod.ns)) {
    if (!appliesTo(*ledger.quota, pod)) continue;
    if (std::optional<Reason> missing = missingValues(ledger, pod)) {
      // A LimitRange that could not be read may supply them.
      const Health& ranges = snapshot_->all<LimitRange>().health();
      gaps_->note(LimitRange::kKind, ranges);
      if (ranges.complete()) return missing;
    }
    if (!firstExcess) firstExcess = excess(ledger, [&](const QuotaKey& key) { return key.amountOf(pod); });
  }
  return firstExcess;
}

void QuotaUsage::add(const Pod& pod, int sign) {
  for (Ledger& ledger : ofPods(pod.ns)) {
    if (!isInScope(*ledger.quota, pod)) continue;
    for (Counter& counter : ledger.counters) counter.used += Amount(sign * counter.key.amountOf(pod).value);
  }
}

void QuotaUsage::charge(const Pod& pod) { add(pod, 1); }

void QuotaUsage::refund(const Pod& pod) {
  const bool wasNeverCounted = pod.terminating || (pod.planned && snapshot_->pod(pod.ns, pod.name) == &pod);
  if (!wasNeverCounted) add(pod, -1);
}

Amount QuotaUsage::ClaimChange::growthUnder(const QuotaKey& key) const {
  return std::max(key.amountOf(after) - (before ? key.amountOf(*before) : Amount()), Amount());
}

std::optional<Reason> QuotaUsage::refusalOfChange(std::string_view ns, const ClaimChange& change) const {
  const StorageRequest& claim = change.after;
  if (isSuspiciouslyFewBytes(claim.storage)) {
    gaps_->warn(
        attributedTo({"PersistentVolumeClaim", std::string(ns), claim.claim},
                     {notice::kSuspiciousValue, std::nullopt,
                      fmt::format("it requests {}; did you write m for Mi?", counted(claim.storage.value, "byte"))}));
  }
  const auto ranges = snapshot_->all<LimitRange>().notingGap(*gaps_).inNamespace(ns);
  if (std::optional<Reason> broken = brokenClaimBound(ranges, claim.storage)) return broken;
  gaps_->note(ResourceQuota::kKind, snapshot_->all<ResourceQuota>().health());
  for (const Ledger& ledger : ofClaims(ns)) {
    std::optional<Reason> exceeded = excess(ledger, [&](const QuotaKey& key) { return change.growthUnder(key); });
    if (!exceeded) continue;
    if (ledger.quota->scopes.empty()) return exceeded;
    gaps_->note(notModelled(*ledger.quota, "whether a new claim is in its scope"));
  }
  return std::nullopt;
}

void QuotaUsage::chargeChange(std::string_view ns, const ClaimChange& change) {
  for (Ledger& ledger : ofClaims(ns)) {
    for (Counter& counter : ledger.counters) counter.used += change.growthUnder(counter.key);
  }
}

std::optional<Reason> QuotaUsage::refusal(std::string_view ns, const StorageRequest& claim) const {
  return refusalOfChange(ns, {.after = claim});
}

void QuotaUsage::charge(std::string_view ns, const StorageRequest& claim) { chargeChange(ns, {.after = claim}); }

std::vector<Reason> QuotaUsage::applyClaims(const std::vector<AppliedObject>& objects) {
  std::vector<const Meta*> changed;
  for (const auto& [object, replaced] : objects) {
    const std::optional<StorageRequest> after = storageRequestOf(*snapshot_, *object, *gaps_);
    if (!after) continue;
    const auto before = replaced ? storageRequestOf(*snapshot_, *replaced, *gaps_) : std::nullopt;
    if (before && after->storage <= before->storage) continue;
    const bool isFirst =
        appliedClaims_.insert_or_assign(object->meta.qualifiedName(), ClaimChange{before, *after}).second;
    if (isFirst) changed.push_back(&object->meta);
  }
  std::vector<Reason> refusals;
  for (const Meta* meta : changed) {
    const ClaimChange& change = appliedClaims_.at(meta->qualifiedName());
    if (const std::optional<Reason> refused = refusalOfChange(meta->ns, change)) {
      refusals.emplace_back(refused->code, meta->key(), refused->text);
    } else {
      chargeChange(meta->ns, change);
    }
  }
  return refusals;
}

void QuotaUsage::noteUncounted(const Ledger& ledger, const CountedObject& object) const {
  const std::string& ns = object.ref.ns;
  const Namespace* known = snapshot_->all<Namespace>().seenSoFar().find("", ns);
  const bool mayHoldOthers = snapshot_->origin == Origin::Cluster && (known == nullptr || known->meta.wasCreated());
  const bool claimsDevices = amountIn(object.growth, "count/resourceclaims.resource.k8s.io") > Amount();
  for (const Counter& counter : ledger.counters) {
    const QuotaKey& key = counter.key;
    if (claimsDevices && key.name.ends_with(kOfDeviceClass))
      gaps_->note(notModelled(*ledger.quota, "whether it has room for a new resource claim"));
    const bool mayGrow = amountIn(object.growth, key.name) > Amount() || object.mayCountUnder(key.name);
    if (!mayHoldOthers || !mayGrow) continue;
    if (!statusOf(*ledger.quota, key) && !countObjects(*snapshot_, ns, key))
      gaps_->note(notModelled(*ledger.quota, fmt::format("how much of {} is used", key.name)));
  }
}

void QuotaUsage::chargeUnderOtherPlurals(Ledger& ledger, const CountedObject& object) const {
  for (Counter& counter : ledger.counters) {
    if (object.mayCountUnder(counter.key.name)) counter.perhapsUsed += Amount(1);
    if (counter.perhapsUsed == Amount() || counter.used + counter.perhapsUsed <= counter.hard) continue;
    gaps_->note(notModelled(
        *ledger.quota, fmt::format("which of the manifest's objects count as {}, and there is no room for all that may",
                                   counter.key.name)));
  }
}

std::optional<Reason> QuotaUsage::apply(const CountedObject& object) {
  const auto growthUnder = [&](const QuotaKey& key) { return amountIn(object.growth, key.name); };
  const auto grows = [](const auto& entry) { return entry.second > Amount(); };
  if (std::ranges::none_of(object.growth, grows)) return std::nullopt;
  gaps_->note(ResourceQuota::kKind, snapshot_->all<ResourceQuota>().health());
  Ledgers& ledgers = ofObjects(object.ref.ns);
  for (const Ledger& ledger : ledgers) {
    noteUncounted(ledger, object);
    std::optional<Reason> exceeded = excess(ledger, growthUnder);
    if (!exceeded) continue;
    if (!object.mayExist) return exceeded;
    gaps_->note(notModelled(
        *ledger.quota, fmt::format("which of the manifest's {} objects are new, and there is no room for all of them",
                                   object.ref.kind)));
  }
  for (Ledger& ledger : ledgers) {
    for (Counter& counter : ledger.counters) counter.used += growthUnder(counter.key);
    chargeUnderOtherPlurals(ledger, object);
  }
  return std::nullopt;
}

std::vector<Reason> QuotaUsage::applyAll(std::vector<CountedObject> objects) {
  // A refusal is certain only if no doubtful object has been counted before it.
  std::ranges::stable_sort(objects, {}, &CountedObject::mayExist);
  std::set<std::string> seen;
  std::vector<Reason> refusals;
  for (const CountedObject& object : objects) {
    if (object.ref.ns.empty() || !seen.insert(object.ref.key()).second) continue;
    if (const std::optional<Reason> refused = apply(object))
      refusals.emplace_back(refused->code, object.ref.key(), refused->text);
  }
  return refusals;
}

std::vector<QuotaUse> quotaUsesIn(const Snapshot& snapshot, std::string_view ns, Gaps& gaps) {
  std::vector<QuotaUse> uses;
  for (const ResourceQuota& quota : snapshot.all<ResourceQuota>().notingGap(gaps).inNamespace(ns)) {
    const std::vector<const Pod*> pods = podsInScope(snapshot, quota);
    for (const auto& [name, hard] : quota.hard) {
      const QuotaKey key(name);
      std::optional<Amount> used = statusOf(quota, key);
      if (key.isOfPods()) {
        used = std::max(used.value_or(Amount()), sumOfPods(pods, key).staying);
      } else if (!used && quota.scopes.empty()) {
        used = key.isOfClaims() ? sumOfClaims(storageRequestsIn(snapshot, ns, gaps), key)
                                : countObjects(snapshot, ns, key);
      }
      if (used) uses.push_back({quota.meta.name, name, *used, hard.amount(key.resource)});
    }
  }
  return uses;
}

std::string formatQuotaAmount(std::string_view key, Amount amount) {
  const std::string_view resource = QuotaKey(key).resource;
  return canonicalText(resource, quantityOf(resource, amount));
}

}  // namespace allot
