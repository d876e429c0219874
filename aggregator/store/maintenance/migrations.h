#pragma once

#include "aggregator/store/sqlite/database.h"

namespace allot::history {

/// "Allo", in the file's header.
constexpr int kApplicationId = 0x416C6C6F;
constexpr int64_t kFormat = 2;

/// Takes a file from `format` to the next, within a transaction. An empty file has format 0.
void migrateFrom(Database& db, int64_t format);

}  // namespace allot::history
