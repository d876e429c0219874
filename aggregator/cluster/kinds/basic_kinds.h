#pragma once

#include "aggregator/cluster/kinds/kinds.h"

namespace allot {

/// Whether every release has watched and recorded this kind. Roles that were written for an earlier release grant
/// these, and a history that doesn't say which lists worked has them.
bool isBasicKind(const KindDefinition& definition);

}  // namespace allot
