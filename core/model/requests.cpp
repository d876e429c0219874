#include "core/model/requests.h"

#include <algorithm>
#include <array>

namespace allot {
namespace {

using Side = Quantities Requirements::*;

void add(Quantities& total, const Quantities& part) {
  for (const auto& [name, quantity] : part) total[name] += quantity;
}

void raise(Quantities& total, const Quantities& floor) {
  for (const auto& [name, quantity] : floor) total[name] = std::max(total[name], quantity);
}

void fill(Quantities& given, const Quantities& defaults) { given.insert(defaults.begin(), defaults.end()); }

Quantity quantityIn(const Quantities& quantities, std::string_view resource) {
  const Quantity* found = lookup(quantities, resource);
  return found == nullptr ? Quantity() : *found;
}

/// During an in-place resize the node must have room for the old size and the new.
Quantities effective(const PodResourceSpec& ask, const PodResourceSpec::Part& container, Side side) {
  if (!container.granted || container.role == Role::Init) return container.resources.*side;
  Quantities quantities = *container.granted.*side;
  if (!ask.resizeInfeasible) raise(quantities, container.resources.*side);
  return quantities;
}

Quantities containerTotal(const PodResourceSpec& ask, Side side, ByName<std::string>* setByInit = nullptr) {
  Quantities running, sidecars;
  ByName<std::pair<Quantity, std::string>> initPeaks;
  for (const auto& container : ask.containers) {
    if (container.role != Role::Init)
      add(running, container.granted ? effective(ask, container, side) : container.resources.*side);
    if (container.role == Role::Sidecar) add(sidecars, effective(ask, container, side));
    if (container.role != Role::Init) continue;
    for (auto [name, quantity] : container.resources.*side) {
      quantity += quantityIn(sidecars, name);
      if (auto& peak = initPeaks[name]; peak.first < quantity) peak = {quantity, container.name};
    }
  }
  for (const auto& [name, peak] : initPeaks) {
    if (!(running[name] < peak.first)) continue;
    running[name] = peak.first;
    if (setByInit != nullptr) (*setByInit)[name] = peak.second;
  }
  return running;
}

bool hasPodResources(const PodResourceSpec& ask) { return !ask.pod.requests.empty() || !ask.pod.limits.empty(); }

Amount scored(const PodResourceSpec& ask, const Amounts& requests, const std::string& resource, Quantity standIn) {
  const auto lacks = [&](const PodResourceSpec::Part& part) { return !part.resources.requests.contains(resource); };
  if (ask.pod.requests.contains(resource) || std::ranges::none_of(ask.containers, lacks))
    return amountIn(requests, resource);
  PodResourceSpec filled = ask;
  for (auto& container : filled.containers) container.resources.requests.emplace(resource, standIn);
  return (containerTotal(filled, &Requirements::requests)[resource] += quantityIn(ask.overhead, resource))
      .amount(resource);
}

Qos qosOf(const PodResourceSpec& ask) {
  bool any = false, guaranteed = true;
  const auto consider = [&](const Requirements& resources) {
    for (const auto resource : {kCpu, kMemory}) {
      const Quantity request = quantityIn(resources.requests, resource), limit = quantityIn(resources.limits, resource);
      any = any || !request.isZero() || !limit.isZero();
      guaranteed = guaranteed && !limit.isZero() && request == limit;
    }
  };
  if (hasPodResources(ask)) {
    consider(ask.pod);
  } else {
    for (const auto& container : ask.containers) consider(container.resources);
  }
  return !any ? Qos::BestEffort : guaranteed ? Qos::Guaranteed : Qos::Burstable;
}

}  // namespace

Amount amountIn(const Amounts& amounts, std::string_view resource) {
  const Amount* found = lookup(amounts, resource);
  return found == nullptr ? Amount() : *found;
}

Amounts amountsOf(const Quantities& quantities) {
  Amounts amounts;
  for (const auto& [name, quantity] : quantities) amounts.emplace_hint(amounts.end(), name, quantity.amount(name));
  return amounts;
}

std::string_view nameOf(Role role) { return std::array{"app", "sidecar", "init"}.at(static_cast<size_t>(role)); }
std::string_view nameOf(Qos qos) {
  return std::array{"BestEffort", "Burstable", "Guaranteed"}.at(static_cast<size_t>(qos));
}

void applyDefaults(PodResourceSpec& ask, const Requirements& defaults) {
  for (auto& container : ask.containers) fill(container.resources.requests, container.resources.limits);
  if (hasPodResources(ask)) {
    for (const auto& [name, quantity] : containerTotal(ask, &Requirements::limits)) {
      if (name.starts_with("hugepages-") && !ask.pod.requests.contains(name)) ask.pod.limits.emplace(name, quantity);
    }
  }
  if (!ask.pod.limits.empty()) {
    for (const auto& [name, quantity] : containerTotal(ask, &Requirements::requests)) {
      if (name == kCpu || name == kMemory) ask.pod.requests.emplace(name, quantity);
    }
    fill(ask.pod.requests, ask.pod.limits);
  }
  for (auto& container : ask.containers) {
    fill(container.resources.limits, defaults.limits);
    fill(container.resources.requests, defaults.requests);
  }
}

EffectiveRequests effectiveRequestsOf(const PodResourceSpec& ask) {
  EffectiveRequests demand{
      .podLimits = amountsOf(ask.pod.limits), .hasPodResources = hasPodResources(ask), .qos = qosOf(ask)};
  Quantities requests = containerTotal(ask, &Requirements::requests, &demand.setByInit);
  Quantities limits = containerTotal(ask, &Requirements::limits);
  for (const auto& [name, quantity] : ask.pod.requests) {
    requests[name] = quantity;
    demand.setByInit.erase(name);
  }
  for (const auto& [name, quantity] : ask.pod.limits) limits[name] = quantity;
  add(requests, ask.overhead);
  for (const auto& [name, quantity] : ask.overhead) {
    if (!quantityIn(limits, name).isZero()) limits[name] += quantity;
  }
  demand.requests = amountsOf(requests);
  demand.limits = amountsOf(limits);
  static const Quantity kStandInCpu = Quantity::parse("100m"), kStandInMemory = Quantity::parse("200Mi");
  demand.scoredCpu = scored(ask, demand.requests, "cpu", kStandInCpu);
  demand.scoredMemory = scored(ask, demand.requests, "memory", kStandInMemory);
  demand.containers.reserve(ask.containers.size());
  for (const auto& part : ask.containers) {
    demand.containers.push_back(
        {part.name, part.role, amountsOf(part.resources.requests), amountsOf(part.resources.limits)});
  }
  return demand;
}

bool isUnbounded(const EffectiveRequests& demand, const Container& container, std::string_view resource) {
  return amountIn(container.limits, resource) == Amount() && amountIn(demand.podLimits, resource) == Amount();
}

}  // namespace allot
