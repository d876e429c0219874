#pragma once

#include "agent/oom/bookmark.h"
#include "agent/oom/join.h"
#include "agent/oom/oomd.h"
#include "agent/oom/oomd_counters.h"
#include "agent/oom/oomd_join.h"

namespace allot::oom {

/// Watches the kernel's log, the cgroups' counters and the journal, and gives each kill once.
class Detector {
 public:
  struct Options {
    std::string bookmarkFile;
    std::string journalFolder;
    bool useKernelLog = true;
  };

  /// Goes on from the bookmark. Without one, it starts at the present. `tree` must outlive it.
  Detector(cgroup::Tree& tree, const Options& options);

  /// Call `poll` when this is readable, and after `pollInterval` at the latest.
  int fd() const { return log_ ? log_->fd() : -1; }
  Duration pollInterval() const;

  /// The kills whose evidence is complete; with `final`, all.
  std::vector<Kill> poll(bool final);
  /// Moves the bookmark. Call it once the kills that `poll` gave are safe.
  void commit();

  /// What can be missed on this host.
  std::vector<std::string> notices() const;
  bool readsKernelLog() const { return log_.has_value(); }

 private:
  bool kernelKillCountChanged();
  void gather(Time present);
  void gatherFromOomd(Time present, bool final);

  cgroup::Tree& tree_;
  std::string bookmarkFile_;
  std::string boot_;
  std::optional<Bookmark> saved_;
  std::optional<KernelLog> log_;
  std::string whyNoLog_;
  OomdJournal journal_;
  OomdCounters oomdCounters_{tree_};
  Time oomdCountersRead_;
  OomdJoin oomdKills_;
  LogParser parser_;
  Counters counters_{{}};
  Evidence evidence_;
  cgroup::KernelFile vmstat_{"/proc/vmstat", true};
  std::optional<int64_t> kernelKills_;
  bool readAgain_ = true;
  bool bookmarkChanged_ = true;
};

}  // namespace allot::oom
