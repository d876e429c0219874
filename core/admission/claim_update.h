#pragma once

#include "core/model/reason.h"
#include "core/model/snapshot.h"

namespace allot {

/// Why the API server would refuse to change the PersistentVolumeClaim `live` into `applied`. It is empty where it
/// wouldn't, and for objects of any other kind. The subject is KIND/NAMESPACE/NAME.
std::optional<Reason> refusalOfClaimUpdate(const Snapshot& snapshot, const Object& applied, const Object& live,
                                           Gaps& gaps);

}  // namespace allot
