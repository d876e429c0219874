#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/model/node.h"
#include "core/model/pod.h"
#include "core/model/reason.h"

// What an operator could do so that a pod fits on a node. A Trial applies these.
namespace allot {
namespace change {

struct LowerRequest {
  std::string container;
  bool isOnlyContainer = false;
  std::string resource;
  Amount from, to;
};
/// Take pods off the node that request so much. The resource may be `pods`.
struct FreeRoom {
  std::string resource;
  Amount amount;
};
struct Tolerate {
  std::string taint;  ///< KEY=VALUE:EFFECT
};
struct Uncordon {};
struct RepairNode {
  std::vector<Taint> taints;  ///< Those that go away with the repair.
};
/// Replaces a label that no node has with one that is spelt almost the same. The values are empty for `Exists`.
struct CorrectLabel {
  std::string key, value;
  std::string rightKey, rightValue;
};
struct DropRequirements {
  Selector requirements;
};
struct UseDefaultScheduler {};
/// Delete pods whose controllers will make them again on another node.
struct MovePods {
  std::vector<const Pod*> pods;
};
struct ChangeHostPorts {
  std::vector<int64_t> ports;
  std::vector<const Pod*> holders;
};
struct RelaxSpread {
  std::string topologyKey;
};
struct RelaxAffinity {
  std::vector<std::string> selectors;
};
struct RelaxAntiAffinity {
  std::string topologyKey;
  std::vector<const Pod*> pods;  ///< Those that it keeps away from.
};
struct RelaxAntiAffinityOf {
  std::vector<const Pod*> pods;
};
/// Something to be done about a volume or a claim. Only its plugin knows what, so a trial takes the obstacle as lifted.
struct FollowRemedy {
  Reason obstacle;
  std::string remedy;
};
/// Adds a copy of the node that is in good health.
struct AddNode {
  Labels labels;         ///< Those that it needs beyond the original's.
  Amounts room;          ///< The requests that the original is too small for.
  bool isAlike = false;  ///< It keeps the original's taints, and has no more labels or room.
};

}  // namespace change

using ProposedChange =
    std::variant<change::LowerRequest, change::FreeRoom, change::Tolerate, change::Uncordon, change::RepairNode,
                 change::CorrectLabel, change::DropRequirements, change::UseDefaultScheduler, change::MovePods,
                 change::ChangeHostPorts, change::RelaxSpread, change::RelaxAffinity, change::RelaxAntiAffinity,
                 change::RelaxAntiAffinityOf, change::FollowRemedy, change::AddNode>;

/// As an instruction, such as "uncordon node-1".
std::string describeChange(const ProposedChange& change, const std::string& node);

/// Not rounded, since it may be copied into a spec.
std::string exactQuantity(std::string_view resource, Amount amount);

}  // namespace allot
