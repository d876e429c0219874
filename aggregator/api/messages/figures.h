#pragma once

#include <functional>
#include <string>

#include "core/accounting/summary.h"
#include "shared/json/writer.h"

namespace allot::api {

enum class FiguresOf {
  Pods,   ///< Requests, limits and usage.
  Nodes,  ///< Those, and also capacity, allocatable and what follows from them.
};

/// An object with the figures of each resource. `moreFigures` adds members to the resource that it is given.
void writeResources(json::Writer& out, const ResourceSummary& resources, FiguresOf kind,
                    const std::function<void(const std::string&)>& moreFigures = {});

}  // namespace allot::api
