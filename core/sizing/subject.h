#pragma once

#include "core/model/kinds/workload.h"
#include "core/sizing/daily_usage.h"

namespace allot {

/// A workload that is to be sized. It points into its snapshot, and has an object or a pod, if not both.
struct SizingSubject {
  std::string ns;
  Owner owner;
  const Workload* object = nullptr;  ///< Null where its template is not known.
  std::vector<const Pod*> pods;      ///< Its active ones, newest first.

  /// Sorts by namespace, and then by name.
  std::string key() const { return ns + " " + owner.name + " " + owner.kind; }
};

/// Empty text matches all.
struct SubjectFilter {
  std::string ns, node;
  std::string workload;  ///< NAME, or KIND/NAME in any case.
  Selector selector;     ///< One pod must match, or else the template.
};

/// In order of key. It includes the workloads that have no pod now, such as a CronJob between its runs.
std::vector<SizingSubject> subjectsOf(const Snapshot& snapshot, const SubjectFilter& filter);

/// A long window starts at midnight, so that it can be read from daily sums.
inline Time startOfWindow(Time end, Duration window) {
  return window > 48h ? floorTo(end - window, 24h) : end - window;
}

/// Where the use of workloads is read from.
class UsageHistorySource {
 public:
  virtual ~UsageHistorySource() = default;
  /// Says that `read` will be asked for it.
  virtual void expect(const SizingSubject& /*subject*/) {}
  /// By container. Ask in order of namespace.
  virtual ByName<UsageHistory> read(const SizingSubject& subject) = 0;
  /// What it can't see.
  virtual Notices notices() const { return {}; }
};

}  // namespace allot
