#pragma once

#include <deque>
#include <map>
#include <vector>

#include "agent/cgroup/pod_names.h"
#include "agent/cgroup/trace.h"

namespace allot::cgroup {

/// Whether `path` is `ancestor` or a cgroup below it.
bool isWithin(std::string_view path, std::string_view ancestor);

struct Cgroup {
  std::string path;
  Identity identity;
  Names names;
  /// One for each scanned hierarchy, 0 where it is not there. They tell a cgroup from a later one of its name.
  std::vector<unsigned long> inodes;
  Reader reader;
  Trace trace;
  Enforced enforced;  ///< As last read.
  std::optional<Time> departed;
  bool reported = false;  ///< Its departure has been in a report.

  /// Part of a container, and so neither sampled nor reported.
  bool nested() const { return !identity.owner.empty(); }
};

/// The host's cgroups, kept up to date as they come and go.
class Tree {
 public:
  Tree(Mounts mounts, std::string logFolder);
  Tree(Tree&&) = delete;

  /// Readable when a cgroup has come or gone; then call `refresh`.
  int fd() const { return notifier_.get(); }
  void refresh();
  void sample(Moment moment);
  /// Looks up the names that are still missing.
  void findNames();

  const Mounts& mounts() const { return mounts_; }
  /// By path, so each comes before its descendants.
  ByName<Cgroup>& live() { return live_; }
  const ByName<Cgroup>& live() const { return live_; }
  /// Those of the last minutes, oldest first: a kill or a report may still need them.
  std::deque<Cgroup>& departed() { return departed_; }
  const std::deque<Cgroup>& departed() const { return departed_; }
  /// The live cgroup at `path`, else the last that departed from there, else null.
  const Cgroup* find(std::string_view path) const;
  /// As `find`, going up from `path` until there is one.
  const Cgroup& nearest(std::string path) const;
  Names namesOf(const Identity& identity) const;

 private:
  /// Brings the children of `path` up to date. Goes further down into new ones, and with `deep` into all.
  void scan(const std::string& path, bool deep);
  void add(const std::string& path, std::vector<unsigned long> inodes);
  void remove(const std::string& path);

  const Mounts mounts_;
  std::vector<std::string> folders_;  ///< The hierarchies that are scanned, memory's first.
  PodNames podNames_;
  ByName<Cgroup> live_;
  std::deque<Cgroup> departed_;
  Descriptor notifier_;
  std::map<int, std::string> watched_;
  bool inotifyComplete_ = true;  ///< Whether every change reaches `notifier_`.
  Moment lastDeepScan_;
};

}  // namespace allot::cgroup
