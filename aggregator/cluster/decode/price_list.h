#pragma once

#include "core/model/kinds/price_list.h"
#include "shared/json/value.h"

namespace allot {

/// Throws, naming the field.
PriceList readPriceListSpec(const json::Value& spec);

}  // namespace allot
