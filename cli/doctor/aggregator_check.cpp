#include "cli/connect/replicas.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/examined.h"

namespace allot::cli {
namespace {

/// Returns the failure, if there is one.
std::optional<Error> connectBy(Passage passage, Examined& examined, Replica& replica) {
  Installation narrowed = examined.installation;
  narrowed.pods = {replica.name};
  narrowed.passages = {passage};
  std::unique_ptr<Aggregator> connection = installedAggregator(examined.cluster, narrowed);
  try {
    connection->replica();
  } catch (const Error& error) {
    return error;
  }
  replica.connection = std::move(connection);
  return std::nullopt;
}

Diagnosis diagnoseUnreachable(Examined& examined, const Replica& replica, const Error& failure) {
  const Installation& installation = examined.installation;
  if (failure.fault() == Fault::Unauthorized)
    return Diagnosis::unknown(failure.what(), "Use a kubeconfig with a token, an exec plugin or a client certificate.");
  if (failure.cause().reason == kEveryWayForbidden)
    return Diagnosis::fault(failure.what(), "Add one of your groups to the chart's connect.groups, and upgrade.");

  const std::string lookAtPod = fmt::format("See {} and {}.", examined.kubectl("describe pod " + replica.name),
                                            examined.kubectl("logs " + replica.name));
  try {
    const json::Value pod = examined.get(
        fmt::format("/api/v1/namespaces/{}/pods/{}", http::escape(installation.ns), http::escape(replica.name)));
    if (const std::string why = whyNotRunning(pod); !why.empty()) {
      const std::string hint =
          pod["spec"]["nodeName"] ? "" : " If its claim is unbound, set aggregator.storage.className.";
      return Diagnosis::fault("its pod doesn't run: " + why, lookAtPod + hint);
    }
  } catch (const Error& error) {
    if (error.fault() == Fault::NotFound) {
      return Diagnosis::fault(fmt::format("there is no pod {}", replica.name),
                              fmt::format("Upgrade the chart to bring it back. If it stays away, see {}.",
                                          examined.kubectl("describe statefulset")));
    }
  }
  return Diagnosis::fault(
      failure.what(),
      fmt::format("{} The ca.crt of ConfigMap {} must have signed its certificate, for the name {}. If the API server "
                  "can't reach pods on port {}, set connect.portForward=true.",
                  lookAtPod, installation.authorityConfigMap, installation.serverName, installation.port));
}

/// Returns whether it is connected.
bool connectToPod(Examined& examined, Replica& replica, Diagnoses& found) {
  const Installation& installation = examined.installation;
  const std::optional<Error> failure = connectBy(installation.passages.front(), examined, replica);
  if (!failure) return true;
  if (connectBy(installation.passages.back(), examined, replica)) {
    found.push_back(diagnoseUnreachable(examined, replica, *failure));
    return false;
  }
  const bool byPortForward = installation.passages.back() == Passage::PortForward;
  found.push_back(Diagnosis::fault(
      fmt::format("only those who may {} get through: {}", byPortForward ? "forward ports" : "proxy to pods",
                  failure->what()),
      byPortForward ? fmt::format("Let the API server reach pods on port {}, in the firewall and in any NetworkPolicy. "
                                  "Or set connect.portForward=true.",
                                  installation.port)
                    : "Set connect.portForward=false."));
  return true;
}

}  // namespace

void checkAggregator(Examined& examined, Replica& replica, Diagnoses& found) {
  if (examined.cluster && !connectToPod(examined, replica, found)) return;
  const http::Response readiness = replica.connection->send({.target = "/readyz"}, http::kClientTimeout);
  if (readiness.ok()) {
    found.push_back(Diagnosis::ok(examined.cluster ? "it is ready, and its certificate is verified" : "it is ready"));
    return;
  }
  found.push_back(Diagnosis::fault(fmt::format("it is not ready: {}", http::errorOf(readiness).what()),
                                   "Wait if it has just started. Otherwise see its log, and its rights below."));
}

}  // namespace allot::cli
