#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "shared/base/text.h"
#include "shared/model/units.h"

namespace allot {
namespace json {
class Value;
class Writer;
}  // namespace json

bool isExtendedResource(std::string_view name);
/// These two throw an error that states the rule that was broken.
std::string parseExtendedName(std::string_view name);
Amount parseExtendedAmount(std::string_view text);

/// The annotation in which an agent records, on its Node, the resources that it added.
constexpr std::string_view kOwnedAnnotation = "allot.dev/extended-resources";

/// An extended resource that the agent added to its Node, and so may change or remove.
struct OwnedResource {
  Amount amount;
  bool fromFlag = false;  ///< Set by the agent's own flag, so no aggregator may change it.
  bool operator==(const OwnedResource&) const = default;
};

/// A damaged annotation gives an empty result, so that the agent leaves every resource alone.
ByName<OwnedResource> parseOwnedResources(std::string_view annotation);

/// The extended resources that an aggregator tells an agent to set and to remove. A resource that is in neither list is
/// left as it is.
struct CapacityInstruction {
  ByName<Amount> set;
  std::vector<std::string> remove;
  bool operator==(const CapacityInstruction&) const = default;
};
void write(json::Writer& out, const CapacityInstruction& instruction);
CapacityInstruction readCapacityInstruction(const json::Value& value);

/// The part of a Node that a capacity patch depends on.
struct NodeCapacity {
  ByName<Amount> capacity;
  ByName<OwnedResource> owned;
  bool hasAnnotations = false;
};
NodeCapacity readNodeCapacity(const json::Value& node);

/// One operation of a JSON Patch for a Node.
struct NodePatchOperation {
  enum class Op { Add, Remove, Replace };
  Op op = Op::Add;
  std::string path;  ///< A JSON Pointer.
  /// Nothing for a removal, and a map where the Node gets its first annotation.
  std::variant<std::monostate, std::string, ByName<std::string>> value;
  bool operator==(const NodePatchOperation&) const = default;
};
void write(json::Writer& out, const NodePatchOperation& operation);

struct CapacityPlan {
  std::vector<NodePatchOperation> operations;  ///< It is empty if the Node is already as it should be.
  ByName<std::string> refused;                 ///< For each wanted resource that is left alone, the reason.
};

/// Plans the changes that bring `node` in line with the agent's `flags` and the aggregator's `instruction`.
CapacityPlan planCapacity(const NodeCapacity& node, const ByName<Amount>& flags,
                          const CapacityInstruction& instruction);

/// The body of the request that patches the Node's status. The API server answers 409 if the Node is no longer at
/// `resourceVersion`, so the patch can't undo somebody else's change.
std::string formatNodePatch(const CapacityPlan& plan, const std::string& resourceVersion);

}  // namespace allot
