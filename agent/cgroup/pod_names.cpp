#include "agent/cgroup/pod_names.h"

#include <filesystem>

#include "shared/base/file.h"

namespace allot::cgroup {

void PodNames::reload() {
  pods_.clear();
  containers_.clear();
  const auto addPod = [&](std::string_view folder) {  // NAMESPACE_POD_UID
    const auto parts = split(folder, '_');
    if (parts.size() == 3) pods_[std::string(parts[2])] = {std::string(parts[0]), std::string(parts[1])};
  };
  for (const auto& entry : listDirectory(folder_ + "/pods")) addPod(entry.name);

  for (const auto& entry : listDirectory(folder_ + "/containers")) {  // POD_NAMESPACE_CONTAINER-ID.log
    const auto parts = split(entry.name, '_');
    const size_t dash = parts.size() == 3 ? parts[2].rfind('-') : std::string_view::npos;
    if (dash == std::string_view::npos || !entry.name.ends_with(".log")) continue;
    const std::string id(*between(parts[2].substr(dash), "-", ".log"));
    containers_[id] = {std::string(parts[1]), std::string(parts[0]), std::string(parts[2].substr(0, dash))};
    // The link leads into the pod's folder, wherever the kubelet's podLogsDir has put that.
    std::error_code notALink;
    const auto target = std::filesystem::read_symlink(folder_ + "/containers/" + entry.name, notALink);
    addPod(target.parent_path().parent_path().filename().string());
  }
}

Names PodNames::of(const Identity& identity) const {
  const Names* names = lookup(containers_, identity.containerId);
  if (names == nullptr) names = lookup(pods_, identity.podUid);
  return names == nullptr ? Names{} : *names;
}

}  // namespace allot::cgroup
