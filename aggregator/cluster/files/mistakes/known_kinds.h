#pragma once

#include <string>
#include <string_view>

// Which `kind` and `apiVersion` in a file stand for a kind that Allot reads. A kind's name counts only in its own API
// group, because others have kinds of the same names, such as Longhorn's Node and Knative's Service.
namespace allot {

/// The name of the kind that Allot reads such an object as, which may differ from `kind` in its capitals. It is empty
/// if there is none. An empty `apiVersion`, as in a typed list's items, fits any kind.
std::string_view knownKindOf(std::string_view kind, std::string_view apiVersion);

/// Whether Kubernetes once served workloads in this version, and no longer does.
bool isRetiredWorkloadVersion(std::string_view apiVersion);

/// For an object of no known kind: the `kind` or `apiVersion` that it most likely misspells, or else nothing.
std::string likelyMeantType(std::string_view kind, std::string_view apiVersion);

}  // namespace allot
