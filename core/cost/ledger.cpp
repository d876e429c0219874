#include "core/cost/ledger.h"

#include <fmt/core.h>

#include <utility>

#include "shared/model/extended.h"

namespace allot {
namespace {

std::optional<std::string> valueOfKey(const CostKey& key, const PodIdentity& pod) {
  using enum CostKey::By;
  if (key.by == Namespace) return pod.ns;
  if (key.by == Node) return pod.node;
  if (key.by == Pod) return pod.ns + "/" + pod.name;
  if (key.by == Workload && pod.ownerKind.empty()) return fmt::format("{}/Pod/{}", pod.ns, pod.name);
  if (key.by == Workload) return fmt::format("{}/{}/{}", pod.ns, pod.ownerKind, pod.ownerName);
  const std::string* value = lookup(key.by == Label ? pod.labels : pod.namespaceLabels, key.label);
  return value == nullptr ? std::nullopt : std::optional(*value);
}

std::optional<Amount> usedBy(const PodCharge& pod, std::string_view resource) {
  if (resource == kCpu) return pod.cpuUsed;
  return resource == kMemory ? pod.memoryUsed : std::nullopt;
}

__int128 overTime(Amount amount, Duration time) { return static_cast<__int128>(amount.value) * time.count(); }

/// A pod costs the larger of its request and its use.
__int128 takenBy(const PodCharge& pod, std::string_view resource) {
  return overTime(std::max(amountIn(*pod.requests, resource), usedBy(pod, resource).value_or(Amount())), pod.held);
}

void addCosts(CostItem& total, const CostItem& part) {
  total.cost += part.cost;
  total.shared += part.shared;
  total.requested += part.requested;
  total.used += part.used;
  for (const auto& [resource, cost] : part.resources) total.resources[resource] += cost;
}

}  // namespace

size_t CostLedger::accountOf(const PodIdentity& pod) {
  const bool isAsked = (question_.ns.empty() || pod.ns == question_.ns) && matches(question_.selector, pod.labels);
  CostItem item{isAsked ? CostItem::Kind::Pods : CostItem::Kind::OtherPods};
  for (const CostKey& key : question_.keys) item.values.push_back(isAsked ? valueOfKey(key, pod) : std::nullopt);
  const bool isShared = question_.sharedNamespaces.contains(pod.ns);
  const auto [entry, isNew] = positions_.try_emplace({item.kind, item.values, isShared}, accounts_.size());
  if (isNew) accounts_.push_back({std::move(item), isShared});
  return entry->second;
}

void CostLedger::chargeResource(const NodePrice::Part& part, Money share, Duration period,
                                std::span<const PodCharge> pods) {
  const __int128 capacity = overTime(part.capacity, period);
  __int128 taken = 0;
  for (const PodCharge& pod : pods) taken += takenBy(pod, part.resource);
  for (const PodCharge& pod : pods) {
    CostItem& item = accounts_[pod.account].thisHour;
    const Money cost = share.scaled(takenBy(pod, part.resource), std::max(capacity, taken));
    if (cost > Money()) item.resources[part.resource] += cost;
    item.cost += cost;
    idleThisHour_ -= cost;
    if (const std::optional<Amount> used = usedBy(pod, part.resource)) {
      item.used += share.scaled(overTime(*used, pod.held), capacity);
      item.requested += share.scaled(overTime(amountIn(*pod.requests, part.resource), pod.held), capacity);
    }
  }
}

void CostLedger::noteResourcesWithoutRate(const NodePrice& price, std::span<const PodCharge> pods) {
  for (const PodCharge& pod : pods) {
    for (const auto& [resource, amount] : *pod.requests) {
      if (resource == kCpu || resource == kMemory || amount <= Amount() || !isExtendedResource(resource)) continue;
      if (std::ranges::count(price.parts, resource, &NodePrice::Part::resource) == 0)
        report_.unpricedResources.insert(resource);
    }
  }
}

void CostLedger::chargeNode(const NodePrice& price, Money amount, Duration period, std::span<const PodCharge> pods) {
  report_.total += amount;
  idleThisHour_ += amount;
  for (const PodCharge& pod : pods) chargedThisHour_.insert(pod.account);
  for (const NodePrice::Part& part : price.parts) chargeResource(part, price.shareOf(part, amount), period, pods);
  noteResourcesWithoutRate(price, pods);
}

/// Each share is the difference of two rounded running sums, so the shares add up exactly. They are handed out in the
/// order of the accounts' keys, which doesn't depend on the range.
void CostLedger::spread(Money amount, Money costOfPayers) {
  std::vector<Account*> payers;
  for (const size_t position : chargedThisHour_) {
    if (!accounts_[position].isShared) payers.push_back(&accounts_[position]);
  }
  std::ranges::sort(payers, {}, [](const Account* it) { return std::tie(it->item.kind, it->item.values); });
  Money costSoFar;
  Money given;
  for (Account* payer : payers) {
    costSoFar += payer->thisHour.cost;
    payer->thisHour.shared = amount.scaled(costSoFar.billionths, costOfPayers.billionths) - given;
    payer->thisHour.cost += payer->thisHour.shared;
    given += payer->thisHour.shared;
  }
}

void CostLedger::closeHour() {
  Money ofPayers;
  Money toShare;
  for (const size_t position : chargedThisHour_) {
    const Account& account = accounts_[position];
    (account.isShared ? toShare : ofPayers) += account.thisHour.cost;
  }
  const bool hasPayers = ofPayers > Money();
  if (hasPayers && question_.shareIdle) toShare += std::exchange(idleThisHour_, {});
  if (hasPayers && toShare > Money()) spread(toShare, ofPayers);
  for (const size_t position : std::exchange(chargedThisHour_, {})) {
    Account& account = accounts_[position];
    const CostItem hour = std::exchange(account.thisHour, {});
    if (account.isShared && hasPayers) continue;
    addCosts(account.item, hour);
    account.isListed = true;
  }
  idle_ += std::exchange(idleThisHour_, {});
}

CostReport CostLedger::finish() {
  std::vector<CostItem>& items = report_.items;
  // Two accounts that differ only in being shared follow each other.
  for (const auto& entry : positions_) {
    Account& account = accounts_[entry.second];
    if (!account.isListed) continue;
    if (!items.empty() && items.back().kind == account.item.kind && items.back().values == account.item.values) {
      addCosts(items.back(), account.item);
    } else {
      items.push_back(std::move(account.item));
    }
  }
  std::ranges::stable_sort(items, {}, [](const CostItem& item) { return std::pair(item.kind, -item.cost.billionths); });
  const bool hasPricedNodes = report_.total > Money() || !items.empty();
  if (idle_ > Money() || (hasPricedNodes && !question_.shareIdle))
    items.push_back({CostItem::Kind::Idle, CostItem::Values(question_.keys.size()), idle_});
  return std::move(report_);
}

}  // namespace allot
