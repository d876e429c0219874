#pragma once

#include "aggregator/store/sqlite/database.h"
#include "core/cost/past_objects.h"

namespace allot::api {

/// The nodes, namespaces and PriceLists of [from, until), and the PriceLists that came next if it ends without any.
/// What can't be used is added to `notices`.
ObjectsOverTime readObjectsOverTime(history::Database& db, Time from, Time until, Notices& notices);

}  // namespace allot::api
