#pragma once

#include "core/model/money.h"
#include "core/model/object.h"
#include "core/model/selector.h"

namespace allot {

struct PriceList : Object {
  static constexpr std::string_view kKind = "PriceList";

  struct Entry {
    Labels matchLabels;
    Money perHour;
  };

  std::string currency;
  std::vector<Entry> nodes;
  ByName<Money> resources;  ///< For an hour of one core, one GiB or one device.
};

}  // namespace allot
