#include "aggregator/cluster/decode/constraints.h"

#include "aggregator/cluster/decode/volcano.h"
#include "shared/base/error.h"
#include "shared/json/writer.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
/// How many distinct results each thread keeps for sharing.
constexpr size_t kMaxShared = 4096;

PodAffinityTerm readPodTerm(const json::Value& term) {
  return {readLabelSelector(term["labelSelector"]),
          term["namespaces"].strings(),
          readLabelSelector(term["namespaceSelector"]),
          term["topologyKey"].required().string(),
          term["matchLabelKeys"].strings(),
          term["mismatchLabelKeys"].strings()};
}

void addHostPorts(const json::Value& container, bool hostNetwork, Constraints& constraints) {
  for (const auto& port : container["ports"].items()) {
    int64_t number = port["hostPort"].integer().value_or(0);
    if (number == 0 && hostNetwork) number = port["containerPort"].integer().value_or(0);
    const std::string_view ip = port["hostIP"].text();
    const std::string_view protocol = port["protocol"].text();
    if (number > 0)
      constraints.hostPorts.push_back(
          {std::string(ip == "0.0.0.0" ? "" : ip), std::string(protocol.empty() ? "TCP" : protocol), number});
  }
}

/// The constraints that come from host ports, Volcano's flags and claims. Most pods have none of them.
Constraints readContainersAndVolumes(const json::Value& spec) {
  Constraints constraints;
  const bool hostNetwork = spec["hostNetwork"].boolean();
  for (const auto& container : spec["containers"].items()) {
    addHostPorts(container, hostNetwork, constraints);
    if (!constraints.volcano) constraints.volcano = readVolcanoFlags(container);
  }
  for (const auto& container : spec["initContainers"].items()) {
    if (container["restartPolicy"].text() == "Always") addHostPorts(container, hostNetwork, constraints);
  }
  const auto isClaim = [](const json::Value& volume) { return volume["persistentVolumeClaim"] || volume["ephemeral"]; };
  if (std::ranges::any_of(spec["volumes"].items(), isClaim)) constraints.unmodelled.emplace_back("volumes");
  if (!spec["resourceClaims"].items().empty()) constraints.unmodelled.emplace_back("resource claims");
  return constraints;
}

void addSchedulingRules(const json::Value& spec, Constraints& constraints) {
  if (const auto name = spec["schedulerName"].text(); !name.empty()) constraints.schedulerName = name;
  constraints.nodeSelector = spec["nodeSelector"].stringMap();
  constraints.tolerations = readTolerations(spec["tolerations"]);
  const json::Value affinity = spec["affinity"];
  for (const auto& term : affinity["nodeAffinity"][kRequired]["nodeSelectorTerms"].items()) {
    constraints.nodeAffinity.push_back(
        {readExpressions(term["matchExpressions"]), readExpressions(term["matchFields"])});
  }
  for (const auto& term : affinity["podAffinity"][kRequired].items()) constraints.affinity.push_back(readPodTerm(term));
  for (const auto& term : affinity["podAntiAffinity"][kRequired].items())
    constraints.antiAffinity.push_back(readPodTerm(term));
  for (const auto& spread : spec["topologySpreadConstraints"].items()) {
    if (spread["whenUnsatisfiable"].text() == "ScheduleAnyway") continue;
    constraints.spread.push_back(
        {readPodTerm(spread), readCount(spread["maxSkew"]).value_or(1), readCount(spread["minDomains"]).value_or(1),
         spread["nodeAffinityPolicy"].text() != "Ignore", spread["nodeTaintsPolicy"].text() == "Honor"});
  }
}

}  // namespace

Selector readExpressions(const json::Value& list) {
  Selector selector;
  for (const auto& expression : list.items()) {
    selector.push_back({expression["key"].required().string(),
                        readEnum<Requirement::Operator>(expression["operator"].required(), kSelectorOperators),
                        expression["values"].strings()});
  }
  return selector;
}

std::optional<Selector> readLabelSelector(const json::Value& value) {
  if (!value) return std::nullopt;
  Selector selector = selectorOf(value["matchLabels"].stringMap());
  for (Requirement& requirement : readExpressions(value["matchExpressions"]))
    selector.push_back(std::move(requirement));
  return selector;
}

std::vector<Toleration> readTolerations(const json::Value& list) {
  constexpr std::array<std::string_view, 2> kOperators{"Equal", "Exists"};
  std::vector<Toleration> tolerations;
  for (const auto& toleration : list.items()) {
    if (!toleration["operator"].text().empty()) readEnum<int>(toleration["operator"], kOperators);
    tolerations.push_back({toleration["key"].string(), toleration["operator"].string(), toleration["value"].string(),
                           toleration["effect"].string(), toleration["tolerationSeconds"].integer()});
  }
  return tolerations;
}

ConstraintsPtr readConstraints(const json::Value& spec) {
  Constraints constraints = readContainersAndVolumes(spec);
  // Pods whose scheduling fields have the same text share one result, so those fields are decoded only once.
  std::string signature = join(constraints.unmodelled, ",");
  for (const auto* key : {"schedulerName", "nodeSelector", "tolerations", "affinity", "topologySpreadConstraints"}) {
    signature += '|';
    if (const json::Value value = spec[key]) signature += value.dump();
  }
  thread_local ByName<ConstraintsPtr> shared;
  const bool shareable = constraints.hostPorts.empty() && !constraints.volcano;
  if (const ConstraintsPtr* known = lookup(shared, signature); known != nullptr && shareable) return *known;

  addSchedulingRules(spec, constraints);
  ConstraintsPtr result = std::make_shared<const Constraints>(std::move(constraints));
  if (shared.size() >= kMaxShared) shared.clear();
  if (shareable) shared[signature] = result;
  return result;
}

}  // namespace allot
