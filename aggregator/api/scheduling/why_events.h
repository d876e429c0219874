#pragma once

#include "aggregator/api/call.h"
#include "core/model/kinds/builtin.h"
#include "core/model/snapshot.h"

namespace allot::api {

/// A cluster has too many Events to watch, so `why` lists those that it needs, and adds them to its own snapshot.
class EventLister {
 public:
  /// It is a view of its arguments. With `at`, later Events are left out.
  EventLister(const Call& call, Snapshot& snapshot, std::optional<Time> at)
      : call_(call), snapshot_(snapshot), at_(at) {}

  void addThoseOf(const Pod& pod);
  /// Adds those that tell a stuck pod from a starting one. `ns` is empty for all namespaces.
  void addWarningsIn(const std::string& ns);

  /// The message of the last recent FailedCreate Event of each workload, by KIND/NAMESPACE/NAME.
  const ByName<std::string>& failedCreates() const { return failedCreates_; }
  const Notices& notices() const { return notices_; }

 private:
  /// False where they can't be listed.
  bool add(const ObjectRef& about, const std::string& fieldSelector);
  void markIncomplete(const std::string& why);

  const Call& call_;
  Snapshot& snapshot_;
  std::optional<Time> at_;
  ByName<std::string> failedCreates_;
  Notices notices_;
};

}  // namespace allot::api
