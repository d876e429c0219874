#include "aggregator/cluster/decode/admission.h"

#include "aggregator/cluster/decode/constraints.h"
#include "aggregator/cluster/decode/resources.h"
#include "aggregator/cluster/decode/sharing.h"
#include "shared/model/fields.h"

namespace allot {
namespace {

constexpr std::string_view kAppArmorAnnotationPrefix = "container.apparmor.security.beta.kubernetes.io/";
constexpr std::string_view kPodSeccompAnnotation = "seccomp.security.alpha.kubernetes.io/pod";
constexpr std::string_view kSeccompAnnotationPrefix = "container.seccomp.security.alpha.kubernetes.io/";

SecurityContext readSecurityContext(const json::Value& value) {
  const json::Value seLinux = value["seLinuxOptions"];
  SecurityContext context{.runAsUser = value["runAsUser"].integer(),
                          .seccompProfile = value["seccompProfile"]["type"].string(),
                          .appArmorProfile = value["appArmorProfile"]["type"].string(),
                          .seLinuxType = seLinux["type"].string(),
                          .seLinuxUser = seLinux["user"].string(),
                          .seLinuxRole = seLinux["role"].string(),
                          .hostProcess = value["windowsOptions"]["hostProcess"].boolean()};
  if (const json::Value nonRoot = value["runAsNonRoot"]) context.runAsNonRoot = nonRoot.boolean();
  return context;
}

std::vector<std::string> readProbeHosts(const json::Value& container) {
  std::vector<std::string> hosts;
  for (const json::Value& handler : {container["livenessProbe"], container["readinessProbe"], container["startupProbe"],
                                     container["lifecycle"]["postStart"], container["lifecycle"]["preStop"]}) {
    for (const auto* action : {"httpGet", "tcpSocket"}) {
      if (const std::string_view host = handler[action]["host"].text(); !host.empty()) hosts.emplace_back(host);
    }
  }
  return hosts;
}

PodSecurityFields::ContainerFields readContainerSecurity(const json::Value& container, bool hostNetwork) {
  const json::Value context = container["securityContext"];
  const json::Value escalation = context["allowPrivilegeEscalation"];
  PodSecurityFields::ContainerFields fields{.name = container["name"].string(),
                                            .context = readSecurityContext(context),
                                            .privileged = context["privileged"].boolean(),
                                            .allowPrivilegeEscalation = !escalation || escalation.boolean(),
                                            .procMount = context["procMount"].string(),
                                            .addedCapabilities = context["capabilities"]["add"].strings(),
                                            .droppedCapabilities = context["capabilities"]["drop"].strings(),
                                            .probeHosts = readProbeHosts(container)};
  for (const auto& port : container["ports"].items()) {
    int64_t number = port["hostPort"].integer().value_or(0);
    if (number == 0 && hostNetwork) number = port["containerPort"].integer().value_or(0);
    if (number != 0) fields.hostPorts.push_back(number);
  }
  return fields;
}

std::string readVolumeType(const json::Value& volume) {
  for (const auto& [key, source] : volume.members()) {
    if (key != "name" && source) return std::string(key);
  }
  return "emptyDir";  // As the API server defaults it.
}

void addSecurityAnnotations(const json::Value& annotations, PodSecurityFields& fields) {
  for (const auto& [key, value] : annotations.members()) {
    if (key == kPodSeccompAnnotation || key.starts_with(kSeccompAnnotationPrefix))
      fields.seccompAnnotations.emplace(key, value.scalar());
    if (!key.starts_with(kAppArmorAnnotationPrefix) || value.scalar() != "unconfined") continue;
    // The API server copies this older form into the container's field.
    for (auto& container : fields.containers) {
      if (container.name == key.substr(kAppArmorAnnotationPrefix.size()))
        container.context.appArmorProfile = "Unconfined";
    }
  }
}

PodSecurityFields readPodSecurityFields(const json::Value& object) {
  const json::Value spec = object["spec"];
  PodSecurityFields fields{.context = readSecurityContext(spec["securityContext"]),
                           .hostNetwork = spec["hostNetwork"].boolean(),
                           .hostPid = spec["hostPID"].boolean(),
                           .hostIpc = spec["hostIPC"].boolean(),
                           .windows = spec["os"]["name"].text() == "windows"};
  for (const auto* list : {"initContainers", "containers"}) {
    for (const auto& container : spec[list].items())
      fields.containers.push_back(readContainerSecurity(container, fields.hostNetwork));
  }
  for (const auto& volume : spec["volumes"].items())
    fields.volumes.push_back({volume["name"].string(), readVolumeType(volume)});
  for (const auto& sysctl : spec["securityContext"]["sysctls"].items())
    fields.sysctls.push_back(sysctl["name"].string());
  addSecurityAnnotations(object["metadata"]["annotations"], fields);
  return fields;
}

bool readMayPreempt(const json::Value& policy) {
  constexpr std::array<std::string_view, 2> kPreemptionPolicies{"PreemptLowerPriority", "Never"};
  return readEnum<int>(policy, kPreemptionPolicies) == 0;
}

/// The API server fills an item's own gaps: `default` from `max`, and `defaultRequest` from `default` or else `min`.
Requirements readContainerDefaults(const json::Value& item) {
  Requirements defaults{readQuantities(item["defaultRequest"]), readQuantities(item["default"])};
  defaults.limits.merge(readQuantities(item["max"]));
  defaults.requests.insert(defaults.limits.begin(), defaults.limits.end());
  defaults.requests.merge(readQuantities(item["min"]));
  return defaults;
}

}  // namespace

std::shared_ptr<const AdmissionFields> readAdmissionFields(const json::Value& object) {
  const json::Value spec = object["spec"];
  AdmissionFields fields{.serviceAccount = spec["serviceAccountName"].string(),
                         .priority = spec["priority"].integer(),
                         .security = readPodSecurityFields(object)};
  if (fields.serviceAccount.empty()) fields.serviceAccount = spec["serviceAccount"].string();
  if (const json::Value policy = spec["preemptionPolicy"]) fields.mayPreempt = readMayPreempt(policy);
  TextHash hash;
  hash.add(fields.serviceAccount);
  for (const auto& container : fields.security.containers) hash.add(container.name);
  for (const auto& volume : fields.security.volumes) hash.add(volume.name);
  static SharingPool<AdmissionFields> pool;
  return pool.share(std::move(fields), hash.value());
}

LimitRange readLimitRange(const json::Value& spec) {
  LimitRange range;
  for (const auto& item : spec["limits"].items()) {
    const LimitRange::Bounds bounds{readQuantities(item["min"]), readQuantities(item["max"]),
                                    readQuantities(item["maxLimitRequestRatio"])};
    const std::string_view type = item["type"].required().text();
    if (type == "Container") {
      range.perContainer.push_back(bounds);
      // A later item wins over an earlier one.
      Requirements defaults = readContainerDefaults(item);
      defaults.limits.merge(range.defaults.limits);
      defaults.requests.merge(range.defaults.requests);
      range.defaults = std::move(defaults);
    } else if (type == "Pod") {
      range.perPod.push_back(bounds);
    } else if (type == "PersistentVolumeClaim") {
      range.perClaim.push_back(bounds);
    } else if (!contains(type, "/")) {  // Others, such as OpenShift, have types under their own domains.
      failUnknownValue(item["type"], {"Container", "Pod", "PersistentVolumeClaim"});
    }
  }
  return range;
}

ResourceQuota readQuota(const json::Value& object) {
  constexpr std::array<std::string_view, 7> kScopes{"Terminating",          "NotTerminating",
                                                    "BestEffort",           "NotBestEffort",
                                                    "PriorityClass",        "CrossNamespacePodAffinity",
                                                    "VolumeAttributesClass"};
  constexpr std::array<std::string_view, 4> kScopeOperators{"In", "NotIn", "Exists", "DoesNotExist"};
  const auto readScope = [&](const json::Value& name) {
    return std::string(kScopes.at(readEnum<size_t>(name.required(), kScopes)));
  };
  const json::Value spec = object["spec"];
  ResourceQuota quota{.hard = readQuantities(spec["hard"]), .used = readQuantities(object["status"]["used"])};
  for (const auto& scope : spec["scopes"].items())
    quota.scopes.push_back({readScope(scope), Requirement::Operator::Exists});
  for (const auto& expression : spec["scopeSelector"]["matchExpressions"].items()) {
    quota.scopes.push_back({readScope(expression["scopeName"]),
                            readEnum<Requirement::Operator>(expression["operator"].required(), kScopeOperators),
                            expression["values"].strings()});
  }
  return quota;
}

RuntimeClass readRuntimeClass(const json::Value& object) {
  return {.overhead = readQuantities(object["overhead"]["podFixed"]),
          .nodeSelector = object["scheduling"]["nodeSelector"].stringMap(),
          .tolerations = readTolerations(object["scheduling"]["tolerations"])};
}

PriorityClass readPriorityClass(const json::Value& object) {
  return {.value = object["value"].integer().value_or(0),
          .globalDefault = object["globalDefault"].boolean(),
          .mayPreempt = readMayPreempt(object["preemptionPolicy"])};
}

}  // namespace allot
