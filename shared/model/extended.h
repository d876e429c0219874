#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/base/text.h"
#include "shared/model/units.h"

namespace allot {
namespace json {
class Value;
class Writer;
}  // namespace json

bool isExtendedResource(std::string_view name);
/// These two throw with the rule that was broken.
std::string parseExtendedName(std::string_view name);
Amount parseExtendedAmount(std::string_view text);

/// The annotation in which an agent records, on its Node, the resources that it added.
constexpr std::string_view kOwnedAnnotation = "allot.dev/extended-resources";

/// An extended resource that the agent added to its Node, and so may change or remove.
struct Owned {
  Amount amount;
  bool fromFlag = false;  ///< Set by the agent's own flag, so no aggregator may change it.
  bool operator==(const Owned&) const = default;
};

/// A damaged annotation gives an empty result, so that the agent leaves every resource alone.
ByName<Owned> parseOwned(std::string_view annotation);

/// What an aggregator tells an agent. A resource that is in neither list is left as it is.
struct Instruction {
  ByName<Amount> set;
  std::vector<std::string> remove;
  bool operator==(const Instruction&) const = default;
};
void write(json::Writer& out, const Instruction& instruction);
Instruction readInstruction(const json::Value& value);

/// The part of a Node that a capacity patch depends on.
struct NodeCapacity {
  ByName<Amount> capacity;
  ByName<Owned> owned;
  bool hasAnnotations = false;
};
NodeCapacity readNodeCapacity(const json::Value& node);

struct CapacityPlan {
  std::vector<std::string> operations;  ///< Of a JSON Patch for the Node's status. Empty where nothing differs.
  ByName<std::string> refused;          ///< Why a wanted resource is left alone.
};

/// What brings `node` in line with the agent's `flags` and the aggregator's `instruction`.
CapacityPlan planCapacity(const NodeCapacity& node, const ByName<Amount>& flags, const Instruction& instruction);

}  // namespace allot
