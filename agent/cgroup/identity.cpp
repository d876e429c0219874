#include "agent/cgroup/identity.h"

#include <algorithm>

namespace allot::cgroup {
namespace {

constexpr size_t kContainerIdLength = 64;

bool isKubepods(std::string_view name) {
  return name == "kubepods" ||
         (name.ends_with(".slice") && (contains(name, "kubepods.") || contains(name, "kubepods-")));
}

/// From "podUID" or "kubepods-burstable-podUID.slice", in which systemd's escaping has made each '-' a '_'.
std::string podUidIn(std::string_view name) {
  if (name.starts_with("pod") && !contains(name, ".")) return std::string(name.substr(3));
  std::string uid(between(name, "-pod", ".slice").value_or(""));
  std::ranges::replace(uid, '_', '-');
  return uid;
}

/// From "ID", "RUNTIME-ID", "RUNTIME-ID.scope" or "SLICE:RUNTIME:ID".
std::string_view containerIdIn(std::string_view name, bool inPod) {
  if (name.ends_with(".scope")) name.remove_suffix(6);
  const std::string_view id = name.substr(name.find_last_of("-:") + 1);
  // A pod holds nothing but containers, so there a shortened id counts too.
  return isHex(id) && (id.size() == kContainerIdLength || (inPod && !id.empty())) ? id : std::string_view();
}

bool isQosClass(std::string_view name) { return name == "burstable" || name == "besteffort" || isKubepods(name); }

}  // namespace

Identity identify(std::string_view path) {
  Identity found;
  for (const std::string_view name : split(path, '/')) {
    const bool inContainer = found.kind == CgroupKind::Container || found.kind == CgroupKind::Sandbox;
    const bool hasSliceAndId = contains(name, "kubepods") && contains(name, ".slice:");
    // A container outside any pod may be a whole node, as in kind. Pods below it are then identified afresh.
    const bool startsNestedNode = found.podUid.empty() && (isKubepods(name) || hasSliceAndId);
    if (inContainer && !startsNestedNode) {
      if (found.owner.empty()) found.owner = path.substr(0, name.data() - path.data() - 1);
      continue;
    }
    if (inContainer) found = {};
    if (hasSliceAndId) found.podUid = podUidIn(name);

    const bool mayBePod = found.podUid.empty() && (found.kind == CgroupKind::Kubepods || isKubepods(name));
    if (const std::string uid = mayBePod ? podUidIn(name) : ""; !uid.empty()) {
      found = {CgroupKind::Pod, uid};
    } else if (mayBePod && isQosClass(name)) {
      found.kind = CgroupKind::Kubepods;
    } else if (const auto id = containerIdIn(name, !found.podUid.empty()); !id.empty()) {
      const bool isMonitor = contains(name, "conmon-");
      found.kind = isMonitor ? CgroupKind::Sandbox : CgroupKind::Container;
      found.containerId = isMonitor ? "" : id;
    } else {
      found.kind = name.ends_with(".service") ? CgroupKind::Service : CgroupKind::Other;
    }
  }
  return found;
}

}  // namespace allot::cgroup
