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
Quantities withResize(const PodResourceSpec& spec, const PodResourceSpec::ContainerSpec& container, Side side) {
  if (!container.actual || container.role == Role::Init) return container.resources.*side;
  Quantities quantities = *container.actual.*side;
  if (!spec.resizeInfeasible) raise(quantities, container.resources.*side);
  return quantities;
}

Quantities containerTotal(const PodResourceSpec& spec, Side side, ByName<std::string>* setByInit = nullptr) {
  Quantities running, sidecars;
  ByName<std::pair<Quantity, std::string>> initPeaks;
  for (const auto& container : spec.containers) {
    if (container.role != Role::Init)
      add(running, container.actual ? withResize(spec, container, side) : container.resources.*side);
    if (container.role == Role::Sidecar) add(sidecars, withResize(spec, container, side));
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

bool hasPodResources(const PodResourceSpec& spec) { return !spec.pod.requests.empty() || !spec.pod.limits.empty(); }

Amount scored(const PodResourceSpec& spec, const Amounts& requests, const std::string& resource, Quantity standIn) {
  const auto lacks = [&](const PodResourceSpec::ContainerSpec& part) {
    return !part.resources.requests.contains(resource);
  };
  if (spec.pod.requests.contains(resource) || std::ranges::none_of(spec.containers, lacks))
    return amountIn(requests, resource);
  PodResourceSpec filled = spec;
  for (auto& container : filled.containers) container.resources.requests.emplace(resource, standIn);
  return (containerTotal(filled, &Requirements::requests)[resource] += quantityIn(spec.overhead, resource))
      .amount(resource);
}

Qos qosOf(const PodResourceSpec& spec) {
  bool any = false, guaranteed = true;
  const auto consider = [&](const Requirements& resources) {
    for (const auto resource : {kCpu, kMemory}) {
      const Quantity request = quantityIn(resources.requests, resource), limit = quantityIn(resources.limits, resource);
      any = any || !request.isZero() || !limit.isZero();
      guaranteed = guaranteed && !limit.isZero() && request == limit;
    }
  };
  if (hasPodResources(spec)) {
    consider(spec.pod);
  } else {
    for (const auto& container : spec.containers) consider(container.resources);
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

void applyDefaults(PodResourceSpec& spec, const Requirements& defaults) {
  for (auto& container : spec.containers) fill(container.resources.requests, container.resources.limits);
  if (hasPodResources(spec)) {
    for (const auto& [name, quantity] : containerTotal(spec, &Requirements::limits)) {
      if (name.starts_with("hugepages-") && !spec.pod.requests.contains(name)) spec.pod.limits.emplace(name, quantity);
    }
  }
  if (!spec.pod.limits.empty()) {
    for (const auto& [name, quantity] : containerTotal(spec, &Requirements::requests)) {
      if (name == kCpu || name == kMemory) spec.pod.requests.emplace(name, quantity);
    }
    fill(spec.pod.requests, spec.pod.limits);
  }
  for (auto& container : spec.containers) {
    fill(container.resources.limits, defaults.limits);
    fill(container.resources.requests, defaults.requests);
  }
}

EffectiveRequests effectiveRequestsOf(const PodResourceSpec& spec) {
  EffectiveRequests effective{
      .podLimits = amountsOf(spec.pod.limits), .hasPodResources = hasPodResources(spec), .qos = qosOf(spec)};
  Quantities requests = containerTotal(spec, &Requirements::requests, &effective.setByInit);
  Quantities limits = containerTotal(spec, &Requirements::limits);
  for (const auto& [name, quantity] : spec.pod.requests) {
    requests[name] = quantity;
    effective.setByInit.erase(name);
  }
  for (const auto& [name, quantity] : spec.pod.limits) limits[name] = quantity;
  add(requests, spec.overhead);
  for (const auto& [name, quantity] : spec.overhead) {
    if (!quantityIn(limits, name).isZero()) limits[name] += quantity;
  }
  effective.requests = amountsOf(requests);
  effective.limits = amountsOf(limits);
  static const Quantity kStandInCpu = Quantity::parse("100m"), kStandInMemory = Quantity::parse("200Mi");
  effective.scoredCpu = scored(spec, effective.requests, "cpu", kStandInCpu);
  effective.scoredMemory = scored(spec, effective.requests, "memory", kStandInMemory);
  effective.containers.reserve(spec.containers.size());
  for (const auto& part : spec.containers) {
    effective.containers.push_back({part.name, part.role, amountsOf(part.resources.requests),
                                    amountsOf(part.resources.limits), part.image, part.restartsOnResize});
  }
  return effective;
}

bool isUnbounded(const EffectiveRequests& effective, const Container& container, std::string_view resource) {
  return amountIn(container.limits, resource) == Amount() && amountIn(effective.podLimits, resource) == Amount();
}

}  // namespace allot
