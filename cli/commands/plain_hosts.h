#pragma once

#include <string>
#include <vector>

#include "cli/print/table.h"
#include "shared/json/value.h"

namespace allot::cli {

/// The table for plain hosts, or sums of them, that are beside a cluster. `resource` is as for `allocatableTable`.
std::string plainHostTable(const std::vector<json::Value>& hosts, const std::string& resource,
                           const Terminal& terminal);

/// The items of /api/v1/nodes. If there are both nodes and plain hosts, the hosts get a table of their own.
std::string nodeAndHostTables(const std::string& title, const json::Value& items, const std::string& resource,
                              const Terminal& terminal);

}  // namespace allot::cli
