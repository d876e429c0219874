#include <algorithm>

#include "aggregator/api/messages/answer.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/examined.h"

namespace allot::cli {
namespace {

using NodeNames = std::vector<std::string>;

std::vector<json::Value> nodesOf(Replica& replica) { return replica.get("/api/v1/nodes")["items"].items(); }

bool reports(const json::Value& node) { return node["agent"] && !node["stale"].boolean(); }

std::vector<json::Value> agentSets(Examined& examined) {
  return examined.objects("/apis/apps/v1", "daemonsets", "agent");
}

bool hasNoAgents(Examined& examined) { return examined.cluster && agentSets(examined).empty(); }

/// Until a DaemonSet's pod is bound, its affinity names its node.
std::string nodeOfAgent(const json::Value& pod) {
  if (const json::Value bound = pod["spec"]["nodeName"]) return bound.string();
  const json::Value required =
      pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
  for (const json::Value& term : required["nodeSelectorTerms"].items()) {
    for (const json::Value& field : term["matchFields"].items()) return join(field["values"].strings(), ",");
  }
  return {};
}

/// What the DaemonSet's controller was last told when it tried to make a pod.
std::string lastRefusal(Examined& examined, const json::Value& daemonSet) {
  const std::string selector = "reason=FailedCreate,involvedObject.uid=" + daemonSet["metadata"]["uid"].string();
  const std::string path = fmt::format("/api/v1/namespaces/{}/events", http::escape(examined.installation.ns));
  const std::vector<json::Value> events =
      examined.get(http::makeTarget(path, {{"fieldSelector", selector}}))["items"].items();
  return events.empty() ? "" : ": " + events.back()["message"].string();
}

Diagnosis diagnoseNodesWithoutPod(Examined& examined, const NodeNames& nodes) {
  const json::Value daemonSet = agentSets(examined).front();
  const json::Value status = daemonSet["status"];
  const bool isSettled = status["observedGeneration"].integer() == daemonSet["metadata"]["generation"].integer();
  const bool wantsNone = status["desiredNumberScheduled"].integer().value_or(0) == 0;
  if (isSettled && wantsNone) {
    return Diagnosis::fault("the agents' DaemonSet selects no node",
                            "Change agent.nodeSelector, agent.affinity or agent.tolerations.");
  }
  if (isSettled && status["currentNumberScheduled"].integer() >= status["desiredNumberScheduled"].integer()) {
    return Diagnosis::skipped(fmt::format(
        "the agents' DaemonSet leaves out {}, so kills there come only from pod status", api::firstAndOthers(nodes)));
  }
  return Diagnosis::fault(
      fmt::format("there is no agent's pod on {}{}", api::firstAndOthers(nodes), lastRefusal(examined, daemonSet)),
      fmt::format("See {}. If Pod Security refuses the pods, run `kubectl label --overwrite namespace {} "
                  "pod-security.kubernetes.io/enforce=privileged`.",
                  examined.kubectl("describe daemonset"), examined.installation.ns));
}

void diagnoseSilentNodes(Examined& examined, const NodeNames& silent, Diagnoses& found) {
  ByName<json::Value> podByNode;
  for (const json::Value& pod : examined.objects("/api/v1", "pods", "agent")) podByNode.emplace(nodeOfAgent(pod), pod);
  NodeNames withoutPod;
  ByName<NodeNames> nodesByCause;
  for (const std::string& node : silent) {
    const json::Value* pod = lookup(podByNode, node);
    (pod == nullptr ? withoutPod : nodesByCause[whyNotRunning(*pod)]).push_back(node);
  }
  if (!withoutPod.empty()) found.push_back(diagnoseNodesWithoutPod(examined, withoutPod));
  for (const auto& [cause, nodes] : nodesByCause) {
    const std::string pod = podByNode.at(nodes.front())["metadata"]["name"].string();
    const std::string where = api::firstAndOthers(nodes);
    if (cause.empty()) {
      found.push_back(Diagnosis::fault(
          fmt::format("the agent of {} runs, but no report has come lately", where),
          fmt::format(
              "See {}. The node must be up, and the pod must resolve the aggregator's name and reach its port {}.",
              examined.kubectl("logs " + pod), examined.installation.port)));
    } else {
      found.push_back(Diagnosis::fault(fmt::format("the agent of {} doesn't run: {}", where, cause),
                                       fmt::format("See {}.", examined.kubectl("describe pod " + pod))));
    }
  }
}

}  // namespace

void checkAgents(Examined& examined, Replica& replica, Diagnoses& found) {
  NodeNames silentNodes, silentHosts;
  int64_t reporting = 0;
  for (const json::Value& node : nodesOf(replica)) {
    const bool hasPods = examined.cluster && node["kind"].text() == "node";
    if (reports(node)) {
      ++reporting;
    } else {
      (hasPods ? silentNodes : silentHosts).push_back(node["name"].string());
    }
  }
  if (reporting > 0) found.push_back(Diagnosis::ok(fmt::format("reports come from {}", counted(reporting, "node"))));
  const std::string startAgent = "Start allot-agent there with this aggregator as its --server, or see its log.";
  if (!silentHosts.empty())
    found.push_back(Diagnosis::fault("no report has come lately from " + api::firstAndOthers(silentHosts), startAgent));
  if (!silentNodes.empty() && hasNoAgents(examined)) {
    found.push_back(Diagnosis::skipped("the release has no agents, so use comes from metrics.k8s.io"));
  } else if (!silentNodes.empty()) {
    diagnoseSilentNodes(examined, silentNodes, found);
  }
  if (found.empty()) found.push_back(Diagnosis::fault("no agent has reported", startAgent));
}

void checkKernelLog(Examined& examined, Replica& replica, Diagnoses& found) {
  int64_t reading = 0;
  NodeNames notSaying;
  ByName<NodeNames> blindByCause;
  for (const json::Value& node : nodesOf(replica)) {
    if (!reports(node)) continue;
    const json::Value reads = node["agent"]["readsKernelLog"];
    if (reads.boolean()) {
      ++reading;
    } else {
      (reads ? blindByCause[join(node["agent"]["notices"].strings(), "; ")] : notSaying)
          .push_back(node["name"].string());
    }
  }
  if (reading > 0) found.push_back(Diagnosis::ok(fmt::format("it is read on {}", counted(reading, "node"))));
  for (const auto& [cause, nodes] : blindByCause) {
    found.push_back(Diagnosis::fault(
        fmt::format("on {}, {}", api::firstAndOthers(nodes), cause),
        examined.cluster ? "Set agent.kernelLog=true, and let no policy take CAP_SYSLOG from the agent's pods."
                         : "Run the agent with CAP_SYSLOG, and with neither --no-kernel-log nor ProtectKernelLogs."));
  }
  if (!notSaying.empty()) {
    found.push_back(Diagnosis::unknown(fmt::format("the agent of {} doesn't say", api::firstAndOthers(notSaying)),
                                       "Upgrade the agents and the aggregator."));
  }
  if (!found.empty()) return;
  found.push_back(hasNoAgents(examined) ? Diagnosis::skipped("the release has no agents")
                                        : Diagnosis::unknown("no agent reports", "Mend the agents first."));
}

}  // namespace allot::cli
