#include "core/admission/counted_object.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/model/kinds/scheduler.h"

namespace allot {
namespace {

/// The name of a kind's resource. A CRD may choose another, but they follow English.
std::string pluralOf(std::string_view kind) {
  std::string name = lowercase(std::string(kind));
  const auto endsIn = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
  };
  if (endsIn({"endpoints"})) return name;
  if (endsIn({"s", "x", "ch", "sh"})) return name + "es";
  if (endsIn({"y"}) && !endsIn({"ay", "ey", "oy"})) return name.substr(0, name.size() - 1) + "ies";
  return name + "s";
}

Amounts countsOf(const Object& object) {
  Amounts counts = countsOfOne(object.meta.kind, apiGroupOf(object.meta.apiVersion));
  if (const auto* service = as<Service>(object)) {
    counts["services.loadbalancers"] = Amount(service->isLoadBalancer ? 1 : 0);
    counts["services.nodeports"] = Amount(service->nodePorts);
  }
  return counts;
}

}  // namespace

bool CountedObject::mayCountUnder(std::string_view key) const {
  // A CRD's group has a dot. Kubernetes' own groups, and those that it approves under k8s.io, have regular plurals.
  if (unreadGroup.find('.') == std::string::npos || unreadGroup.ends_with(".k8s.io")) return false;
  return key.starts_with("count/") && key.substr(key.find('.') + 1) == unreadGroup && !growth.contains(key);
}

Amounts countsOfOne(std::string_view kind, std::string_view group) {
  constexpr std::array<std::string_view, 5> kAlsoCountedByPlural{"configmaps", "replicationcontrollers",
                                                                 "resourcequotas", "secrets", "services"};
  const std::string plural = pluralOf(kind);
  Amounts counts;
  counts[fmt::format("count/{}{}{}", plural, group.empty() ? "" : ".", group)] = Amount(1);
  if (group.empty() && std::ranges::count(kAlsoCountedByPlural, plural) > 0) counts[plural] = Amount(1);
  return counts;
}

Amounts countsOfOneWorkload(std::string_view kind) {
  static const ByName<std::string_view> kGroups{{"CloneSet", "apps.kruise.io"},
                                                {"CronJob", "batch"},
                                                {"DaemonSet", "apps"},
                                                {"Deployment", "apps"},
                                                {"DeploymentConfig", "apps.openshift.io"},
                                                {"Job", "batch"},
                                                {"ReplicaSet", "apps"},
                                                {"ReplicationController", ""},
                                                {"Rollout", "argoproj.io"},
                                                {"StatefulSet", "apps"}};
  const std::string_view* group = lookup(kGroups, kind);
  return group == nullptr ? Amounts() : countsOfOne(kind, *group);
}

CountedObject countedObjectOf(const Snapshot& before, const AppliedObject& applied) {
  const Meta& meta = applied.object->meta;
  CountedObject counted{meta.ref(), countsOf(*applied.object)};
  if (!applied.replaced) {
    counted.mayExist = before.kindNamed(meta.kind).health.state != Health::State::Listed;
    return counted;
  }
  const Amounts existing = countsOf(*applied.replaced);
  // Only a Service can count for more than it did.
  for (auto& [key, amount] : counted.growth)
    amount = meta.kind == Service::kKind ? std::max(amount - amountIn(existing, key), Amount()) : Amount();
  return counted;
}

}  // namespace allot
