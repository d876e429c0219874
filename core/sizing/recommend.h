#pragma once

#include "core/sizing/bounds.h"
#include "core/sizing/estimate.h"
#include "core/sizing/subject.h"

namespace allot {

/// One resource of one container.
struct Sizing {
  Size current;      ///< As its template has it, or else its newest pod.
  Size recommended;  ///< Empty without enough history.
  std::optional<Estimate> estimate;
  /// How much less would be requested, over all pods that have a node. It is negative where they need more.
  std::optional<Amount> freed;
};

/// How the last day compares with what the days before it would have recommended.
struct BackTest {
  Duration heldOut{};          ///< For how long it was measured on the last day.
  double cpuAboveRequest = 0;  ///< A share of that day's samples, as is `memoryAboveRequest`.
  double memoryAboveRequest = 0;
  bool memoryAboveLimit = false;
};

struct Recommendation {
  std::string container;
  Role role = Role::App;
  bool injected = false;  ///< Its pods have it, and their template doesn't.
  int64_t pods = 0;
  bool ready = false;  ///< Whether there is enough history. Without it, nothing is recommended.
  Duration observed{};
  Sizing cpu;
  Sizing memory;
  std::optional<BackTest> backTest;
  std::vector<std::string> notes;

  Sizing& of(std::string_view resource) { return resource == kCpu ? cpu : memory; }
  const Sizing& of(std::string_view resource) const { return resource == kCpu ? cpu : memory; }
};

struct RecommendOptions {
  Risk risk = Risk::Normal;
  Duration minHistory = 24h;       ///< A container's history must span this.
  Amounts largestNode;             ///< No figure is larger.
  Amounts minAllowed, maxAllowed;  ///< A policy's bounds on requests.
};

/// A recommendation for each container and sidecar of a workload.
std::vector<Recommendation> recommend(const Snapshot& snapshot, const SizingSubject& subject,
                                      const ByName<UsageHistory>& byContainer, const RecommendOptions& options);

/// The resources whose use an HPA of this workload measures against their requests.
std::vector<std::string> resourcesScaledOn(const Snapshot& snapshot, std::string_view ns, const Owner& workload);
/// Whether a VerticalPodAutoscaler sets the figures of its pods.
bool isManagedByVpa(const Snapshot& snapshot, std::string_view ns, const Owner& workload);

}  // namespace allot
