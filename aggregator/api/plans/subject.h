#pragma once

#include "core/model/snapshot.h"

namespace allot::api {

/// The pods without a node of what `subject` names: a pod as NAME or NAMESPACE/NAME, or a workload as NAME, KIND/NAME,
/// NAMESPACE/NAME or NAMESPACE/KIND/NAME. Throws where there is no such thing.
std::vector<const Pod*> pendingPodsOf(const Snapshot& snapshot, const std::string& ns, const std::string& subject);

}  // namespace allot::api
