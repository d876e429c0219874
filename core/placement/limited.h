#pragma once

#include "core/model/gaps.h"
#include "core/model/reason.h"

// What a caller with rights in one namespace may be told of a placement: what Kubernetes would say about the pod, and
// nothing of nodes or of other namespaces. Each function makes its result anew from a list of what is allowed, so a
// code or a field that is added elsewhere stays hidden until it is added here.
namespace allot {

Reason limitedReason(const Reason& reason);
/// Reasons that differ only in what is hidden are added up.
Reasons limitedReasons(const Reasons& reasons);

/// The notices about the namespace `ns` itself, marked as visible to everyone.
Notices limitedNotices(const Notices& notices, std::string_view ns);
/// They lead to the same verdict.
Gaps limitedGaps(const Gaps& gaps, std::string_view ns);

/// `notice`, marked as visible to everyone. Its text must say nothing beyond the caller's namespace.
Notice shownToEveryone(Notice notice);

}  // namespace allot
