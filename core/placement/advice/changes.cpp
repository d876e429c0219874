#include "core/placement/advice/changes.h"

#include <fmt/core.h>

#include <set>

#include "core/placement/advice/culprits.h"

namespace allot {
namespace {

std::string labelText(const std::string& key, const std::string& value) {
  return value.empty() ? key : key + "=" + value;
}

struct Instruction {
  const std::string& node;

  std::string operator()(const change::LowerRequest& it) const {
    const std::string what = it.isOnlyContainer
                                 ? fmt::format("its {} request", it.resource)
                                 : fmt::format("the {} request of its container {}", it.resource, it.container);
    return fmt::format("lower {} from {} to {}", what, exactQuantity(it.resource, it.from),
                       exactQuantity(it.resource, it.to));
  }

  std::string operator()(const change::FreeRoom& it) const {
    if (it.resource == kPods) return fmt::format("take {} off {}", counted(it.amount.value, "pod"), node);
    return fmt::format("free {} of {} on {}", exactQuantity(it.resource, it.amount), it.resource, node);
  }

  std::string operator()(const change::Tolerate& it) const { return "tolerate the taint " + it.taint; }
  std::string operator()(const change::Uncordon& /*it*/) const { return "uncordon " + node; }

  std::string operator()(const change::RepairNode& it) const {
    std::set<std::string> keys;
    for (const Taint& taint : it.taints) keys.insert(taint.key);
    return fmt::format("repair {}, which is marked {}", node, join({keys.begin(), keys.end()}, " and "));
  }

  std::string operator()(const change::CorrectLabel& it) const {
    return fmt::format("select {} instead of {}, which no node has (did you mean {}?)",
                       labelText(it.rightKey, it.rightValue), labelText(it.key, it.value),
                       it.key == it.rightKey ? it.rightValue : it.rightKey);
  }

  std::string operator()(const change::DropRequirements& it) const {
    return "stop requiring " + formatSelector(it.requirements);
  }

  std::string operator()(const change::UseDefaultScheduler& /*it*/) const { return "drop its schedulerName"; }

  std::string operator()(const change::MovePods& it) const {
    return fmt::format("move {} to another node", namesOfPods(it.pods));
  }

  std::string operator()(const change::ChangeHostPorts& it) const {
    std::vector<std::string> ports;
    ports.reserve(it.ports.size());
    for (const int64_t port : it.ports) ports.push_back(std::to_string(port));
    const std::string holders = it.holders.empty() ? "" : ", which is held by " + namesOfPods(it.holders);
    return fmt::format("use another host port than {}{}", join(ports, " and "), holders);
  }

  std::string operator()(const change::RelaxSpread& it) const {
    return fmt::format("set its topology spread over {} to ScheduleAnyway", it.topologyKey);
  }

  std::string operator()(const change::RelaxAffinity& it) const {
    return fmt::format("make its affinity for pods with {} a preference", join(it.selectors, " and "));
  }

  std::string operator()(const change::RelaxAntiAffinity& it) const {
    const std::string others = it.pods.empty() ? "" : " to " + namesOfPods(it.pods);
    return fmt::format("make its anti-affinity{} a preference", others);
  }

  std::string operator()(const change::RelaxAntiAffinityOf& it) const {
    return fmt::format("make the anti-affinity of {} a preference", namesOfPods(it.pods));
  }

  std::string operator()(const change::FollowRemedy& it) const { return it.remedy; }

  std::string operator()(const change::AddNode& it) const {
    if (it.isAlike) return "add a node like " + node;
    std::vector<std::string> needs;
    for (const auto& [key, value] : it.labels) needs.push_back("the label " + labelText(key, value));
    for (const auto& [resource, amount] : it.room) {
      needs.push_back(fmt::format("{} of {} free", exactQuantity(resource, amount), resource));
    }
    return needs.empty() ? "add a node" : "add a node with " + join(needs, " and ");
  }
};

}  // namespace

std::string describeChange(const ProposedChange& change, const std::string& node) {
  return std::visit(Instruction{node}, change);
}

std::string exactQuantity(std::string_view resource, Amount amount) {
  if (resource != kCpu) return formatQuantity(amount);
  return amount.value % 1000 == 0 ? std::to_string(amount.value / 1000) : fmt::format("{}m", amount.value);
}

}  // namespace allot
