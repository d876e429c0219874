#include "core/placement/advice/taints.h"

#include <algorithm>
#include <array>

namespace allot {
namespace {

constexpr std::array kReservingPrefixes{"node-role.kubernetes.io/control-plane",
                                        "node-role.kubernetes.io/controlplane",
                                        "node-role.kubernetes.io/master",
                                        "node-role.kubernetes.io/etcd",
                                        "CriticalAddonsOnly",
                                        "ToBeDeletedByClusterAutoscaler",
                                        "DeletionCandidateOfClusterAutoscaler",
                                        "karpenter.sh/disrupt",
                                        "aws-node-termination-handler/",
                                        "cloud.google.com/impending-node-termination",
                                        "node.cluster.x-k8s.io/outdated-revision"};

constexpr std::array kConditionPrefixes{"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/",
                                        "node.cluster.x-k8s.io/uninitialized", "karpenter.sh/unregistered"};

}  // namespace

TaintPurpose purposeOf(const Taint& taint) {
  const auto beginsKey = [&](const char* prefix) { return taint.key.starts_with(prefix); };
  if (std::ranges::any_of(kReservingPrefixes, beginsKey)) return TaintPurpose::Reservation;
  // Network and storage drivers keep pods off a new node with a taint such as node.cilium.io/agent-not-ready.
  const bool isStarting = taint.key.ends_with("agent-not-ready") || contains(taint.key, "cluster-autoscaler.");
  if (isStarting || std::ranges::any_of(kConditionPrefixes, beginsKey)) return TaintPurpose::Condition;
  return TaintPurpose::Dedication;
}

Taint taintInSubject(std::string_view subject) {
  const size_t colon = subject.rfind(':');
  const std::string_view keyAndValue = subject.substr(0, colon);
  const size_t equals = keyAndValue.find('=');
  return {std::string(keyAndValue.substr(0, equals)),
          std::string(equals == std::string_view::npos ? "" : keyAndValue.substr(equals + 1)),
          std::string(subject.substr(colon + 1))};
}

}  // namespace allot
