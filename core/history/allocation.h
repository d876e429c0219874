#pragma once

#include <string>
#include <string_view>

#include "core/accounting/summary.h"
#include "core/model/selector.h"

namespace allot::history {

/// The requests and limits of a pod, or those of a node's pods with its allocatable, while they stayed the same.
struct AllocationInterval {
  std::string node, ns, pod, ownerKind, ownerName;  ///< A node's interval has only the first.
  Labels labels;
  ByName<ResourceSummary> summaries;  ///< By container, with the whole pod or node under "".
  Time since, until = Time::max();

  /// Empty where there is no such container.
  const ResourceSummary& summaryOf(std::string_view container = {}) const {
    static const ResourceSummary kNone;
    const ResourceSummary* found = lookup(summaries, container);
    return found == nullptr ? kNone : *found;
  }
};

/// Empty text matches all.
struct AllocationFilter {
  /// What a reader has to fill in beside the names and the times. Decoding is most of the cost of reading.
  enum class Content { OneSummary, Labels, Everything };

  bool ofNodes = false;
  std::string node, ns, workload, pod;
  Time from, until;  ///< The interval must overlap [from, until).
  Content content = Content::OneSummary;
  std::string container;  ///< Whose summary `OneSummary` means.
};

}  // namespace allot::history
