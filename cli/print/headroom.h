#pragma once

#include "cli/print/table.h"
#include "shared/json/value.h"

namespace allot::cli {

/// What is stranded and what runs out, for the cluster or for groups of nodes, after an empty line. `title` is that of
/// the column of names. With `only`, it shows just that resource.
std::string headroomTables(const std::string& title, const json::Value& items, const std::string& only,
                           const Terminal& terminal);

}  // namespace allot::cli
