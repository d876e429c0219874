#pragma once

#include <string_view>
#include <vector>

#include "aggregator/api/messages/scheduling.h"
#include "aggregator/cluster/files/documents.h"

namespace allot::api {

struct CheckedObjects {
  std::vector<CheckMessage> objects;
  Notices notices;
};

/// Validates the objects of Allot's own kinds in `documents`, which come from `file`. It needs no cluster.
CheckedObjects checkObjects(const Documents& documents, std::string_view file);

}  // namespace allot::api
