#include "core/scheduler/devices/allocator.h"

#include <fmt/core.h>

#include "core/model/notice_codes.h"

namespace allot {
namespace {

/// The API server stores no more in a claim's status.
constexpr int64_t kMaxDevicesPerClaim = 32;

void noteAboutClaim(const Object& claim, const std::string& text, Gaps& gaps) {
  gaps.note(attributedTo(claim.meta.ref(), {notice::kNotModelled, std::nullopt, text}));
}

void noteUnmodelledFeature(const Object& claim, std::string_view user, std::string_view feature, Gaps& gaps) {
  noteAboutClaim(claim, fmt::format("{} uses {}, which Allot doesn't model", user, feature), gaps);
}

/// An error on one node ends kube-scheduler's attempt on all of them. Whether it meets the error can depend on the
/// order in which it happens to look at nodes and devices.
void noteSchedulerError(const Object& claim, std::string_view cause, Gaps& gaps) {
  noteAboutClaim(claim, fmt::format("{}, so kube-scheduler may fail to schedule the pod on any node", cause), gaps);
}

std::string describeOffered(const OfferedDevice& offered) {
  return fmt::format("a device of the driver {}", quote(offered.slice->driver));
}

}  // namespace

Reason cannotAllocateReason() { return {reason::kNoDevices, "", "cannot allocate all claims"}; }

bool DeviceAllocation::isAvailableOn(const Node& node) const {
  if (!nodeName.empty()) return nodeName == node.name;
  return std::ranges::all_of(nodeSelectors, [&](const std::vector<NodeSelectorTerm>* terms) {
    return matchesAny(*terms, node.name, node.labels);
  });
}

DeviceSelector::Result DeviceAllocator::Selection::resultFor(const OfferedDevice& offered) {
  using enum DeviceSelector::Result;
  const auto [entry, isNew] = results.try_emplace(offered.device, Match);
  if (!isNew) return entry->second;
  // The first selector that doesn't match decides, so a class shields a request from other drivers' devices.
  for (const DeviceSelector& selector : selectors) {
    entry->second = selector.evaluate(offered.slice->driver, *offered.device);
    if (entry->second != Match) break;
  }
  return entry->second;
}

DeviceAllocator::Selection& DeviceAllocator::selectionOf(const DeviceClass* deviceClass, const DeviceRequest& request) {
  std::vector<std::string> expressions;
  if (deviceClass != nullptr) expressions = deviceClass->selectors;
  expressions.insert(expressions.end(), request.selectors.begin(), request.selectors.end());
  const auto [entry, isNew] = selections_.try_emplace(std::move(expressions));
  Selection& selection = entry->second;
  if (!isNew) return selection;
  for (const std::string& expression : entry->first) {
    if (std::optional<DeviceSelector> selector = DeviceSelector::parse(expression)) {
      selection.selectors.push_back(std::move(*selector));
    } else {
      selection.unsupported = "the CEL expression " + quote(expression);
    }
  }
  return selection;
}

void DeviceAllocator::addRequest(const ClaimToAllocate& claim, const DeviceRequest& request, Needs& needs, Gaps& gaps) {
  const std::string user = "request " + quote(request.name);
  Referred<DeviceClass> deviceClass;
  if (!request.deviceClass.empty())
    deviceClass = snapshot_.all<DeviceClass>().referredTo("", request.deviceClass, gaps);
  if (deviceClass.missing && !needs.impossible) {
    needs.impossible =
        Reason(reason::kDeviceClassMissing, request.deviceClass,
               fmt::format("request {}: device class {} does not exist", request.name, request.deviceClass));
  }
  if (!request.unmodelled.empty()) {
    noteUnmodelledFeature(*claim.source, user, request.unmodelled, gaps);
    return;
  }
  Selection& selection = selectionOf(deviceClass.object, request);
  if (!selection.unsupported.empty()) noteUnmodelledFeature(*claim.source, user, selection.unsupported, gaps);
  // Where the files hold no class, a request for some devices gets any that it selects itself.
  const bool knowsClass =
      deviceClass.object != nullptr || (request.count && snapshot_.all<DeviceClass>().health().complete());
  const bool exact = knowsClass && selection.unsupported.empty() && claim.spec->unmodelled.empty();
  needs.requests.push_back({needs.claims, claim.source, request.count, &selection, exact});
}

DeviceAllocator::Needs DeviceAllocator::needsOf(const std::vector<ClaimToAllocate>& claims, Gaps& gaps) {
  Needs needs;
  for (const ClaimToAllocate& claim : claims) {
    if (!claim.spec->unmodelled.empty()) noteUnmodelledFeature(*claim.source, "it", claim.spec->unmodelled, gaps);
    int64_t devices = 0;
    for (const DeviceRequest& request : claim.spec->requests) {
      addRequest(claim, request, needs, gaps);
      devices += std::min(request.count.value_or(1), kMaxDevicesPerClaim + 1);
    }
    if (devices > kMaxDevicesPerClaim && !needs.impossible) {
      needs.impossible = Reason(reason::kNoDevices, claim.source->meta.name,
                                fmt::format("claim {}: number of requested devices exceeds the claim limit of {}",
                                            claim.source->meta.qualifiedName(), kMaxDevicesPerClaim));
    }
    ++needs.claims;
  }
  if (needs.requests.empty()) return needs;

  const Health& slices = snapshot_.all<ResourceSlice>().health();
  gaps.note(ResourceSlice::kKind, slices);
  // The other claims say which devices are taken.
  gaps.note(ResourceClaim::kKind, snapshot_.all<ResourceClaim>().health());
  if (slices.state == Health::State::NotGiven) gaps.noteNotGiven(ResourceSlice::kKind);
  if (slices.state == Health::State::NotGiven || !slices.complete()) needs.requests.clear();
  return needs;
}

void DeviceAllocator::addDemand(const Request& request, const NodeDevices& offered, NodeDemands& result, Gaps& gaps) {
  using enum DeviceSelector::Result;
  DeviceDemand demand;
  int64_t matching = 0;
  bool exact = request.exact;
  bool anyShareable = false;
  for (const OfferedDevice& each : offered.devices) {
    const bool isUsable = inventory_.isFree(each.id) || each.device->shareable;
    if (!isUsable && request.count) continue;
    const DeviceSelector::Result selected = request.selection->resultFor(each);
    if (selected == Error) noteSchedulerError(*request.source, "a selector fails on " + describeOffered(each), gaps);
    if (selected == Error || selected == NoMatch) continue;
    if (selected == Unknown) noteUnmodelledFeature(*request.source, "a selector", "a comparison of versions", gaps);
    const std::string& feature = each.device->unmodelled;
    if (!feature.empty()) noteUnmodelledFeature(*request.source, describeOffered(each), feature, gaps);
    exact = exact && selected == Match && feature.empty();
    anyShareable = anyShareable || each.device->shareable;
    ++matching;
    if (isUsable) demand.candidates.push_back(each.id);
  }

  // "All" means at least one.
  const int64_t all = exact ? std::max<int64_t>(matching, 1) : 1;
  demand.count = anyShareable ? 0 : static_cast<size_t>(request.count.value_or(all));
  if (!request.count && offered.incompletePool != nullptr) {
    noteSchedulerError(*request.source, "it asks for all devices while a pool is being updated", gaps);
    result.possible = false;
  }
  result.demands.push_back(std::move(demand));
  result.exact.push_back(exact);
}

DeviceAllocator::NodeDemands DeviceAllocator::demandsOn(const Needs& needs, const NodeDevices& offered, Gaps& gaps) {
  NodeDemands result;
  size_t devicesOfClaim = 0;
  for (size_t i = 0; i < needs.requests.size(); ++i) {
    const Request& request = needs.requests[i];
    addDemand(request, offered, result, gaps);
    if (i > 0 && needs.requests[i - 1].claim != request.claim) devicesOfClaim = 0;
    devicesOfClaim += result.demands.back().count;
    if (devicesOfClaim <= kMaxDevicesPerClaim) continue;
    noteSchedulerError(*request.source, "it asks for more devices than a claim can hold", gaps);
    result.possible = false;
  }
  result.possible = result.possible && canMeetAll(result.demands);
  return result;
}

bool DeviceAllocator::fits(const Needs& needs, NodeId node, Gaps& gaps) {
  if (needs.requests.empty()) return true;
  const NodeDevices& offered = inventory_.on(node);
  const Object& claim = *needs.requests.front().source;
  if (offered.invalidPool != nullptr) {
    noteSchedulerError(claim, fmt::format("the pool {} has a device twice", quote(offered.invalidPool->pool)), gaps);
  }
  if (offered.unmodelledSlice != nullptr) {
    noteUnmodelledFeature(claim, "a ResourceSlice", offered.unmodelledSlice->unmodelled, gaps);
    return true;
  }
  if (demandsOn(needs, offered, gaps).possible) return true;
  if (offered.unpublished) {
    noteAboutClaim(claim, "no ResourceSlice says which devices a new node would have", gaps);
    gaps.doubtNo();
  }
  return false;
}

std::vector<DeviceAllocation> DeviceAllocator::allocate(const Needs& needs, NodeId id, const Node& node, Gaps& gaps) {
  std::vector<DeviceAllocation> allocations(needs.claims);
  if (needs.impossible) return allocations;
  const NodeDevices& offered = inventory_.on(id);
  NodeDemands demands = demandsOn(needs, offered, gaps);
  if (!demands.possible) return allocations;

  const std::vector<std::vector<DeviceId>> chosen = chooseDevices(std::move(demands.demands));
  for (size_t i = 0; i < chosen.size(); ++i) {
    if (!demands.exact[i]) continue;
    DeviceAllocation& allocation = allocations[needs.requests[i].claim];
    for (const DeviceId device : chosen[i]) {
      const ResourceSlice& slice = *std::ranges::find(offered.devices, device, &OfferedDevice::id)->slice;
      allocation.devices.push_back(device);
      if (!slice.nodeName.empty()) allocation.nodeName = node.name;
      if (!slice.nodeSelector.empty()) allocation.nodeSelectors.push_back(&slice.nodeSelector);
    }
  }
  return allocations;
}

}  // namespace allot
