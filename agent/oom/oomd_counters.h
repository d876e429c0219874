#pragma once

#include <map>
#include <string>
#include <vector>

#include "agent/cgroup/tree.h"
#include "shared/model/kill.h"

namespace allot::oom {

/// systemd-oomd counts its kills in extended attributes of the victim's cgroup, which is how systemd itself learns of
/// them. That cgroup is removed a moment later, so each one's folder is kept open: its attributes can then still be
/// read.
class OomdCounters {
 public:
  /// Kills before this call are not reported.
  explicit OomdCounters(const cgroup::Tree& tree);

  /// The kills since the last call. They don't say why systemd-oomd acted.
  std::vector<Kill> read(const cgroup::Tree& tree, Time present);

 private:
  struct Watched {
    std::string path;
    Descriptor folder;
    int64_t kills = 0;
    int64_t processes = 0;
  };

  void watchNewCgroups(const cgroup::Tree& tree);

  std::map<unsigned long, Watched> byInode_;
};

}  // namespace allot::oom
