#pragma once

#include "core/model/constraints.h"
#include "core/model/object.h"
#include "core/model/requests.h"

// What the API server's admission plugins read.
namespace allot {

struct LimitRange : Object {
  static constexpr std::string_view kKind = "LimitRange";

  struct Bounds {
    Quantities min, max, maxLimitRequestRatio;
  };

  Requirements defaults;  ///< For a container that states none.
  std::vector<Bounds> perContainer, perPod, perClaim;
};

struct ResourceQuota : Object {
  static constexpr std::string_view kKind = "ResourceQuota";
  Quantities hard;
  Quantities used;  ///< From its status. A quota in a manifest has none, and neither has one from history.
  Selector scopes;  ///< Both `scopes` and `scopeSelector`, with a scope's name as the key. All must hold.
};

struct RuntimeClass : Object {
  static constexpr std::string_view kKind = "RuntimeClass";
  Quantities overhead;
  Labels nodeSelector;
  std::vector<Toleration> tolerations;
};

struct PriorityClass : Object {
  static constexpr std::string_view kKind = "PriorityClass";
  int64_t value = 0;
  bool globalDefault = false;
  bool mayPreempt = true;  ///< False with `preemptionPolicy: Never`.
};

/// Only its name matters.
struct ServiceAccount : Object {
  static constexpr std::string_view kKind = "ServiceAccount";
};

/// The members that a pod's `securityContext` and a container's have in common. A text that is not set is empty.
struct SecurityContext {
  std::optional<bool> runAsNonRoot;
  std::optional<int64_t> runAsUser;
  std::string seccompProfile, appArmorProfile;  ///< Their types.
  std::string seLinuxType, seLinuxUser, seLinuxRole;
  bool hostProcess = false;
  bool operator==(const SecurityContext&) const = default;
};

/// What the Pod Security Standards look at in a pod.
struct PodSecurityFields {
  struct ContainerFields {
    std::string name;
    SecurityContext context;
    bool privileged = false;
    bool allowPrivilegeEscalation = true;
    std::string procMount;
    std::vector<std::string> addedCapabilities, droppedCapabilities;
    std::vector<int64_t> hostPorts;
    std::vector<std::string> probeHosts;  ///< Of its probes and its lifecycle hooks.
    bool operator==(const ContainerFields&) const = default;
  };
  struct Volume {
    std::string name, type;
    bool operator==(const Volume&) const = default;
  };

  SecurityContext context;
  std::vector<ContainerFields> containers;  ///< Init containers first.
  std::vector<Volume> volumes;
  std::vector<std::string> sysctls;
  Labels seccompAnnotations;  ///< They count only for versions before 1.19.
  bool hostNetwork = false, hostPid = false, hostIpc = false;
  bool windows = false;
  bool operator==(const PodSecurityFields&) const = default;
};

/// The parts of a pod's spec that matter only until it has been admitted.
struct AdmissionFields {
  std::string serviceAccount;
  /// What the spec itself states. The API server refuses a value that differs from the PriorityClass's.
  std::optional<int64_t> priority;
  std::optional<bool> mayPreempt;
  PodSecurityFields security;
  bool operator==(const AdmissionFields&) const = default;
};

}  // namespace allot
