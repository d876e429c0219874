#include "core/admission/pod_security.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

// The checks of the Pod Security Standards. Each returns its part of the API server's message, or nothing if it passes.
namespace allot {
namespace {

using ContainerFields = PodSecurityFields::ContainerFields;
using Texts = std::vector<std::string>;
using SortedTexts = std::set<std::string>;

/// The N of a policy's version v1.N.
using MinorVersion = int64_t;
constexpr MinorVersion kLatest = std::numeric_limits<MinorVersion>::max();

/// A value that the baseline level allows from some version on.
struct AllowedValue {
  std::string_view value;
  MinorVersion since = 0;
};
constexpr AllowedValue kBaselineCapabilities[] = {
    {"AUDIT_WRITE"},      {"CHOWN"},   {"DAC_OVERRIDE"}, {"FOWNER"},  {"FSETID"}, {"KILL"},      {"MKNOD"},
    {"NET_BIND_SERVICE"}, {"SETFCAP"}, {"SETGID"},       {"SETPCAP"}, {"SETUID"}, {"SYS_CHROOT"}};
constexpr AllowedValue kRestrictedCapabilities[] = {{"NET_BIND_SERVICE"}};
constexpr AllowedValue kSeLinuxTypes[] = {
    {""}, {"container_t"}, {"container_init_t"}, {"container_kvm_t"}, {"container_engine_t", 31}};
constexpr AllowedValue kSafeSysctls[] = {{"kernel.shm_rmid_forced"},
                                         {"net.ipv4.ip_local_port_range"},
                                         {"net.ipv4.ip_unprivileged_port_start"},
                                         {"net.ipv4.ping_group_range"},
                                         {"net.ipv4.tcp_syncookies"},
                                         {"net.ipv4.ip_local_reserved_ports", 27},
                                         {"net.ipv4.tcp_fin_timeout", 29},
                                         {"net.ipv4.tcp_keepalive_intvl", 29},
                                         {"net.ipv4.tcp_keepalive_probes", 29},
                                         {"net.ipv4.tcp_keepalive_time", 29},
                                         {"net.ipv4.tcp_rmem", 32},
                                         {"net.ipv4.tcp_wmem", 32}};
constexpr AllowedValue kRestrictedVolumeTypes[] = {{"configMap"}, {"csi"},   {"downwardAPI"},           {"emptyDir"},
                                                   {"ephemeral"}, {"image"}, {"persistentVolumeClaim"}, {"projected"},
                                                   {"secret"}};

template <size_t N>
bool isAllowed(const AllowedValue (&allowed)[N], std::string_view value, MinorVersion version = kLatest) {
  return std::ranges::any_of(allowed, [&](const AllowedValue& it) { return it.value == value && it.since <= version; });
}

template <class List>
std::string quotedList(const List& texts) {
  return "\"" + join({texts.begin(), texts.end()}, "\", \"") + "\"";
}

/// `container "a"`, or `containers "a", "b"`.
template <class List>
std::string nounWithNames(std::string_view noun, const List& names) {
  return fmt::format("{}{} {}", noun, names.size() == 1 ? "" : "s", quotedList(names));
}

std::string_view useOrUses(size_t subjects) { return subjects == 1 ? "uses" : "use"; }

template <class Test>
Texts containersWhere(const PodSecurityFields& pod, Test test) {
  Texts names;
  for (const ContainerFields& container : pod.containers) {
    if (test(container)) names.push_back(container.name);
  }
  return names;
}

/// Such as `pod and container "a"`: those whose security context `isForbidden`. Empty where there are none.
template <class Test>
std::string settersWhere(const PodSecurityFields& pod, Test isForbidden) {
  Texts setters;
  if (isForbidden(pod.context)) setters.emplace_back("pod");
  const Texts names = containersWhere(pod, [&](const ContainerFields& it) { return isForbidden(it.context); });
  if (!names.empty()) setters.push_back(nounWithNames("container", names));
  return join(setters, " and ");
}

/// Who sets a seccomp or AppArmor profile that confines nothing, and the types that they set.
std::pair<std::string, SortedTexts> unconfinedProfiles(const PodSecurityFields& pod,
                                                       std::string SecurityContext::*profile) {
  SortedTexts types;
  std::string setters = settersWhere(pod, [&](const SecurityContext& context) {
    const std::string& type = context.*profile;
    if (type.empty() || type == "RuntimeDefault" || type == "Localhost") return false;
    types.insert(type);
    return true;
  });
  return {std::move(setters), std::move(types)};
}

template <size_t N>
std::string forbiddenAdditions(const PodSecurityFields& pod, const AllowedValue (&allowed)[N]) {
  SortedTexts forbidden;
  const Texts names = containersWhere(pod, [&](const ContainerFields& container) {
    bool addsAny = false;
    for (const std::string& capability : container.addedCapabilities) {
      if (isAllowed(allowed, capability)) continue;
      forbidden.insert(capability);
      addsAny = true;
    }
    return addsAny;
  });
  if (names.empty()) return {};
  return fmt::format("{} must not include {} in securityContext.capabilities.add", nounWithNames("container", names),
                     quotedList(forbidden));
}

std::string checkAppArmor(const PodSecurityFields& pod) {
  const auto [setters, types] = unconfinedProfiles(pod, &SecurityContext::appArmorProfile);
  if (setters.empty()) return {};
  return fmt::format("forbidden AppArmor profile ({} must not set AppArmor profile type to {})", setters,
                     quotedList(types));
}

std::string checkBaselineCapabilities(const PodSecurityFields& pod) {
  const std::string additions = forbiddenAdditions(pod, kBaselineCapabilities);
  return additions.empty() ? "" : fmt::format("non-default capabilities ({})", additions);
}

std::string checkHostNamespaces(const PodSecurityFields& pod) {
  Texts shared;
  if (pod.hostNetwork) shared.emplace_back("hostNetwork=true");
  if (pod.hostPid) shared.emplace_back("hostPID=true");
  if (pod.hostIpc) shared.emplace_back("hostIPC=true");
  return shared.empty() ? "" : fmt::format("host namespaces ({})", join(shared, ", "));
}

std::string checkHostPaths(const PodSecurityFields& pod) {
  Texts names;
  for (const auto& volume : pod.volumes) {
    if (volume.type == "hostPath") names.push_back(volume.name);
  }
  return names.empty() ? "" : fmt::format("hostPath volumes ({})", nounWithNames("volume", names));
}

std::string checkHostPorts(const PodSecurityFields& pod) {
  SortedTexts ports;
  const Texts names = containersWhere(pod, [&](const ContainerFields& container) {
    for (const int64_t port : container.hostPorts) ports.insert(std::to_string(port));
    return !container.hostPorts.empty();
  });
  if (names.empty()) return {};
  return fmt::format("hostPort ({} {} hostPort{} {})", nounWithNames("container", names), useOrUses(names.size()),
                     ports.size() == 1 ? "" : "s", join({ports.begin(), ports.end()}, ", "));
}

std::string checkProbeHosts(const PodSecurityFields& pod) {
  SortedTexts hosts;
  Texts names = containersWhere(pod, [&](const ContainerFields& container) {
    hosts.insert(container.probeHosts.begin(), container.probeHosts.end());
    return !container.probeHosts.empty();
  });
  if (names.empty()) return {};
  std::ranges::sort(names);
  return fmt::format("probe or lifecycle host ({} {} {})", nounWithNames("container", names), useOrUses(names.size()),
                     nounWithNames("probe or lifecycle host", hosts));
}

std::string checkPrivileged(const PodSecurityFields& pod) {
  const Texts names = containersWhere(pod, [](const ContainerFields& it) { return it.privileged; });
  if (names.empty()) return {};
  return fmt::format("privileged ({} must not set securityContext.privileged=true)", nounWithNames("container", names));
}

std::string checkProcMount(const PodSecurityFields& pod) {
  SortedTexts types;
  const Texts names = containersWhere(pod, [&](const ContainerFields& container) {
    if (container.procMount.empty() || container.procMount == "Default") return false;
    types.insert(container.procMount);
    return true;
  });
  if (names.empty()) return {};
  return fmt::format("procMount ({} must not set securityContext.procMount to {})", nounWithNames("container", names),
                     quotedList(types));
}

std::string checkSeLinux(const PodSecurityFields& pod, MinorVersion version) {
  SortedTexts types;
  bool setsUser = false, setsRole = false;
  const std::string setters = settersWhere(pod, [&](const SecurityContext& context) {
    const bool hasForbiddenType = !isAllowed(kSeLinuxTypes, context.seLinuxType, version);
    if (hasForbiddenType) types.insert(context.seLinuxType);
    setsUser = setsUser || !context.seLinuxUser.empty();
    setsRole = setsRole || !context.seLinuxRole.empty();
    return hasForbiddenType || !context.seLinuxUser.empty() || !context.seLinuxRole.empty();
  });
  if (setters.empty()) return {};
  Texts problems;
  if (!types.empty()) problems.push_back(nounWithNames("type", types));
  if (setsUser) problems.emplace_back("user may not be set");
  if (setsRole) problems.emplace_back("role may not be set");
  return fmt::format("seLinuxOptions ({} set forbidden securityContext.seLinuxOptions: {})", setters,
                     join(problems, "; "));
}

std::string checkSeccompAnnotations(const PodSecurityFields& pod) {
  Texts forbidden;
  for (const auto& [key, value] : pod.seccompAnnotations) {
    if (value != "runtime/default" && value != "docker/default" && !value.starts_with("localhost/"))
      forbidden.push_back(fmt::format("{}=\"{}\"", key, value));
  }
  if (forbidden.empty()) return {};
  return fmt::format("seccompProfile (forbidden annotation{} {})", forbidden.size() == 1 ? "" : "s",
                     join(forbidden, ", "));
}

std::string checkBaselineSeccomp(const PodSecurityFields& pod) {
  const auto [setters, types] = unconfinedProfiles(pod, &SecurityContext::seccompProfile);
  if (setters.empty()) return {};
  return fmt::format("seccompProfile ({} must not set securityContext.seccompProfile.type to {})", setters,
                     quotedList(types));
}

std::string checkSysctls(const PodSecurityFields& pod, MinorVersion version) {
  Texts forbidden;
  for (const std::string& sysctl : pod.sysctls) {
    if (!isAllowed(kSafeSysctls, sysctl, version)) forbidden.push_back(sysctl);
  }
  return forbidden.empty() ? "" : fmt::format("forbidden sysctls ({})", join(forbidden, ", "));
}

std::string checkHostProcess(const PodSecurityFields& pod) {
  const std::string setters = settersWhere(pod, [](const SecurityContext& it) { return it.hostProcess; });
  if (setters.empty()) return {};
  return fmt::format("hostProcess ({} must not set securityContext.windowsOptions.hostProcess=true)", setters);
}

std::string checkPrivilegeEscalation(const PodSecurityFields& pod) {
  const Texts names = containersWhere(pod, [](const ContainerFields& it) { return it.allowPrivilegeEscalation; });
  if (names.empty()) return {};
  return fmt::format("allowPrivilegeEscalation != false ({} must set securityContext.allowPrivilegeEscalation=false)",
                     nounWithNames("container", names));
}

std::string checkRestrictedCapabilities(const PodSecurityFields& pod) {
  Texts problems;
  const Texts names = containersWhere(
      pod, [](const ContainerFields& it) { return std::ranges::count(it.droppedCapabilities, "ALL") == 0; });
  if (!names.empty())
    problems.push_back(nounWithNames("container", names) + R"( must set securityContext.capabilities.drop=["ALL"])");
  if (std::string additions = forbiddenAdditions(pod, kRestrictedCapabilities); !additions.empty())
    problems.push_back(std::move(additions));
  return problems.empty() ? "" : fmt::format("unrestricted capabilities ({})", join(problems, "; "));
}

std::string checkVolumeTypes(const PodSecurityFields& pod) {
  Texts names;
  SortedTexts types;
  for (const auto& volume : pod.volumes) {
    if (isAllowed(kRestrictedVolumeTypes, volume.type)) continue;
    names.push_back(volume.name);
    types.insert(volume.type);
  }
  if (names.empty()) return {};
  return fmt::format("restricted volume types ({} {} {})", nounWithNames("volume", names), useOrUses(names.size()),
                     nounWithNames("restricted volume type", types));
}

std::string checkRunAsNonRoot(const PodSecurityFields& pod) {
  const std::string setters = settersWhere(pod, [](const SecurityContext& it) { return it.runAsNonRoot == false; });
  if (!setters.empty())
    return fmt::format("runAsNonRoot != true ({} must not set securityContext.runAsNonRoot=false)", setters);
  const Texts names = containersWhere(pod, [](const ContainerFields& it) { return !it.context.runAsNonRoot; });
  if (pod.context.runAsNonRoot.has_value() || names.empty()) return {};
  return fmt::format("runAsNonRoot != true (pod or {} must set securityContext.runAsNonRoot=true)",
                     nounWithNames("container", names));
}

std::string checkRunAsUser(const PodSecurityFields& pod) {
  const std::string setters = settersWhere(pod, [](const SecurityContext& it) { return it.runAsUser == 0; });
  return setters.empty() ? "" : fmt::format("runAsUser=0 ({} must not set runAsUser=0)", setters);
}

std::string checkRestrictedSeccomp(const PodSecurityFields& pod) {
  if (std::string unconfined = checkBaselineSeccomp(pod); !unconfined.empty()) return unconfined;
  const Texts names = containersWhere(pod, [](const ContainerFields& it) { return it.context.seccompProfile.empty(); });
  if (!pod.context.seccompProfile.empty() || names.empty()) return {};
  return fmt::format(
      R"(seccompProfile (pod or {} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost"))",
      nounWithNames("container", names));
}

/// In the API server's order. Three checks of the restricted level take the place of their baseline versions.
Texts violationsOf(const PodSecurityFields& pod, bool restricted, MinorVersion version) {
  const bool restrictsCapabilities = restricted && version >= 22;
  const bool restrictsSeccomp = restricted && version >= 19;
  const bool skipsLinuxChecks = pod.windows && version >= 25;

  Texts found{checkAppArmor(pod)};
  if (!restrictsCapabilities) found.push_back(checkBaselineCapabilities(pod));
  found.push_back(checkHostNamespaces(pod));
  if (!restricted) found.push_back(checkHostPaths(pod));
  found.push_back(checkHostPorts(pod));
  if (version >= 34) found.push_back(checkProbeHosts(pod));
  found.push_back(checkPrivileged(pod));
  found.push_back(checkProcMount(pod));
  found.push_back(checkSeLinux(pod, version));
  if (!restrictsSeccomp) found.push_back(version >= 19 ? checkBaselineSeccomp(pod) : checkSeccompAnnotations(pod));
  found.push_back(checkSysctls(pod, version));
  found.push_back(checkHostProcess(pod));
  if (restricted) {
    if (version >= 8 && !skipsLinuxChecks) found.push_back(checkPrivilegeEscalation(pod));
    if (restrictsCapabilities && !skipsLinuxChecks) found.push_back(checkRestrictedCapabilities(pod));
    found.push_back(checkVolumeTypes(pod));
    found.push_back(checkRunAsNonRoot(pod));
    if (version >= 23) found.push_back(checkRunAsUser(pod));
    if (restrictsSeccomp && !skipsLinuxChecks) found.push_back(checkRestrictedSeccomp(pod));
  }
  std::erase(found, "");
  return found;
}

MinorVersion enforcedVersion(const Labels& namespaceLabels) {
  constexpr std::string_view kMajor = "v1.";
  const std::string* label = lookup(namespaceLabels, kEnforceVersionLabel);
  if (label == nullptr || !label->starts_with(kMajor)) return kLatest;
  return parseInteger(label->substr(kMajor.size())).value_or(kLatest);
}

}  // namespace

std::optional<Reason> podSecurityRefusal(const Labels& namespaceLabels, const PodSecurityFields& pod) {
  const std::string* label = lookup(namespaceLabels, kEnforceLabel);
  if (label == nullptr || *label == "privileged") return std::nullopt;
  const bool restricted = *label != "baseline";  // The API server takes a level that it can't read as the strictest.
  const MinorVersion version = enforcedVersion(namespaceLabels);
  const Texts violations = violationsOf(pod, restricted, version);
  if (violations.empty()) return std::nullopt;
  const std::string level = restricted ? "restricted" : "baseline";
  return Reason(reason::kPodSecurity, level,
                fmt::format("violates PodSecurity \"{}:{}\": {}", level,
                            version == kLatest ? "latest" : fmt::format("v1.{}", version), join(violations, ", ")));
}

}  // namespace allot
