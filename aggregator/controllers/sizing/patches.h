#pragma once

#include "aggregator/runtime/action.h"
#include "core/model/pod.h"

namespace allot::sizing {

/// The strategic merge patch that sets `size` in the pod spec at `path`. `isSidecar` tells the two lists apart.
std::string patchOf(const std::vector<std::string_view>& path, const PodSize& size,
                    const std::function<bool(const std::string&)>& isSidecar);

// These apply only to the version of the pod that they were made from, and have its UID as their key.
runtime::Action resizePod(const Pod& pod, const PodSize& size);
/// Without a record, it removes the annotation.
runtime::Action recordOnPod(const Pod& pod, const std::optional<ResizeRecord>& record);

/// For a pod that is being created.
std::vector<runtime::PatchOperation> setResources(const Pod& pod, const PodSize& size);

}  // namespace allot::sizing
