#pragma once

#include <cstdint>
#include <vector>

// Gives devices to requests so that none is used twice. Taking the first free device for each request is not enough,
// because a later request may have no other.
namespace allot {

/// A device's number in one simulation. Numbers are dense.
using DeviceId = uint32_t;

/// A request needs `count` of its `candidates`.
struct DeviceDemand {
  size_t count = 0;
  std::vector<DeviceId> candidates;
};

bool canMeetAll(const std::vector<DeviceDemand>& demands);

/// The devices for each demand, which must be possible to meet. It is the solution that kube-scheduler's search finds
/// first: each demand in turn gets the earliest candidates that leave enough for the others.
std::vector<std::vector<DeviceId>> chooseDevices(std::vector<DeviceDemand> demands);

}  // namespace allot
