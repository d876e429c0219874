#include "core/model/kinds/volumes.h"

#include <algorithm>
#include <array>

namespace allot {

bool VolumeTopology::includes(const Labels& node) const {
  return std::ranges::any_of(terms, [&](const Selector& term) { return matches(term, node); });
}

std::string VolumeTopology::format() const {
  std::vector<std::string> parts;
  parts.reserve(terms.size());
  for (const Selector& term : terms) parts.push_back(formatSelector(term));
  return join(parts, " or ");
}

bool AccessModes::covers(const AccessModes& wanted) const {
  return (readWriteOnce || !wanted.readWriteOnce) && (readOnlyMany || !wanted.readOnlyMany) &&
         (readWriteMany || !wanted.readWriteMany) && (readWriteOncePod || !wanted.readWriteOncePod);
}

int AccessModes::count() const {
  const std::array modes{readWriteOnce, readOnlyMany, readWriteMany, readWriteOncePod};
  return static_cast<int>(std::ranges::count(modes, true));
}

std::string PodVolume::claimIn(std::string_view podName) const {
  if (source == Source::ClaimTemplate) return name + "-" + std::string(podName);
  return source == Source::Ephemeral ? std::string(podName) + "-" + name : claimName;
}

bool isInZoneOf(const PersistentVolume& volume, const Labels& node) {
  if (volume.zones.empty()) return true;
  constexpr std::array kLabels{kZoneLabel, kRegionLabel, kBetaZoneLabel, kBetaRegionLabel};
  if (std::ranges::none_of(kLabels, [&](std::string_view label) { return node.contains(label); })) return true;
  return std::ranges::all_of(volume.zones, [&](const Requirement& zone) {
    const std::string* value = lookup(node, zone.key);
    if (value == nullptr && zone.key == kBetaZoneLabel) value = lookup(node, kZoneLabel);
    if (value == nullptr && zone.key == kBetaRegionLabel) value = lookup(node, kRegionLabel);
    return value != nullptr && std::ranges::count(zone.values, *value) > 0;
  });
}

}  // namespace allot
