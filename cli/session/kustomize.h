#pragma once

#include <string>

namespace allot::cli {

/// The manifests that `kubectl kustomize` makes of `folder`, or `kustomize build` where there is no kubectl. What the
/// program warns of goes to standard error.
std::string renderKustomization(const std::string& folder);

}  // namespace allot::cli
