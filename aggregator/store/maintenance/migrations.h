#pragma once

#include "aggregator/store/sqlite/database.h"

namespace allot::history {

constexpr int64_t kFormat = 4;

/// Takes a file from `format` to `kFormat`, within the caller's transaction. An empty file has format 0.
void migrate(Database& db, int64_t format);

}  // namespace allot::history
