#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/findings/finding.h"

// A check is a function that looks at a snapshot and reports the problems that it has at that moment. Each check is a
// file in core/findings/checks, and checks/list.cpp lists them.
namespace allot {

struct CheckInput {
  const Snapshot& snapshot;
  const std::vector<Kill>& recentKills;
  const std::set<std::string>& openKeys;  ///< The `keyOf` each finding that is open.

  /// A check can use this to keep a finding open at a lower threshold than it opened at, so that it doesn't flap.
  bool isOpen(std::string_view type, const Subject& subject) const { return openKeys.contains(keyOf(type, subject)); }
};

struct CheckOutput {
  std::vector<Finding> findings;
  /// The incomplete kinds that the check has read: pass this to `notingGap`. If there is any, the check can't be
  /// trusted, and its findings are neither opened nor closed.
  Gaps gaps;

  /// For a check that reads `kind` through a function that takes no `Gaps`.
  void dependsOn(const Snapshot& snapshot, std::string_view kind);
  /// For a check that would report a false problem if nodes and pods were out of date. That is one that compares them
  /// with measurements, or that waits for them to change.
  void dependsOnCurrentPods(const Snapshot& snapshot);
};

using Check = void (*)(const CheckInput& input, CheckOutput& output);

/// The timeout of a finding that rests on measurements. At the usual interval, two reports in a row must show it.
constexpr Duration kTwoReports = 5s;

/// `timeout` for a cluster, and none for files, which never change.
Duration unlessFromFiles(const Snapshot& snapshot, Duration timeout);

/// A request at pod level covers all of the pod's containers.
bool lacksRequest(const EffectiveRequests& pod, const Container& container, std::string_view resource);

/// Advice for a container whose runtime may size its threads or its heap by the node, and not by its own limit.
std::string runtimeSizingAdvice(std::string_view resource);

}  // namespace allot
