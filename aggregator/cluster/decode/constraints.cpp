#include "aggregator/cluster/decode/constraints.h"

#include "aggregator/cluster/decode/sharing.h"
#include "aggregator/cluster/decode/volcano.h"
#include "shared/base/error.h"
#include "shared/base/spelling.h"
#include "shared/json/writer.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";
/// How many distinct results each thread remembers.
constexpr size_t kMaxRemembered = 256;

PodAffinityTerm readPodTerm(const json::Value& term) {
  return {readLabelSelector(term["labelSelector"]),
          term["namespaces"].strings(),
          readLabelSelector(term["namespaceSelector"]),
          term["topologyKey"].required().string(),
          term["matchLabelKeys"].strings(),
          term["mismatchLabelKeys"].strings()};
}

NodeSelectorTerm readNodeTerm(const json::Value& term) {
  return {readExpressions(term["matchExpressions"]), readExpressions(term["matchFields"])};
}

int64_t readTermWeight(const json::Value& term) { return readIntegerBetween(term["weight"], 1, 100); }

/// `sign` is -1 for an anti-affinity.
void addPreferredPods(const json::Value& affinity, int64_t sign, Constraints& constraints) {
  for (const auto& term : affinity[kPreferred].items()) {
    constraints.preferredPods.push_back({sign * readTermWeight(term), readPodTerm(term["podAffinityTerm"].required())});
  }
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

/// The constraints that come from host ports and Volcano's flags. Most pods have neither.
Constraints readContainers(const json::Value& spec) {
  Constraints constraints;
  const bool hostNetwork = spec["hostNetwork"].boolean();
  for (const auto& container : spec["containers"].items()) {
    addHostPorts(container, hostNetwork, constraints);
    if (!constraints.volcano) constraints.volcano = readVolcanoFlags(container);
  }
  for (const auto& container : spec["initContainers"].items()) {
    if (container["restartPolicy"].text() == "Always") addHostPorts(container, hostNetwork, constraints);
  }
  return constraints;
}

/// A newer Kubernetes may have more operators, so only one that misspells a known one is refused.
void checkTolerationOperator(const json::Value& op) {
  const std::string_view given = op.text();
  if (given.empty() || given == "Exists" || given == "Equal" || given == "Gt" || given == "Lt") return;
  for (const std::string_view known : {"Equal", "Exists"}) {
    if (editDistance(given, known) <= 1) op.fail(fmt::format("did you mean \"{}\"?", known));
  }
}

void addSchedulingRules(const json::Value& spec, Constraints& constraints) {
  if (const auto name = spec["schedulerName"].text(); !name.empty()) constraints.schedulerName = name;
  constraints.nodeSelector = spec["nodeSelector"].stringMap();
  constraints.tolerations = readTolerations(spec["tolerations"]);
  const json::Value affinity = spec["affinity"];
  constraints.nodeAffinity = readRequiredNodes(affinity["nodeAffinity"]);
  constraints.preferredNodes = readPreferredNodes(affinity["nodeAffinity"]);
  for (const auto& term : affinity["podAffinity"][kRequired].items()) constraints.affinity.push_back(readPodTerm(term));
  for (const auto& term : affinity["podAntiAffinity"][kRequired].items())
    constraints.antiAffinity.push_back(readPodTerm(term));
  addPreferredPods(affinity["podAffinity"], 1, constraints);
  addPreferredPods(affinity["podAntiAffinity"], -1, constraints);
  readSpread(spec["topologySpreadConstraints"], constraints.spread, constraints.softSpread);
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

std::vector<NodeSelectorTerm> readNodeSelector(const json::Value& value) {
  std::vector<NodeSelectorTerm> terms;
  for (const auto& term : value["nodeSelectorTerms"].items()) terms.push_back(readNodeTerm(term));
  return terms;
}

std::vector<NodeSelectorTerm> readRequiredNodes(const json::Value& affinity) {
  return readNodeSelector(affinity[kRequired]);
}

std::vector<PreferredNodeTerm> readPreferredNodes(const json::Value& affinity) {
  std::vector<PreferredNodeTerm> terms;
  for (const auto& term : affinity[kPreferred].items())
    terms.push_back({readTermWeight(term), readNodeTerm(term["preference"])});
  return terms;
}

void readSpread(const json::Value& list, std::vector<TopologySpreadConstraint>& hard,
                std::vector<TopologySpreadConstraint>& soft) {
  constexpr std::array<std::string_view, 2> kWhenUnsatisfiable{"DoNotSchedule", "ScheduleAnyway"};
  const auto honors = [](const json::Value& policy, bool byDefault) {
    return policy ? readEnum<int>(policy, std::array<std::string_view, 2>{"Honor", "Ignore"}) == 0 : byDefault;
  };
  for (const auto& spread : list.items()) {
    const bool isSoft = readEnum<int>(spread["whenUnsatisfiable"], kWhenUnsatisfiable) == 1;
    const int64_t maxSkew = spread["maxSkew"] ? readIntegerBetween(spread["maxSkew"], 1, INT32_MAX) : 1;
    std::vector<TopologySpreadConstraint>& constraints = isSoft ? soft : hard;
    constraints.push_back({readPodTerm(spread), maxSkew, readCount(spread["minDomains"]).value_or(1),
                           honors(spread["nodeAffinityPolicy"], true), honors(spread["nodeTaintsPolicy"], false)});
  }
}

int64_t readIntegerBetween(const json::Value& value, int64_t least, int64_t most) {
  const std::optional<int64_t> number = value.required().integer();
  if (!number || *number < least || *number > most) value.fail(fmt::format("must be from {} to {}", least, most));
  return *number;
}

std::optional<Selector> readLabelSelector(const json::Value& value) {
  if (!value) return std::nullopt;
  Selector selector = selectorOf(value["matchLabels"].stringMap());
  for (Requirement& requirement : readExpressions(value["matchExpressions"]))
    selector.push_back(std::move(requirement));
  return selector;
}

std::vector<Toleration> readTolerations(const json::Value& list) {
  std::vector<Toleration> tolerations;
  for (const auto& toleration : list.items()) {
    checkTolerationOperator(toleration["operator"]);
    tolerations.push_back({toleration["key"].string(), toleration["operator"].string(), toleration["value"].string(),
                           toleration["effect"].string(), toleration["tolerationSeconds"].integer()});
  }
  return tolerations;
}

ConstraintsPtr readConstraints(const json::Value& spec) {
  Constraints constraints = readContainers(spec);
  // The pods of a list come in runs whose scheduling fields have the same text, which is decoded only once.
  std::string signature;
  for (const auto* key : {"schedulerName", "nodeSelector", "tolerations", "affinity", "topologySpreadConstraints"}) {
    signature += '|';
    if (const json::Value value = spec[key]) signature += value.dump();
  }
  thread_local ByName<ConstraintsPtr> remembered;
  const bool textSaysAll = constraints.hostPorts.empty() && !constraints.volcano;
  if (const ConstraintsPtr* known = lookup(remembered, signature); known != nullptr && textSaysAll) return *known;

  addSchedulingRules(spec, constraints);
  size_t hash = std::hash<std::string>()(signature);
  for (const HostPort& port : constraints.hostPorts) hash = hash * 31 + static_cast<size_t>(port.port);
  static SharingPool<Constraints> pool;
  ConstraintsPtr result = pool.share(std::move(constraints), hash);
  if (remembered.size() >= kMaxRemembered) remembered.clear();
  if (textSaysAll) remembered[signature] = result;
  return result;
}

}  // namespace allot
