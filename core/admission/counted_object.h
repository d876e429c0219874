#pragma once

#include "core/admission/applied.h"

// What a quota counts of objects other than pods and claims.
namespace allot {

/// An object that is about to be applied.
struct CountedObject {
  ObjectRef ref;
  Amounts growth;  ///< What it adds under each of a quota's keys.
  /// Allot doesn't have the list of its kind, so the object may exist already, and then adds nothing.
  bool mayExist = false;
  /// The API group of a kind that Allot doesn't read. A CRD chooses its own plural, so `growth` is then a guess.
  std::string unreadGroup;

  /// Whether a quota's key may be for its kind, although it is not in `growth`.
  bool mayCountUnder(std::string_view key) const;
};

/// What one new object adds under each of a quota's keys. `group` is empty for the core group.
Amounts countsOfOne(std::string_view kind, std::string_view group);
/// The same for a kind in `Workload::kKinds`. It is empty for any other.
Amounts countsOfOneWorkload(std::string_view kind);

/// For an object of a kind that Allot reads. `before` is the cluster without it.
CountedObject countedObjectOf(const Snapshot& before, const AppliedObject& applied);

}  // namespace allot
