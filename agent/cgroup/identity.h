#pragma once

#include <string>
#include <string_view>

#include "shared/model/report.h"

namespace allot::cgroup {

/// What a cgroup's path says about it.
struct Identity {
  CgroupKind kind = CgroupKind::Other;
  std::string podUid;
  std::string containerId;
  /// The container's path, where this cgroup is nested inside one and so belongs to it.
  std::string owner;
};

/// Knows the cgroupfs and systemd drivers, containerd, CRI-O, Docker, Podman and kind.
Identity identify(std::string_view path);

}  // namespace allot::cgroup
