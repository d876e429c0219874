#include "aggregator/cluster/decode/price_list.h"

#include "aggregator/cluster/decode/policy.h"
#include "shared/model/extended.h"
#include "shared/model/names.h"

namespace allot {
namespace {

PriceList::Entry readPriceEntry(const json::Value& value) {
  refuseUnknown(value, "matchLabels perHour");
  PriceList::Entry entry{value["matchLabels"].stringMap(), value["perHour"].required().parsed(parsePrice)};
  for (const auto& [key, text] : entry.matchLabels) {
    if (!isLabelKey(key) || !isLabelValue(text))
      value["matchLabels"].fail(quote(fmt::format("{}={}", key, text)) + " is not a label");
  }
  return entry;
}

bool canHaveRate(std::string_view resource) {
  return resource == kCpu || resource == kMemory || resource == "ephemeral-storage" ||
         resource.starts_with("hugepages-") || isExtendedResource(resource);
}

}  // namespace

PriceList readPriceListSpec(const json::Value& spec) {
  refuseUnknown(spec.required(), "currency nodes resources");
  PriceList list{.currency = spec["currency"].string()};
  for (const json::Value& entry : spec["nodes"].items()) list.nodes.push_back(readPriceEntry(entry.required()));
  for (const auto& [resource, rate] : spec["resources"].members()) {
    if (!canHaveRate(resource))
      rate.fail("must be cpu, memory, ephemeral-storage, a size of hugepages or an extended resource");
    list.resources.emplace(resource, rate.required().parsed(parsePrice));
  }
  return list;
}

}  // namespace allot
