#include "agent/cgroup/mounts.h"

#include <libcgroup.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <cstdlib>

#include "shared/base/error.h"
#include "shared/base/file.h"
#include "shared/base/text.h"

namespace allot::cgroup {
namespace {

constexpr std::string_view kDefaultRoot = "/sys/fs/cgroup";

bool isV2(const std::string& folder) { return exists(folder + "/cgroup.controllers"); }

/// A v1 controller has a folder of its own or shares one, such as "cpu,cpuacct".
Mount findBelow(const std::string& root, std::string_view controller) {
  if (isV2(root)) return {root, true};
  for (const auto& entry : listDirectory(root)) {
    const auto names = split(entry.name, ',');
    const std::string folder = root + "/" + entry.name;
    if (std::ranges::find(names, controller) != names.end() && isDirectory(folder)) return {folder, false};
  }
  return isV2(root + "/unified") ? Mount{root + "/unified", true} : Mount{};
}

Mount askLibcgroup(const std::string& controller) {
  char* answer = nullptr;
  if (cgroup_get_subsys_mount_point(controller.c_str(), &answer) != 0) return {};
  const std::string folder = answer;
  std::free(answer);
  return {folder, isV2(folder)};
}

bool isKernelTree(const std::string& folder) {
  struct statfs status {};
  return statfs(folder.c_str(), &status) == 0 &&
         (status.f_type == CGROUP_SUPER_MAGIC || status.f_type == CGROUP2_SUPER_MAGIC);
}

}  // namespace

std::string Mount::file(std::string_view cgroup, std::string_view name) const {
  return folder.empty() ? "" : fmt::format("{}{}/{}", folder, cgroup == "/" ? "" : cgroup, name);
}

std::string Mounts::hierarchy() const {
  if (cpu.v2 && memory.v2) return "v2";
  return unified.folder.empty() ? "v1" : "hybrid";
}

Mounts findMounts(const std::string& root) {
  const std::string base = root.empty() ? std::string(kDefaultRoot) : root;
  // libcgroup can't be pointed at a folder, and fails outright on one covered mount: then the usual place is searched.
  const bool useLibrary = root.empty() && cgroup_init() == 0;
  const auto find = [&](const std::string& controller) {
    const Mount mount = useLibrary ? askLibcgroup(controller) : Mount{};
    return mount.folder.empty() ? findBelow(base, controller) : mount;
  };
  Mounts mounts{.cpu = find("cpu"), .cpuacct = find("cpuacct"), .cpuset = find("cpuset"), .memory = find("memory")};
  if (mounts.cpu.folder.empty() && mounts.memory.folder.empty()) {
    refuse("{} holds no cgroups: expected cgroup.controllers (v2), or the folders cpu and memory (v1)", base);
  }
  if (mounts.cpuacct.folder.empty() || exists(mounts.cpu.file("/", "cpuacct.usage"))) mounts.cpuacct = mounts.cpu;
  mounts.pids = find("pids");
  mounts.io = mounts.memory.v2 ? mounts.memory : find("blkio");
  mounts.unified = mounts.memory.v2 ? mounts.memory : findBelow(base, "");

  const Mount& main = mounts.memory.folder.empty() ? mounts.cpu : mounts.memory;
  mounts.kernel = isKernelTree(main.folder);
  mounts.hostRoot = main.v2 ? !exists(main.file("/", "cgroup.type")) : exists(main.file("/", "release_agent"));
  return mounts;
}

}  // namespace allot::cgroup
