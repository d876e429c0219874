#include "core/accounting/headroom.h"

#include <algorithm>

namespace allot {
namespace {

using RequestsOfPods = std::vector<const Amounts*>;

Amount medianRequest(const RequestsOfPods& pods, std::string_view resource) {
  std::vector<Amount> amounts;
  amounts.reserve(pods.size());
  for (const Amounts* requests : pods) amounts.push_back(amountIn(*requests, resource));
  const auto middle = amounts.begin() + std::ssize(amounts) / 2;
  std::nth_element(amounts.begin(), middle, amounts.end());
  return *middle;
}

/// The pods that request anything are under "cpu". Those that request an extended resource are under its name too.
ByName<RequestsOfPods> requestsOn(const Snapshot& snapshot, std::span<const Node* const> nodes) {
  ByName<RequestsOfPods> byResource;
  RequestsOfPods all;
  for (const Node* node : nodes) {
    for (const Pod* pod : snapshot.podsOn(node->name)) {
      const Amounts& requests = pod->effective->requests;
      if (pod->finished() || pod->isDaemonOrStatic() || requests.empty()) continue;
      all.push_back(&requests);
      for (const auto& [resource, amount] : requests) {
        if (contains(resource, "/") && amount > Amount()) byResource[resource].push_back(&requests);
      }
    }
  }
  if (!all.empty()) byResource[std::string(kCpu)] = std::move(all);
  return byResource;
}

Amounts freeOn(const Snapshot& snapshot, const Node& node) {
  Amounts free = node.allocatable;
  const NodePodsPtr* pods = lookup(snapshot.podIndex->byNode, node.name);
  if (pods == nullptr) return free;
  for (auto& [resource, amount] : free) {
    const Amount taken =
        resource == kPods ? Amount((*pods)->sums().pods) : amountIn((*pods)->sums().requests, resource);
    amount = std::max(amount - taken, Amount());
  }
  return free;
}

int64_t copiesThatFit(const Amounts& pod, const Node& node, const Amounts& free) {
  if (node.unschedulable || node.ready == false) return 0;
  int64_t copies = free.contains(kPods) ? amountIn(free, kPods).value : INT32_MAX;
  for (const auto& [resource, amount] : pod) {
    if (amount > Amount()) copies = std::min(copies, amountIn(free, resource).value / amount.value);
  }
  return copies;
}

void divideFree(const std::string& resource, const Amounts& pod, int64_t copies, const Amounts& free, FreeRoom& room) {
  const Amount all = amountIn(free, resource);
  const Amount each = amountIn(pod, resource);
  Amount usable(copies * each.value);
  if (each == Amount() && copies > 0) usable = all;
  room.usable[resource] += usable;
  room.stranded[resource] += all - usable;
}

}  // namespace

FreeRoom freeRoomOf(const Snapshot& snapshot, std::span<const Node* const> nodes) {
  ByName<Amounts> usualPods{{std::string(kCpu), {}}};
  for (const auto& [resource, pods] : requestsOn(snapshot, nodes)) {
    for (const std::string_view each : {kCpu, kMemory, std::string_view(resource)})
      usualPods[resource][std::string(each)] = medianRequest(pods, each);
  }
  FreeRoom room{.usualPod = usualPods.at(std::string(kCpu))};
  for (const Node* node : nodes) {
    const Amounts free = freeOn(snapshot, *node);
    for (const auto& [resource, pod] : usualPods) {
      const int64_t copies = copiesThatFit(pod, *node, free);
      divideFree(resource, pod, copies, free, room);
      if (resource != kCpu) continue;
      divideFree(std::string(kMemory), pod, copies, free, room);
      if (!pod.empty()) room.usualPodsThatFit = room.usualPodsThatFit.value_or(0) + copies;
    }
  }
  return room;
}

}  // namespace allot
