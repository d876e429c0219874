#pragma once

#include <cstdint>
#include <string>

#include "aggregator/runtime/action.h"

namespace allot::runtime {

/// A Lease of coordination.k8s.io.
struct Lease {
  std::string ns;
  std::string name;
  std::string resourceVersion;  ///< Empty where the object doesn't exist.
  ByName<std::string> labels;
  ByName<std::string> annotations;
  std::string holder;
  std::string acquireTime;  ///< These two are only compared and copied, so they stay text.
  std::string renewTime;
  Duration duration{};
  int64_t transitions = 0;
};

Lease parseLease(const std::string& body);
Action readLease(const Lease& lease);
/// Creates the Lease, or updates it if it is still at its resource version.
Action writeLease(const Lease& lease);

/// A time with six decimals, which is the only form that the API server takes in a Lease.
std::string formatMicroTime(Time time);

}  // namespace allot::runtime
