#pragma once

#include "shared/kube/client.h"

namespace allot::cli {

/// The chart describes its aggregator in the annotations of this ClusterRole. Only a cluster's administrator can write
/// one, so no tenant can pass off a look-alike as Allot.
constexpr std::string_view kInstallationRecord = "allot-connect";

/// How the API server passes bytes on to a pod.
enum class Passage {
  Proxy,        ///< RBAC holds it to one port, but the API server must reach the pods' network.
  PortForward,  ///< It goes through the kubelet, as `kubectl port-forward` does.
};

/// Where the chart has put the aggregator.
struct Installation {
  std::string release;
  std::string ns;
  std::vector<std::string> pods;
  std::string port;
  std::string serverName;          ///< The name in the aggregator's certificate.
  std::string authorityConfigMap;  ///< Its `ca.crt` has signed that certificate.
  std::vector<Passage> passages;   ///< The first is the one that the chart lets callers use.
};

/// Throws the API server's refusal if there is no record, or if the caller may not read it.
Installation readInstallation(kube::Client& client);
/// The reason of a failure that leaves open whether the API server would answer other requests.
constexpr std::string_view kRecordUnreadable = "record-unreadable";
/// Empty in those two cases, which a caller without rights of their own can't tell apart.
std::optional<Installation> findInstallation(kube::Client& client);

/// The PEM text of the aggregator's certificate authority. It is never empty.
std::string readAuthority(kube::Client& client, const Installation& installation);

}  // namespace allot::cli
