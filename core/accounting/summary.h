#pragma once

#include <optional>

#include "core/model/observation.h"

namespace allot {

/// One resource of a container, a pod, a node or a sum of those. An empty figure is not known.
struct Figures {
  std::optional<Amount> capacity;
  std::optional<Amount> allocatable;
  std::optional<Amount> requested;
  /// The sum of the limits that are set. It is empty, meaning unlimited, where something runs and has no limit at all.
  std::optional<Amount> limits;
  std::optional<Amount> used;
  std::optional<Amount> peak;
  int64_t unbounded = 0;  ///< How many containers have no limit. This is counted only for CPU and memory.

  /// Allocatable less requested, which may be negative.
  std::optional<Amount> free() const;
  /// Limits divided by capacity.
  std::optional<double> overcommit() const;
  std::optional<double> overcommitOfAllocatable() const;
};

/// The figures of each resource, by its name.
using ResourceSummary = ByName<Figures>;

/// CPU and memory, with nothing requested and no limits yet.
ResourceSummary emptySummary();
/// The figures of `resource`. Where `summary` has none, they are added, with requests and limits of 0.
Figures& figuresOf(ResourceSummary& summary, std::string_view resource);
/// Adds a pod's requests and limits, and counts its containers that have no limit.
void addRequests(ResourceSummary& summary, const EffectiveRequests& pod);
void addUsage(ResourceSummary& summary, const Usage& usage);
void addSummary(ResourceSummary& total, const ResourceSummary& part);
/// Call this once everything is added. Where no container has a limit, it turns their sum of 0 into "unlimited".
void finalizeLimits(ResourceSummary& summary);

}  // namespace allot
