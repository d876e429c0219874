#pragma once

#include "core/cost/prices.h"

namespace allot::plans {

/// What each of these nodes counts as where a plan saves money: its price, and a little more, so that of two equal sums
/// the one with fewer nodes is less. A node without a price counts as the dearest. With no price at all, each counts 1.
std::vector<Money> weightsOf(const std::vector<const Node*>& nodes, const Prices& prices);

}  // namespace allot::plans
