#pragma once

#include <optional>

#include "core/model/observation.h"

namespace allot {

/// One resource of a container, a pod, a node or a sum of those. Empty is unknown.
struct Figures {
  std::optional<Amount> capacity, allocatable;
  std::optional<Amount> requested;
  std::optional<Amount> limits;  ///< The sum of those that are set. Empty where none is, and something is unbounded.
  std::optional<Amount> used, peak;
  int64_t unbounded = 0;  ///< Containers without a limit, for CPU and memory.

  /// May be negative.
  std::optional<Amount> free() const;
  std::optional<double> overcommit() const;
  std::optional<double> overcommitOfAllocatable() const;
};

using ResourceSummary = ByName<Figures>;

/// CPU and memory, with nothing requested and no limits yet.
ResourceSummary emptySummary();
void addRequests(ResourceSummary& summary, const EffectiveRequests& demand);
void addUsage(ResourceSummary& summary, const Usage& usage);
void addSummary(ResourceSummary& total, const ResourceSummary& part);
/// Call it once all is added: a sum of no limits over unbounded containers is "unlimited", not 0.
void finalizeLimits(ResourceSummary& summary);

}  // namespace allot
