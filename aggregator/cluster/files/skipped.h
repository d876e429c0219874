#pragma once

#include "aggregator/cluster/files/manifest.h"

namespace allot {

/// Skips a document of no kind that Allot reads, with a notice if that may lose something. `kind` may be empty.
Skipped skipDocument(const json::Value& object, std::string_view kind);

}  // namespace allot
