#pragma once

#include "core/model/index.h"
#include "core/model/kinds/admission.h"
#include "core/model/reason.h"

// The admission plugin LimitRanger. `ranges` are those of one namespace.
namespace allot {

/// Where two LimitRanges have a default for one resource, the first by name counts.
Requirements defaultsOf(const Objects<LimitRange>& ranges);

/// Appends each bound that a container or the whole pod breaks. `spec` has its defaults.
void checkLimitRanges(const Objects<LimitRange>& ranges, const PodResourceSpec& spec, std::vector<Reason>& refusals);

/// The first bound that a PersistentVolumeClaim of this size breaks.
std::optional<Reason> brokenClaimBound(const Objects<LimitRange>& ranges, Amount storage);

}  // namespace allot
