#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/findings/check.h"

namespace allot {

/// A check of high cost plays a simulation. Its caller should keep the results for a while.
enum class CheckCost { Low, High };

struct FindingType {
  enum class Visibility {
    Cluster,       ///< Only for callers who may see all nodes and pods, and all that placement draws on.
    OwnNamespace,  ///< Also for a caller who may only list the pods of the finding's namespace.
  };

  std::string_view name;  ///< This is a released interface.
  Visibility visibility = Visibility::Cluster;
  CheckCost cost = CheckCost::Low;
  Check check = nullptr;  ///< Several types may share one.
};

std::span<const FindingType> findingTypes();
std::vector<std::string> namesOfFindingTypes();
/// Whether a caller with limited rights may see findings of `type` in their own namespace. False for an unknown type.
bool isVisibleInOwnNamespace(std::string_view type);

struct CheckResults {
  std::vector<Finding> findings;
  /// The types whose checks read an incomplete kind. `findings` has none of them, and open ones must stay open.
  std::set<std::string, std::less<>> skippedTypes;
  std::set<std::string> incompleteKinds;

  void add(const CheckResults& other);
  /// A notice that names the skipped types, if there are any.
  Notices notices() const;
};

/// Runs each check of this cost once.
CheckResults runChecks(const CheckInput& input, CheckCost cost);

/// What is wrong with the scheduler domains right now, as warnings for an answer that lists them.
Notices domainProblems(const Snapshot& snapshot);

}  // namespace allot
