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

using Ledger = ByName<Figures>;

/// CPU and memory, with nothing requested and no limits yet.
Ledger emptyLedger();
void addRequests(Ledger& ledger, const EffectiveRequests& demand);
void addUse(Ledger& ledger, const Usage& usage);
void addLedger(Ledger& total, const Ledger& part);
/// Call it once all is added: a sum of no limits over unbounded containers is "unlimited", not 0.
void finalizeLimits(Ledger& ledger);

}  // namespace allot
