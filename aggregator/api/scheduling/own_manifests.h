#pragma once

#include "aggregator/cluster/files/documents.h"
#include "core/model/snapshot.h"

namespace allot::api {

/// Keeps the manifests of a limited caller to what an editor of the namespace `ns` could apply, so that a what-if shows
/// no more than applying them would. It refuses any object beyond the namespace. It takes out those that set the
/// namespace's own bounds, and notes in `gaps` that they are not counted.
void holdToNamespace(Documents& documents, const std::string& ns, const Snapshot& snapshot, Gaps& gaps);

}  // namespace allot::api
