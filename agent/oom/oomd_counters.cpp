#include "agent/oom/oomd_counters.h"

#include <sys/xattr.h>

#include <array>
#include <utility>

#include "shared/base/error.h"

namespace allot::oom {
namespace {

/// It is raised before each kill, since systemd 251.
constexpr const char* kKillsAttribute = "user.oomd_ooms";
/// It is raised after each kill, unless the cgroup has already gone.
constexpr const char* kProcessesAttribute = "user.oomd_kill";

int64_t attributeOf(const Descriptor& folder, const char* name) {
  std::array<char, 24> text{};
  const ssize_t size = fgetxattr(folder.get(), name, text.data(), text.size());
  return size > 0 ? cgroup::leadingNumber({text.data(), static_cast<size_t>(size)}).value_or(0) : 0;
}

}  // namespace

OomdCounters::OomdCounters(const cgroup::Tree& tree) { read(tree, Time()); }

void OomdCounters::watchNewCgroups(const cgroup::Tree& tree) {
  const cgroup::Mount& memory = tree.mounts().memory;
  if (!memory.v2) return;  // systemd-oomd needs cgroup v2.
  for (const auto& [path, cgroup] : tree.live()) {
    const unsigned long inode = cgroup.inodes.front();
    if (path == "/" || byInode_.contains(inode)) continue;
    if (Descriptor folder = openForReading(memory.folder + path)) byInode_[inode] = {path, std::move(folder)};
  }
}

std::vector<Kill> OomdCounters::read(const cgroup::Tree& tree, Time present) {
  watchNewCgroups(tree);
  std::vector<Kill> found;
  for (auto& [inode, watched] : byInode_) {
    // In this order, a kill between the two reads can't pass for one of a systemd that has only the second attribute.
    const int64_t processes = attributeOf(watched.folder, kProcessesAttribute);
    const int64_t kills = attributeOf(watched.folder, kKillsAttribute);
    const int64_t newProcesses = processes - std::exchange(watched.processes, processes);
    const int64_t newKills = kills - std::exchange(watched.kills, kills);
    if ((kills > 0 ? newKills : newProcesses) <= 0) continue;
    found.push_back({.id = fmt::format("oomd-c{}-{}", inode, kills > 0 ? kills : processes),
                     .kind = KillKind::SystemdOomd,
                     .time = present,
                     .cgroup = watched.path,
                     .processes = newProcesses > 0 ? std::optional(newProcesses) : std::nullopt,
                     .scope = KillScope::Node,
                     .inferred = true,
                     .sources = {"cgroup"}});
  }
  std::erase_if(byInode_, [&](const auto& entry) {
    const cgroup::Cgroup* live = lookup(tree.live(), entry.second.path);
    return live == nullptr || live->inodes.front() != entry.first;
  });
  return found;
}

}  // namespace allot::oom
