#pragma once

#include <string>

namespace allot::cgroup {

/// Where one controller's tree is. `folder` is empty where the host lacks the controller.
struct Mount {
  std::string folder;
  bool v2 = false;

  std::string file(std::string_view cgroup, std::string_view name) const;
};

struct Mounts {
  Mount cpu;
  Mount cpuacct;
  Mount cpuset;
  Mount memory;
  Mount pids;
  Mount io;
  Mount unified;          ///< The v2 tree, which alone has pressure.
  bool kernel = false;    ///< False for a copy of a tree in plain files.
  bool hostRoot = false;  ///< False where the tree is a part of the host's, as in a cgroup namespace.

  /// v1, v2 or hybrid.
  std::string hierarchy() const;
};

/// The trees below `root`, or with an empty `root` those that this process has mounted. Call it before any thread
/// starts. Throws where there are none.
Mounts findMounts(const std::string& root);

}  // namespace allot::cgroup
