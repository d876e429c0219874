#include "cli/connect/installation.h"

#include "shared/json/value.h"

namespace allot::cli {
namespace {

constexpr Duration kLookupTimeout = 10s;

Installation decodeInstallation(const json::Value& annotations) {
  const auto text = [&](std::string_view key) { return annotations[key].required().string(); };
  Installation installation{.release = text("allot.dev/release"),
                            .ns = text("allot.dev/namespace"),
                            .port = text("allot.dev/port"),
                            .serverName = text("allot.dev/server-name"),
                            .authorityConfigMap = text("allot.dev/ca-config-map"),
                            .passages = {Passage::Proxy, Passage::PortForward}};
  const json::Value pods = annotations["allot.dev/pods"];
  for (const std::string_view pod : split(pods.text(), ',')) installation.pods.emplace_back(pod);
  if (installation.pods.empty()) pods.fail("names no pod");
  if (annotations["allot.dev/port-forward"].text() == "true")
    installation.passages = {Passage::PortForward, Passage::Proxy};
  return installation;
}

http::Response askForRecord(kube::Client& client) {
  return client.send({.target = fmt::format("/apis/rbac.authorization.k8s.io/v1/clusterroles/{}", kInstallationRecord)},
                     kLookupTimeout);
}

Installation installationIn(const http::Response& response) {
  return within(fmt::format("ClusterRole {}", kInstallationRecord), [&] {
    if (!response.ok()) throw http::errorOf(response);
    json::Parser parser;
    return decodeInstallation(parser.parse(response.body)["metadata"]["annotations"]);
  });
}

Error asUnreadableRecord(const Error& error) {
  return {Fault::Unreachable, error.what(), {.reason = std::string(kRecordUnreadable)}};
}

}  // namespace

Installation readInstallation(kube::Client& client) { return installationIn(askForRecord(client)); }

std::optional<Installation> findInstallation(kube::Client& client) {
  http::Response response;
  try {
    response = askForRecord(client);
  } catch (const http::ConnectionLost& lost) {
    throw asUnreadableRecord(lost);
  }
  if (response.status == 403 || response.status == 404) return std::nullopt;
  if (response.status == 401) throw http::errorOf(response);
  try {
    return installationIn(response);
  } catch (const Error& error) {
    throw asUnreadableRecord(error);
  }
}

std::string readAuthority(kube::Client& client, const Installation& installation) {
  const std::string configMap =
      client.call("GET", fmt::format("/api/v1/namespaces/{}/configmaps/{}", http::escape(installation.ns),
                                     http::escape(installation.authorityConfigMap)));
  json::Parser parser;
  std::string authority = parser.parse(configMap)["data"]["ca.crt"].string();
  // With no authority, a client would trust the system's.
  if (trim(authority).empty()) {
    fail(Fault::Unreachable, "ConfigMap {}/{} has no ca.crt yet, so the aggregator can't be verified", installation.ns,
         installation.authorityConfigMap);
  }
  return authority;
}

}  // namespace allot::cli
