#pragma once

#include "aggregator/store/sqlite/database.h"

namespace allot::history {

/// Writes the history at `source` as it is at one moment to `target`, while an aggregator may be using it.
/// `target` appears whole or not at all.
void copyHistory(const std::string& source, const std::string& target);

}  // namespace allot::history
