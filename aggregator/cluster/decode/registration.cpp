#include "aggregator/cluster/decode/registration.h"

#include <fmt/core.h>

#include "shared/model/extended.h"
#include "shared/model/names.h"

namespace allot {

Registration readRegistrationSpec(const json::Value& spec) {
  Registration registration{.resource = spec["resource"].required().parsed(parseExtendedName),
                            .amount = spec["quantity"].required().parsed(parseExtendedAmount),
                            .nodeSelector = spec["nodeSelector"].stringMap()};
  registration.meta.kind = Registration::kKind;
  for (const auto& [key, value] : registration.nodeSelector) {
    if (!isLabelKey(key) || !isLabelValue(value)) {
      spec["nodeSelector"].fail(quote(fmt::format("{}={}", key, value)) + " is not a label");
    }
  }
  // A selector under a misspelt key would register the resource on every node.
  for (const auto& [key, value] : spec.members()) {
    if (key != "resource" && key != "quantity" && key != "nodeSelector" && key != "name") {
      value.fail("unknown field; there are resource, quantity and nodeSelector");
    }
  }
  return registration;
}

}  // namespace allot
